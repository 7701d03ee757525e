//! The renderer: records each tick's `Plan` and each frame, and submits them to the GPU.

use std::{
    collections::VecDeque,
    sync::Arc,
    time::{Duration, Instant},
};

use afterimage_core::{
    graph::Resource,
    plan::{Plan, ScenePlan},
    projection::{Projection, Region},
    setlist::SetlistLibrary,
    size::Size,
};
use anyhow::Result;

use crate::{
    Gpu, Pace,
    compile::scenes::Scenes,
    media::{
        text::TextTextures,
        video::{Frames, VideoTextures},
    },
    output::{
        final_pass::FinalPass,
        flash_guard::{FlashGuard, GuardReport},
        presenter::{CaptureRequest, Form, OutputTexture, Window},
    },
    scene::{compositor::Compositor, prefetch::BufferPrefetch},
};

/// More frames than this on their way through the GPU would only delay the performer.
const FRAMES_IN_FLIGHT: usize = 2;

pub struct Renderer {
    pub gpu: Gpu,
    pub canvas: Size,
    /// The canvas before any scaling.
    pub whole: Size,
    pub scenes: Scenes,
    pub(crate) compositor: Compositor,
    finish: FinalPass,
    prefetch: BufferPrefetch,
    texts: TextTextures,
    videos: VideoTextures,
    /// The keys of what other threads had not finished for this tick.
    pub late: Vec<String>,
    /// Whether the encoder holds a tick.
    has_ticked: bool,
    output: Option<OutputTexture>,
    /// The next drawing fills these.
    pub orders: Vec<CaptureRequest>,
    captures_pending: bool,
    format: wgpu::TextureFormat,
    encoder: Option<wgpu::CommandEncoder>,
    in_flight: VecDeque<wgpu::SubmissionIndex>,
}

impl Renderer {
    /// `format` is that of the targets to draw into. It takes sRGB values as they are.
    pub fn new(
        gpu: &Gpu,
        library: Arc<SetlistLibrary>,
        canvas: Size,
        format: wgpu::TextureFormat,
        pace: Pace,
    ) -> Result<Self> {
        gpu.check_canvas(canvas)?;
        let mut renderer = Self::sharing(gpu, Scenes::new(gpu, library, canvas, format, pace), canvas, format, pace)?;
        if pace == Pace::Live {
            gpu.checked(|| renderer.prepare_for_fades())?;
        }
        Ok(renderer)
    }

    /// Another renderer of the same scenes, on a canvas of its own.
    pub fn sibling(&self, canvas: Size) -> Result<Self> {
        Self::sharing(&self.gpu, self.scenes.clone(), canvas, self.format, Pace::Live)
    }

    fn sharing(gpu: &Gpu, scenes: Scenes, canvas: Size, format: wgpu::TextureFormat, pace: Pace) -> Result<Self> {
        let mut renderer = Self {
            gpu: gpu.clone(),
            canvas,
            scenes,
            compositor: gpu.checked(|| Compositor::new(gpu, canvas))?,
            finish: FinalPass::new(gpu, canvas, format),
            whole: canvas,
            has_ticked: false,
            prefetch: BufferPrefetch::default(),
            texts: TextTextures::new(pace),
            videos: VideoTextures::default(),
            late: Vec::new(),

            output: None,
            orders: Vec::new(),
            captures_pending: false,
            format,
            encoder: None,
            in_flight: VecDeque::new(),
        };
        // The first preview must not compile anything.
        if pace == Pace::Live {
            renderer.orders.push(CaptureRequest { form: Form::Preview, done: Box::new(drop) });
            gpu.checked(|| renderer.present(&[]))?;
            renderer.submit();
        }
        Ok(renderer)
    }

    /// Takes a later version of the scenes. A stage that stays keeps its buffers.
    pub fn revise(&mut self, scenes: Scenes) {
        (self.scenes, self.prefetch) = (scenes, BufferPrefetch::default());
    }

    /// The flash guard judges the canvas and these `regions` of it. Without any list, it is off.
    pub fn set_guard(&mut self, regions: Option<&[Region]>) {
        self.finish.set_guard(self.encoder.get_or_insert_with(|| self.gpu.encoder()), regions);
    }

    /// What the flash guard had done a few ticks ago. Each call asks again, with the next submission.
    pub fn guard_report(&mut self) -> GuardReport {
        let report = |guard: &FlashGuard| guard.report(self.encoder.get_or_insert_with(|| self.gpu.encoder()));
        self.finish.guard.as_ref().map(report).unwrap_or_default()
    }

    /// Whether the flash guard has lately changed the picture.
    pub fn guard_acts(&mut self) -> bool {
        self.guard_report().acts
    }

    /// Goes on with a canvas of another size, over which the histories are stretched.
    pub fn rescale(&mut self, canvas: Size) {
        let encoder = self.encoder.get_or_insert_with(|| self.gpu.encoder());
        self.compositor.rescale(encoder, canvas);
        self.finish.resize(canvas);
        (self.canvas, self.output, self.prefetch) = (canvas, None, BufferPrefetch::default());
    }

    /// Makes and uses all that a fade needs, so that the first one costs no more than any other.
    fn prepare_for_fades(&mut self) {
        let encoder = self.encoder.get_or_insert_with(|| self.gpu.encoder());
        self.finish.warm_up(encoder);
        self.compositor.prepare_for_fades(encoder);
        self.submit();
    }

