//! The renderer: records each tick's `Plan` and each frame, and submits them to the GPU.

use std::{
    collections::VecDeque,
    sync::Arc,
    time::{Duration, Instant},
};

use afterimage_core::{
    graph::{ExtraImage, Resource},
    plan::{ClipPlan, Plan, ScenePlan},
    projection::{Projection, Region},
    setlist::SetlistLibrary,
    size::Size,
    visualiser::Preset,
};
use anyhow::Result;

use crate::{
    Gpu, Pace,
    compile::{compiler::Compiler, scenes::Scenes},
    media::{
        text::TextTextures,
        video::{VideoFrames, VideoTextures},
    },
    output::{
        capture::{CaptureFormat, CaptureRequest, Capturer},
        final_pass::FinalPass,
        flash_guard::{FlashGuard, GuardReport},
        presenter::{Presenter, WindowTarget},
    },
    scene::{
        compositor::{Compositor, SceneInputs, TickInputs},
        prefetch::BufferPrefetch,
    },
    visualiser::{
        compiler::PresetCompiler,
        loader::PresetLoader,
        players::{PresetPlayers, PresetReport},
    },
};

/// More frames than this on their way through the GPU would only delay the performer.
const FRAMES_IN_FLIGHT: usize = 2;

/// Owns all GPU state of one canvas. A frame is `wait_for_room`, any number of `tick`s, `draw_frame` and `submit`.
///
/// In a live show no method but `wait_for_room` and `sleep` blocks, as long as the plan's scenes are `Scenes::is_ready`.
pub struct Renderer {
    gpu: Gpu,
    canvas: Size,
    /// The canvas before any `rescale`. Captures have this size.
    full_canvas: Size,
    scenes: Scenes,
    pub(crate) compositor: Compositor,
    final_pass: FinalPass,
    prefetch: BufferPrefetch,
    texts: TextTextures,
    pub(crate) videos: VideoTextures,
    pub(crate) presets: PresetPlayers,
    preset_reports: Vec<PresetReport>,
    /// Whether the encoder holds a tick.
    has_ticked: bool,
    output: Option<(Presenter, Capturer)>,
    /// The next `draw_frame` fulfils these.
    capture_requests: Vec<CaptureRequest>,
    /// Whether a capture has been recorded since the last `sleep`.
    captures_pending: bool,
    pub(crate) format: wgpu::TextureFormat,
    pace: Pace,
    encoder: Option<wgpu::CommandEncoder>,
    in_flight: VecDeque<wgpu::SubmissionIndex>,
}

impl Renderer {
    /// `format` is that of the windows, and must not be an sRGB format: the shaders encode. Fails if the canvas is too
    /// large. No scene is compiled yet.
    pub fn new(
        gpu: &Gpu,
        library: Arc<SetlistLibrary>,
        canvas: Size,
        format: wgpu::TextureFormat,
        pace: Pace,
    ) -> Result<Self> {
        gpu.check_canvas(canvas)?;
        let scenes = Scenes::new(Compiler::new(gpu, library, canvas, format, pace));
        let mut renderer = Self {
            gpu: gpu.clone(),
            canvas,
            scenes,
            compositor: gpu.checked(|| Compositor::new(gpu, canvas, format))?,
            final_pass: FinalPass::new(gpu, canvas, format),
            full_canvas: canvas,
            has_ticked: false,
            prefetch: BufferPrefetch::default(),
            texts: TextTextures::new(pace),
            videos: VideoTextures::default(),
            presets: PresetPlayers::new(gpu, PresetLoader::new(PresetCompiler::new(gpu, canvas)), pace),
            preset_reports: Vec::new(),
            output: None,
            capture_requests: Vec::new(),
            captures_pending: false,
            format,
            pace,
            encoder: None,
            in_flight: VecDeque::new(),
        };
        // The first preview must not compile anything.
        if pace == Pace::Live {
            renderer.capture_requests.push(CaptureRequest { format: CaptureFormat::Preview, done: Box::new(drop) });
            gpu.checked(|| renderer.draw_frame(&[]))?;
            renderer.submit();
            gpu.checked(|| renderer.prepare_for_fades())?;
        }
        Ok(renderer)
    }

    /// The device that it draws with.
    pub fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    /// The size that it was made with.
    pub fn full_canvas(&self) -> Size {
        self.full_canvas
    }

    /// The compiled scenes that it draws.
    pub fn scenes(&self) -> &Scenes {
        &self.scenes
    }

    /// Switches to a later version of the scenes. A stage that stays keeps its buffers.
    pub fn revise(&mut self, scenes: Scenes) {
        (self.scenes, self.prefetch) = (scenes, BufferPrefetch::default());
    }

