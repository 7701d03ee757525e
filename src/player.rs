//! Joins the engine to the renderer. Only its previews touch a renderer too.

use std::{cell::RefCell, sync::Arc, time::Duration};

use anyhow::Result;
use wgpu::TextureFormat;

use crate::{
    clip_players::ClipPlayers,
    live_sources::LiveSources,
    previews::{Previews, Subject, Tick},
    show::{RevisionCause, Show},
};
use afterimage_core::{
    analysis::Sound,
    engine::Engine,
    setlist::{SceneId, Stage},
    size::Size,
    status::Topic,
    time::Seconds,
};
use afterimage_gpu::{
    CaptureRequest, Gpu, GuardReport, Pace, PresetChecker, PresetReport, Renderer, Scenes, WindowTarget,
};
use afterimage_io::video::clip::Decoding;

/// A span in which the flash guard acts stays in its report for half a second, so this misses none.
const GUARD_REPORT_INTERVAL: Seconds = Seconds(0.1);

/// Plays one version of a show. The engine owns the performer's settings and the renderers own all GPU state, so the
/// renderers can be replaced at any time.
pub struct Player {
    pub show: Arc<Show>,
    pub engine: Engine,
    pub clips: ClipPlayers,
    pub live_sources: LiveSources,
    pub previews: Previews,
    renderer: Renderer,
    preset_checker: PresetChecker,
    /// The keys of the scenes, texts and presets that other threads did not have ready for the last tick. A replay sets them.
    pub late: Vec<String>,
    guard_report: GuardReport,
    next_guard_report: Seconds,
    format: TextureFormat,
    pace: Pace,
}

fn new_renderer(gpu: &Gpu, show: &Show, canvas: Size, format: TextureFormat, pace: Pace) -> Result<Renderer> {
    let mut renderer = Renderer::new(gpu, show.library.clone(), canvas, format, pace)?;
    gpu.checked(|| renderer.set_guard(show.config.guarded_regions().as_deref()))?;
    renderer.set_keeps_alpha(show.config.keeps_alpha());
    Ok(renderer)
}

impl Player {
    /// `format` is that of the windows that it will draw in. No scene is compiled yet.
    pub fn new(gpu: &Gpu, show: Show, canvas: Size, format: TextureFormat, pace: Pace) -> Result<Self> {
        Ok(Self {
            engine: show.new_engine(canvas),
            clips: ClipPlayers::new(
                Decoding { canvas, detail: Default::default(), takes_blocks: gpu.takes_blocks() },
                pace,
            ),
            live_sources: LiveSources::new(pace == Pace::Live),
            renderer: new_renderer(gpu, &show, canvas, format, pace)?,
            preset_checker: PresetChecker::default(),
            previews: Previews::default(),
            late: Vec::new(),
            guard_report: GuardReport::default(),
            next_guard_report: Seconds(0.0),
            show: Arc::new(show),
            format,
            pace,
        })
    }

    /// Chooses what plays for the control page, from the next tick on.
    pub fn set_previews(&mut self, wanted: &[Subject]) {
        if self.has_gpu() {
            self.previews.set_wanted(wanted, &self.renderer);
        }
    }

    pub fn gpu(&self) -> &Gpu {
        self.renderer.gpu()
    }

    /// False from the loss of the device until the renderers are replaced. The engine ticks on meanwhile.
    pub fn has_gpu(&self) -> bool {
        self.gpu().loss().is_none()
    }

    /// The compiled scenes of the version that plays.
    pub fn scenes(&self) -> &Scenes {
        self.renderer.scenes()
    }

    /// The size of the canvas before any [`Player::rescale`].
    pub fn full_canvas(&self) -> Size {
        self.renderer.full_canvas()
    }

    /// Sets the canvas to a fraction of its full width and height, and keeps the feedback histories.
    pub fn rescale(&mut self, scale: f64) {
        let side = |pixels: u32| (f64::from(pixels) * scale.clamp(0.1, 1.0)).round().max(1.0) as u32;
        let canvas = Size::new(side(self.full_canvas().width), side(self.full_canvas().height));
        self.engine.set_canvas(canvas);
        self.renderer.rescale(canvas);
    }