    /// Takes the frames of video that the coming tick shows.
    pub fn show(&mut self, frames: &Frames) -> Result<()> {
        let encoder = self.encoder.get_or_insert_with(|| self.gpu.encoder());
        self.videos.show(&self.gpu, encoder, frames)
    }

    /// Records a tick: everything up to the last pass, which `draw` runs.
    pub fn tick(&mut self, plan: &Plan) -> Result<()> {
        // Each tick of a fade has weights of its own.
        if self.has_ticked && self.compositor.playing.len() > 1 {
            self.submit();
        }
        let played = self.play(plan);
        let (active_scenes, encoder) =
            (self.compositor.outputs(), self.encoder.get_or_insert_with(|| self.gpu.encoder()));
        self.finish.tick(encoder, plan, self.scenes.library().tick_rate, &active_scenes);
        self.has_ticked = true;
        played
    }

    fn play(&mut self, plan: &Plan) -> Result<()> {
        let encoder = self.encoder.get_or_insert_with(|| self.gpu.encoder());
        if !plan.advances {
            self.compositor.hold(encoder, plan);
            return Ok(());
        }
        // A fade has no time to spare.
        if let [ScenePlan { active, .. }] = &plan.active_scenes[..]
            && active.start.is_none()
            && let Some(coming) = plan.coming.and_then(|scene| self.scenes.warmed_up(scene))
        {
            self.prefetch.grow(&self.gpu, encoder, &coming, active.scene.setlist, self.canvas);
        }
        let inputs = plan.active_scenes.iter().map(|ScenePlan { active, stages }| {
            let scene = self.scenes.load(active.scene)?;
            let mut pictures = self.texts.update(&self.gpu, &scene, stages, &mut self.late);
            for (stage, declared) in scene.scene().stages.iter().enumerate() {
                let picture =
                    |(param, _)| (Resource::Image { stage, param }, self.videos.get(&scene.key(stage, param)).cloned());
                pictures.extend(declared.videos().map(picture));
            }
            Ok((scene, pictures))
        });
        self.compositor.tick(encoder, plan, inputs, &mut self.prefetch)
    }

    /// Records the last tick's picture into `target`, scaled and letterboxed if its `size` is not the canvas's.
    pub fn draw(&mut self, view: &wgpu::TextureView, size: Size) {
        self.present(&[Window { view, size, projection: Projection::default() }]);
    }

    /// Records the last tick's picture into each window, and for each order. With neither, it draws nothing.
    pub fn present(&mut self, windows: &[Window]) {
        match windows {
            [] if self.orders.is_empty() => {}
            [only]
                if self.orders.is_empty() && (only.size, only.projection) == (self.canvas, Projection::default()) =>
            {
                self.compose(only.view)
            }
            _ => {
                let mut output = self
                    .output
                    .take()
                    .unwrap_or_else(|| OutputTexture::new(&self.gpu, self.canvas, self.whole, self.format));
                self.compose(&output.picture.view);
                let encoder = self.encoder.get_or_insert_with(|| self.gpu.encoder());
                output.project(&self.gpu, encoder, windows);
                self.captures_pending |= !self.orders.is_empty();
                self.orders.drain(..).for_each(|order| output.fill(&self.gpu, encoder, order));
                self.output = Some(output);
            }
        }
    }

    /// Records the finished picture into a target of the canvas's size.
    fn compose(&mut self, target: &wgpu::TextureView) {
        let (active_scenes, encoder) =
            (self.compositor.outputs(), self.encoder.get_or_insert_with(|| self.gpu.encoder()));
        self.finish.draw(encoder, &active_scenes, target);
    }

    /// Hands what has been recorded to the GPU.
    pub fn submit(&mut self) {
        let Some(encoder) = self.encoder.take() else { return };
        self.has_ticked = false;
        self.compositor.finish(&encoder);
        self.in_flight.extend(self.gpu.queue.submit([encoder.finish()]));
        self.in_flight.drain(..self.in_flight.len().saturating_sub(FRAMES_IN_FLIGHT));
    }

    /// Sleeps, and meanwhile hands over each ordered picture as soon as the GPU has it.
    pub fn rest(&mut self, length: Duration) {
        let until = Instant::now() + length;
        if std::mem::take(&mut self.captures_pending) {
            self.gpu.wait_at_most(self.in_flight.back().cloned(), length);
        }
        std::thread::sleep(until.saturating_duration_since(Instant::now()));
    }

    /// Waits until the GPU has room for another frame.
    pub fn wait_for_room(&mut self) {
        while !self.has_room(Duration::from_secs(1)) {}
    }

    /// The same, but for no longer than `timeout`.
    pub fn has_room(&mut self, timeout: Duration) -> bool {
        if self.in_flight.len() >= FRAMES_IN_FLIGHT && self.gpu.wait_at_most(self.in_flight.front().cloned(), timeout) {
            self.in_flight.pop_front();
        }
        self.in_flight.len() < FRAMES_IN_FLIGHT
    }

    /// Whether the buffers of the scene that is likeliest to come next have been made.
    pub fn is_stocked(&self) -> bool {
        self.prefetch.is_whole
    }

    /// The bytes of GPU memory that the playing scenes use, their histories included.
    pub fn memory(&self) -> u64 {
        self.compositor.bytes()
    }
}