    /// Has the flash guard watch the canvas and these `regions` of it. `None` switches it off.
    pub fn set_guard(&mut self, regions: Option<&[Region]>) {
        self.final_pass.set_guard(self.encoder.get_or_insert_with(|| self.gpu.encoder()), regions);
    }

    /// Chooses whether the finished picture, and what the master bus is given, has the scenes' alpha. Windows are opaque
    /// either way.
    pub fn set_keeps_alpha(&mut self, keeps_alpha: bool) {
        self.compositor.keeps_alpha = keeps_alpha;
    }

    /// What the flash guard had done a few ticks ago. Each call starts a readback with the next `submit`.
    pub fn guard_report(&mut self) -> GuardReport {
        let report =
            |guard: &FlashGuard| guard.report(&self.gpu, self.encoder.get_or_insert_with(|| self.gpu.encoder()));
        self.final_pass.guard.as_ref().map(report).unwrap_or_default()
    }

    /// Changes the canvas's size, and stretches the histories to it.
    pub fn rescale(&mut self, canvas: Size) {
        let encoder = self.encoder.get_or_insert_with(|| self.gpu.encoder());
        self.compositor.rescale(encoder, canvas);
        self.final_pass.resize(canvas);
        (self.canvas, self.output, self.prefetch) = (canvas, None, BufferPrefetch::default());
    }

    /// Makes and uses all that a fade needs, so that the first one costs no more than any other.
    fn prepare_for_fades(&mut self) {
        let encoder = self.encoder.get_or_insert_with(|| self.gpu.encoder());
        self.final_pass.warm_up(encoder);
        self.compositor.prepare_for_fades(encoder);
        self.submit();
    }

    /// Records one tick, up to the output pass, which `draw_frame` runs. `frames` holds the video frames that it shows.
    ///
    /// `late` holds the keys of texts and presets that are not ready yet: a live show adds to it, and a replay holds back those in
    /// it. A scene that fails is not drawn, and the first such error is returned after the others have been recorded.
    pub fn tick(&mut self, plan: &Plan, frames: &VideoFrames, late: &mut Vec<String>) -> Result<()> {
        let encoder = self.encoder.get_or_insert_with(|| self.gpu.encoder());
        let uploaded = if plan.advances { self.videos.update(&self.gpu, encoder, frames) } else { Ok(()) };
        // A submission has room for only one set of fade weights.
        if self.has_ticked && self.compositor.slots.len() > 1 {
            self.submit();
        }
        let recorded = self.record_scenes(plan, late);
        let encoder = self.encoder.get_or_insert_with(|| self.gpu.encoder());
        self.final_pass.tick(encoder, plan, &self.compositor.outputs());
        self.has_ticked = true;
        recorded.and(uploaded)
    }

    fn record_scenes(&mut self, plan: &Plan, late: &mut Vec<String>) -> Result<()> {
        let encoder = self.encoder.get_or_insert_with(|| self.gpu.encoder());
        if !plan.advances {
            self.compositor.hold(encoder, plan);
            return Ok(());
        }
        // Prefetching pauses during a fade, which already costs two scenes.
        if let [ScenePlan { active, .. }] = &plan.active_scenes[..]
            && active.start.is_none()
            && let Some(coming) = plan.next_scene.and_then(|scene| self.scenes.warmed_up(scene))
        {
            self.prefetch.step(&self.gpu, encoder, &coming, active.scene.setlist, self.canvas);
        }
        self.preset_reports = self.presets.advance(self.scenes.library(), plan, late);
        self.texts.begin_tick();
        let mut inputs_of =
            |plan| scene_inputs(&self.gpu, &self.scenes, (&mut self.texts, &[&self.videos], &self.presets), plan, late);
        // An offline render need not compile a bus that it never shows.
        let needs_bus = |bus: &&ScenePlan| self.pace != Pace::Offline || bus.stages.iter().any(|stage| stage.is_active);
        let inputs = TickInputs {
            scenes: plan.active_scenes.iter().map(&mut inputs_of).collect(),
            transition: plan.transition.as_ref().map(&mut inputs_of),
            bus: plan.bus.as_ref().filter(needs_bus).map(inputs_of),
        };
        self.compositor.tick(encoder, plan, inputs, &mut self.prefetch, &mut self.final_pass)
    }

    /// Takes what came of each preset that the last tick started.
    pub fn take_preset_reports(&mut self) -> Vec<PresetReport> {
        std::mem::take(&mut self.preset_reports)
    }