    /// Starts the worker that compiles the scenes around the current one. Each new [`Player::scenes`] needs one call.
    pub fn compile_ahead(&self) {
        self.scenes().compile_ahead(self.engine.scene(), self.show.status.clone());
    }

    /// Has the presets that this version of the show names tried in the background, and the broken ones reported.
    pub fn check_presets(&self) {
        let Show { library, status, .. } = &*self.show;
        self.preset_checker.check(library.named_presets(library.drawables()), status);
    }

    /// Switches to a later version of the show. `compiled` holds the scenes that were compiled for that version, and is
    /// ignored if their device has been replaced since. Unchanged scenes keep their pipelines either way.
    pub fn revise(&mut self, show: Arc<Show>, cause: RevisionCause, compiled: Option<Scenes>) {
        let usable = compiled.filter(|compiled| compiled.shares_device_with(self.scenes()));
        let adopted = usable.inspect(|compiled| compiled.adopt(self.scenes()));
        let scenes = adopted.unwrap_or_else(|| self.scenes().revised(show.library.clone()));
        show.revise_engine(&mut self.engine, cause);
        self.previews.reload(&show.library);
        self.renderer.revise(scenes);
        self.renderer.set_guard(show.config.guarded_regions().as_deref());
        self.renderer.set_keeps_alpha(show.config.keeps_alpha());
        self.live_sources.invalidate();
        self.show = show;
    }

    /// Replaces the renderers with ones that start from black, have compiled nothing and leave out the `banned` stages.
    /// On an error the old ones stay.
    pub fn replace_renderers(&mut self, gpu: &Gpu, format: TextureFormat, banned: &[Stage]) -> Result<()> {
        let mut renderer = new_renderer(gpu, &self.show, self.full_canvas(), format, self.pace)?;
        banned.iter().for_each(|stage| renderer.scenes().ban(stage));
        if self.engine.canvas() != self.full_canvas() {
            renderer.rescale(self.engine.canvas());
        }
        self.previews = Previews::default();
        self.renderer = renderer;
        self.format = format;
        Ok(())
    }

    /// Like [`Player::replace_renderers`], but keeps the device and the compiled scenes.
    pub fn reset_renderers(&mut self, banned: &[Stage]) -> Result<()> {
        let compiled = self.scenes().clone();
        self.replace_renderers(&self.gpu().clone(), self.format, banned)?;
        self.scenes().adopt(&compiled);
        Ok(())
    }

    /// Sleeps, and meanwhile delivers each requested capture as soon as the GPU has finished it.
    pub fn sleep(&mut self, duration: Duration) {
        self.renderer.sleep(duration);
    }

    /// Waits until the GPU has room for another frame. Returns false on a timeout.
    pub fn wait_for_room(&mut self, timeout: Duration) -> bool {
        self.renderer.wait_for_room(timeout)
    }

    /// Ticks the engine, and records the GPU's work for the resulting plan.
    pub fn tick(&mut self, sound: &Sound) -> Result<()> {
        self.tick_engine(sound);
        let advances = self.engine.plan().advances;
        let clip_frames = advances.then(|| self.clips.frames(&mut self.engine, &self.show)).transpose()?;
        let plan = self.engine.plan();
        let active = plan.active_scenes.iter().map(|plan| plan.active.scene).filter(|_| plan.advances);
        let coming = plan.next_scene.filter(|_| plan.advances);
        let by_urgency = [self.engine.scene()].into_iter().chain(coming).chain(self.engine.cued()).chain(active);
        self.scenes().set_urgent_scenes(by_urgency.collect());
        if !self.has_gpu() {
            return Ok(());
        }
        let mut frames = clip_frames.unwrap_or_default();
        if advances {
            self.live_sources.follow(plan, &self.show);
            self.live_sources.add_frames(plan, &self.show, &mut frames);
        }
        let ticked = self.renderer.tick(plan, &frames, &mut self.late).and(self.report_presets());
        if self.has_gpu() {
            let Self { show, engine, renderer, clips, live_sources, previews, .. } = self;
            previews.tick(&mut Tick { show, engine, renderer, sound, clips, live_sources, frames: &frames });
        }
        ticked
    }

