//! One tick, from the engine to the GPU. A show, a render and the benchmark all go this way.

use std::cell::RefCell;

use anyhow::Result;

use crate::{show::Show, video_sources::VideoSources};
use afterimage_core::{analysis::Sound, engine::Engine, setlist::SceneId, size::Size};
use afterimage_gpu::{Frames, Gpu, Pace, Renderer, Scenes};

pub struct Player {
    pub show: Show,
    pub engine: Engine,
    pub renderer: Renderer,
    pub video_sources: VideoSources,
    /// The frames of video in the last tick's audition.
    pub preview_frames: Frames,
    pace: Pace,
}

pub fn renderer(gpu: &Gpu, show: &Show, canvas: Size, format: wgpu::TextureFormat, pace: Pace) -> Result<Renderer> {
    let mut renderer = Renderer::new(gpu, show.library.clone(), canvas, format, pace)?;
    gpu.checked(|| renderer.set_guard(show.config.guarded_regions().as_deref()))?;
    Ok(renderer)
}

impl Player {
    /// Sets the canvas to a share of its width and height, and keeps the histories.
    pub fn rescale(&mut self, scale: f64) {
        let side = |pixels: u32| (f64::from(pixels) * scale.clamp(0.1, 1.0)).round().max(1.0) as u32;
        self.engine.canvas = Size::new(side(self.renderer.whole.width), side(self.renderer.whole.height));
        self.renderer.rescale(self.engine.canvas);
    }

    pub fn new(gpu: &Gpu, show: Show, canvas: Size, format: wgpu::TextureFormat, pace: Pace) -> Result<Self> {
        let (engine, renderer) = (show.engine(show.first_scene, canvas), renderer(gpu, &show, canvas, format, pace)?);
        let video_sources = VideoSources::new(pace, show.status.clone());
        Ok(Self { show, engine, renderer, video_sources, preview_frames: Frames::new(), pace })
    }

    /// Goes on with a later version of the show, whose `scenes` these are.
    pub fn revise(&mut self, show: Show, scenes: Scenes) {
        show.succeed(&mut self.engine);
        self.renderer.revise(scenes);
        self.renderer.set_guard(show.config.guarded_regions().as_deref());
        self.video_sources.revise();
        self.show = show;
    }

    /// Records a tick. Live, the renderer's `late` comes to hold what was not ready; in a replay it says so.
    pub fn tick(&mut self, sound: &Sound) -> Result<()> {
        let Self { show, engine, renderer, video_sources, pace, .. } = self;
        let late = RefCell::new(
            Some(std::mem::take(&mut renderer.late)).filter(|_| *pace == Pace::Replay).unwrap_or_default(),
        );
        engine.tick(sound, |scene: SceneId| {
            let key = format!("{} {}", scene.setlist, show.library.scene(scene).name);
            if *pace == Pace::Live && !renderer.scenes.is_ready(scene) {
                late.borrow_mut().push(key.clone());
            }
            !late.borrow().contains(&key)
        });
        renderer.late = late.into_inner();
        let (current, cued, plan) = (engine.scene(), engine.cued(), engine.plan());
        let alive = plan.active_scenes.iter().filter(|_| plan.advances).map(|plan| plan.active.scene);
        let coming = plan.coming.filter(|_| plan.advances);
        renderer.scenes.focus([current].into_iter().chain(coming).chain(cued).chain(alive).collect());
        if renderer.gpu.loss().is_some() {
            return Ok(());
        }
        let mut shown = Ok(());
        if plan.advances {
            let [frames, preview_frames] = video_sources.frames(plan, &show.library, &show.config)?;
            (shown, self.preview_frames) = (renderer.show(&frames), preview_frames);
        }
        renderer.tick(plan).and(shown)
    }
}