    /// Whether each of these presets could start at once with its seed, or is known to be broken. Any other is loaded next.
    pub fn has_presets<'a>(&self, presets: impl Iterator<Item = (&'a Arc<Preset>, u64)>) -> bool {
        presets.filter(|(preset, seed)| !self.presets.loader.request(&(Arc::clone(preset), *seed), true)).count() == 0
    }

    /// Has the next `draw_frame` read its picture back.
    pub fn request_capture(&mut self, request: CaptureRequest) {
        self.capture_requests.push(request);
    }

    /// Records the last tick's picture into each window and each requested capture. With neither, it draws nothing.
    pub fn draw_frame(&mut self, windows: &[WindowTarget]) {
        let captures = !self.capture_requests.is_empty();
        let is_plain = |window: &WindowTarget| window.size == self.canvas && window.projection == Projection::default();
        match windows {
            [] if !captures => {}
            // Some systems show what lies behind a window that is not opaque.
            [only] if !captures && !self.compositor.keeps_alpha && is_plain(only) => self.compose(only.view),
            _ => {
                let create = || {
                    let presenter = Presenter::new(&self.gpu, self.canvas, self.full_canvas, self.format);
                    let capturer = Capturer::new(presenter.picture.clone(), self.full_canvas);
                    (presenter, capturer)
                };
                let (mut output, mut capturer) = self.output.take().unwrap_or_else(create);
                self.compose(&output.picture.view);
                let encoder = self.encoder.get_or_insert_with(|| self.gpu.encoder());
                output.project(encoder, windows, self.final_pass.guides);
                self.captures_pending |= captures;
                self.capture_requests.drain(..).for_each(|request| capturer.capture(&self.gpu, encoder, request));
                self.output = Some((output, capturer));
            }
        }
    }

    /// Records the finished picture into a target of the canvas's size.
    fn compose(&mut self, target: &wgpu::TextureView) {
        let encoder = self.encoder.get_or_insert_with(|| self.gpu.encoder());
        self.final_pass.draw(encoder, &self.compositor.outputs(), target);
    }

    /// Sends what has been recorded to the GPU, without waiting for it.
    pub fn submit(&mut self) {
        let Some(encoder) = self.encoder.take() else { return };
        self.has_ticked = false;
        self.compositor.finish(&encoder);
        self.in_flight.extend(self.gpu.queue.submit([encoder.finish()]));
        self.in_flight.drain(..self.in_flight.len().saturating_sub(FRAMES_IN_FLIGHT));
    }

    /// Sleeps, and meanwhile delivers each requested capture as soon as the GPU has finished it.
    pub fn sleep(&mut self, length: Duration) {
        let until = Instant::now() + length;
        if std::mem::take(&mut self.captures_pending) {
            self.gpu.wait_at_most(self.in_flight.back().cloned(), length);
        }
        std::thread::sleep(until.saturating_duration_since(Instant::now()));
    }

    /// Waits until the GPU has room for another frame. Returns false after `timeout`.
    pub fn wait_for_room(&mut self, timeout: Duration) -> bool {
        if self.in_flight.len() >= FRAMES_IN_FLIGHT && self.gpu.wait_at_most(self.in_flight.front().cloned(), timeout) {
            self.in_flight.pop_front();
        }
        self.in_flight.len() < FRAMES_IN_FLIGHT
    }

    /// Whether the buffers of the scene that is likeliest to come next have been made.
    pub fn has_prefetched(&self) -> bool {
        self.prefetch.is_complete
    }

    /// The bytes of GPU memory that the playing scenes use, their histories included.
    pub fn gpu_bytes(&self) -> u64 {
        self.compositor.bytes() + self.presets.bytes()
    }
}

/// The compiled form of an active scene, with its texts, videos and presets. The first of `videos` that has a
/// video gives it. `late` is as in `Renderer::tick`.
pub(crate) fn scene_inputs(
    gpu: &Gpu,
    scenes: &Scenes,
    (texts, videos, presets): (&mut TextTextures, &[&VideoTextures], &PresetPlayers),
    ScenePlan { active, stages }: &ScenePlan,
    late: &mut Vec<String>,
) -> Result<SceneInputs> {
    let scene = scenes.load(active.scene)?;
    let mut images = texts.update(gpu, &scene, stages, late);
    for (stage, declared) in scene.scene().stages.iter().enumerate() {
        let frame = |param, is_outgoing| {
            let key = ClipPlan::key(scene.key(stage, param), is_outgoing);
            videos.iter().find_map(|videos| videos.get(&key)).cloned()
        };
        for param in declared.videos().map(|(param, _)| param).chain(declared.clips().map(|(param, _)| param)) {
            images.push((Resource::Image { stage, param }, frame(param, false)));
            if declared.effect.roles.bank.is_some_and(|bank| bank.file == param) {
                images.push((Resource::Extra { stage, image: ExtraImage::Outgoing }, frame(param, true)));
            }
        }
    }
    Ok((scene, images, presets.of_scene(scenes.library(), active.scene)))
}