    /// Has each bank skip a preset that cannot be loaded. Offline, it fails if such a preset is its stage's only one.
    fn report_presets(&mut self) -> Result<()> {
        let Show { library, status, .. } = &*self.show;
        let is_alone =
            |scene, stage: usize| library.scene(scene).stages[stage].presets().is_some_and(|all| all.len() == 1);
        for report in self.renderer.take_preset_reports() {
            match report {
                PresetReport::Fine { key, warnings } => {
                    warnings.iter().for_each(|warning| log::warn!("{warning}"));
                    status.clear(Topic::Preset(key));
                }
                PresetReport::Broken { scene, stage, error, .. } if !is_alone(scene, stage) => {
                    status.notify(format!("a preset is skipped: {error:#}"));
                    self.engine.skip_preset(scene, stage);
                }
                PresetReport::Broken { error, .. } if self.pace == Pace::Offline => return Err(error),
                PresetReport::Broken { key, error, .. } => status.error(Topic::Preset(key), format!("{error:#}")),
            }
        }
        Ok(())
    }

    /// Of the scenes that may start in the next tick, those that lack a preset. Their presets are loaded next.
    fn scenes_without_presets(&self) -> Vec<SceneId> {
        let plan = self.engine.plan();
        let coming = [plan.next_scene.filter(|_| plan.advances), self.engine.cued(), Some(self.engine.scene())];
        let may_start = |scene: &SceneId| {
            let exists = scene.scene < self.engine.library().setlists[scene.setlist].scenes.len();
            self.pace == Pace::Live && exists && plan.active_scenes.iter().all(|playing| playing.active.scene != *scene)
        };
        let lacks_presets = |scene: &SceneId| !self.renderer.has_presets(self.engine.chosen_presets(*scene));
        coming.into_iter().flatten().filter(may_start).filter(lacks_presets).collect()
    }

    /// The engine holds back a scene that is late: live, one that is not compiled yet or lacks a preset or a clip's first frame; in
    /// a replay, one that was late in the show.
    fn tick_engine(&mut self, sound: &Sound) {
        if self.pace != Pace::Replay {
            self.late.clear();
        }
        let lack_media = [self.clips.scenes_to_hold_back(&self.engine), self.scenes_without_presets()].concat();
        let late = RefCell::new(&mut self.late);
        self.engine.tick(sound, |scene: SceneId| {
            let key = format!("{} {}", scene.setlist, self.show.library.scene(scene).name);
            if self.pace == Pace::Live && (!self.renderer.scenes().is_ready(scene) || lack_media.contains(&scene)) {
                self.renderer.scenes().request(scene);
                late.borrow_mut().push(key.clone());
            }
            !late.borrow().contains(&key)
        });
    }

    /// Reads back the next frame that is drawn.
    pub fn request_capture(&mut self, request: CaptureRequest) {
        self.renderer.request_capture(request);
    }

    /// Draws the last tick into the `windows` and the requested captures, and submits all recorded work. Returns what
    /// the flash guard had done a moment ago.
    pub fn draw_and_submit(&mut self, windows: &[WindowTarget]) -> GuardReport {
        self.renderer.draw_frame(windows);
        if self.engine.seconds() >= self.next_guard_report {
            self.ask_for_guard_report();
        }
        self.renderer.submit();
        self.previews.submit();
        self.guard_report.clone()
    }

    /// Takes the flash guard's last report, and has the next frame read another back.
    pub fn ask_for_guard_report(&mut self) {
        self.guard_report = self.renderer.guard_report();
        self.next_guard_report = Seconds(self.engine.seconds().0 + GUARD_REPORT_INTERVAL.0);
    }

    /// Whether the buffers of the scene that is likeliest to come next have all been made.
    pub fn has_prefetched(&self) -> bool {
        self.renderer.has_prefetched()
    }

    /// The GPU memory of the active scenes, their histories included.
    pub fn gpu_bytes(&self) -> u64 {
        self.renderer.gpu_bytes()
    }
}
