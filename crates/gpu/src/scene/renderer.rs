//! Records the passes of one active scene. A renderer outlives its scene: after a cut, the next scene continues in its
//! histories.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use wgpu::CommandEncoder;

use super::{
    bind_groups::BindGroups,
    master_chain::MasterChain,
    prefetch::BufferPrefetch,
    resources::{SceneResources, SceneTick},
    uniforms::{Share, Uniforms},
};
use crate::{
    DrawCall, Gpu, Texture,
    compile::compiled::CompiledScene,
    draw_call::render_pass,
    output::probe::GRID,
    raster::{self, RasterTarget},
};
use afterimage_core::{
    graph::{FadeSchedule, PassTarget, Resource, Schedule, Step, Trace},
    plan::{PassRun, Plan},
    size::Size,
};

/// The draws that add the scenes of a fade to its sums, each with the `PassTarget::Sum` that it adds to.
pub type SumDraws = Vec<(PassTarget, DrawCall)>;

const ONCE: PassRun = PassRun { pass: 0, amount: 0, instances: 1 };

pub struct SceneRenderer {
    pub uniforms: Uniforms,
    resources: SceneResources,
    bind_groups: BindGroups,
    /// The last tick's output pass, and whether to run its specialised form. `None` while another renderer's output
    /// includes this scene.
    output: Option<(usize, bool)>,
}

impl SceneRenderer {
    pub fn new(gpu: &Gpu, canvas: Size) -> Self {
        Self::with(gpu, canvas, SceneResources::new(gpu, canvas))
    }

    /// For a scene without layers.
    pub fn without_history(gpu: &Gpu, canvas: Size) -> Self {
        Self::with(gpu, canvas, SceneResources::without_history(gpu, canvas))
    }

    fn with(gpu: &Gpu, canvas: Size, resources: SceneResources) -> Self {
        let uniforms = Uniforms::new(gpu, canvas);
        let bind_groups = BindGroups::new(gpu, uniforms.buffer.clone());
        Self { uniforms, resources, bind_groups, output: None }
    }

    /// Read-only, because the bind groups have to follow every change.
    pub fn resources(&self) -> &SceneResources {
        &self.resources
    }

    /// Gets the resources and bind groups ready for `tick`. With a `master`, this renderer runs the master chain until
    /// `take_master`.
    pub fn prepare(
        &mut self,
        encoder: &mut CommandEncoder,
        tick: &SceneTick,
        master: Option<MasterChain>,
        prefetch: &mut BufferPrefetch,
    ) {
        if self.resources.prepare(encoder, tick, master, prefetch) {
            self.bind_groups.rebuild(tick, &self.resources);
        }
        self.bind_groups.set_wraps(tick.stages);
    }

    /// Writes the uniforms, traces the positions that are on the screen, and swaps the histories. Follows `prepare`.
    pub fn begin_tick(&mut self, encoder: &mut CommandEncoder, plan: &Plan, tick: &SceneTick, share: Share) {
        if plan.clear {
            self.resources.clear_histories(encoder);
        }
        self.uniforms.write(encoder, plan, tick, share);
        for trace in tick.scene.program.traces.iter().filter(|trace| tick.stages[trace.stage].is_on_screen) {
            self.run_trace(encoder, &tick.scene, trace);
        }
        self.resources.swap_histories();
    }

    /// Does nothing if a warp of the master chain needs buffers that another scene of a fade holds.
    fn run_trace(&mut self, encoder: &mut CommandEncoder, scene: &CompiledScene, trace: &Trace) {
        if !self.resources.can_bind(&scene.program.passes[trace.pass]) {
            return;
        }
        self.run_pass(encoder, scene, trace.pass, false, ONCE);
        let Some(traced) = self.resources.get(Resource::Traced(trace.stage)).front() else { return };
        for (texel, float) in (0..).zip(trace.floats).filter_map(|(texel, float)| Some((texel, float?))) {
            self.uniforms.replace_float(encoder, scene.program.offsets[trace.stage] + float, traced, texel);
        }
    }

    /// Records a schedule's steps. Its output pass is left for `output`.
    pub fn run_schedule(&mut self, encoder: &mut CommandEncoder, tick: &SceneTick, schedule: &Schedule) {
        self.run_steps(encoder, tick, &schedule.steps);
        self.output = Some((schedule.output, tick.scene.is_specialised(schedule.output, tick.stages)));
    }

    /// Records the scene's own passes in a fade, and returns the draws that add it to the sums.
    pub fn run_fading(&mut self, encoder: &mut CommandEncoder, tick: &SceneTick, fade: &FadeSchedule) -> SumDraws {
        self.run_steps(encoder, tick, &fade.steps);
        self.output = None;
        let sum_draw = |&pass: &usize| {
            let draw_call = self.draw_call(pass, tick.scene.is_specialised(pass, tick.stages))?;
            Some((tick.scene.program.passes[pass].target, draw_call))
        };
        fade.sums.iter().filter_map(sum_draw).collect()
    }

    /// Fills the sums with the draws of all scenes in a fade, and records the master chain on the result.
    pub fn run_master(&mut self, encoder: &mut CommandEncoder, tick: &SceneTick, fade: &FadeSchedule, sums: &SumDraws) {
        for &pass in &fade.sums {
            let target @ PassTarget::Sum(sum) = tick.scene.program.passes[pass].target else { continue };
            self.fill_sum(encoder, sum, sums.iter().filter(|(into, _)| *into == target).map(|(_, draw)| draw));
        }
        self.run_schedule(encoder, tick, &fade.master);
    }

    /// The draw that finishes the last tick's picture, unless another renderer's does.
    pub fn output(&mut self) -> Option<DrawCall> {
        self.output.and_then(|(pass, is_specialised)| self.draw_call(pass, is_specialised))
    }

    pub fn rescale(&mut self, encoder: &mut CommandEncoder, canvas: Size) {
        self.resources.rescale(encoder, canvas);
        self.uniforms.rescale(canvas);
        self.bind_groups.clear();
    }

    pub fn take_master(&mut self) -> Option<MasterChain> {
        self.resources.take_master().inspect(|_| self.bind_groups.clear())
    }

    /// Drops the scene and clears the history, ready for reuse. No `Uniforms::finish` is needed afterwards.
    pub fn reset(&mut self, encoder: &mut CommandEncoder) {
        self.uniforms.finish(encoder);
        self.output = None;
        self.bind_groups.clear();
        self.resources.release_scene();
        self.resources.clear_histories(encoder);
    }

    fn run_steps(&mut self, encoder: &mut CommandEncoder, tick: &SceneTick, steps: &[Step]) {
        let SceneTick { scene, stages, .. } = tick;
        for step in steps {
            match *step {
                Step::Canvas(pass) => self.run_pass(encoder, scene, pass, scene.is_specialised(pass, stages), ONCE),
                Step::StagePasses { stage, first } => {
                    for run in &stages[stage].runs {
                        let pass = first + run.pass;
                        self.run_pass(encoder, scene, pass, scene.is_specialised(pass, stages), *run);
                    }
                    self.run_preset(encoder, tick, stage);
                }
            }
        }
    }

    /// Does nothing unless the stage is an active visualiser.
    fn run_preset(&self, encoder: &mut CommandEncoder, tick: &SceneTick, stage: usize) -> Option<()> {
        let planned = Some(&tick.stages[stage]).filter(|planned| planned.is_active)?;
        let (_, player) = tick.presets.iter().find(|(own, _)| *own == stage)?;
        let roles = tick.scene.scene().stages[stage].effect.roles.visualiser?;
        let texture = |buffer| self.resources.find(Resource::Buffer { stage, buffer })?.front();
        let textures = [texture(roles.fed)?, texture(roles.shown)?];
        player.lock().record(encoder, planned.visualiser.as_ref()?, planned.restart, textures);
        Some(())
    }

    /// `run` says how much to draw. Its own `pass` is not used.
    fn run_pass(
        &mut self,
        encoder: &mut CommandEncoder,
        scene: &CompiledScene,
        pass: usize,
        is_specialised: bool,
        run: PassRun,
    ) {
        let group = self.bind_groups.current(scene, &self.resources, pass);
        let PassTarget::Texture(resource) = scene.program.passes[pass].target else {
            return scene.pipelines[pass].dispatch(encoder, &group, is_specialised, run.amount);
        };
        if let Some(state) = scene.program.passes[pass].raster {
            let depth = state.has_depth.then(|| self.resources.depth_for(resource)).flatten();
            let color = self.resources.find(resource).and_then(|found| found.layer(0));
            if let Some((color, pipeline)) = color.zip(scene.pipelines[pass].raster(is_specialised)) {
                let target = RasterTarget { color, depth: depth.as_ref().map(|depth| &depth.view), keeps: state.keeps };
                raster::draw(encoder, pipeline, &group, target, run);
            }
            return;
        }
        // The bind group reads the buffer's front. Swapping makes the pass draw into the other side.
        self.resources.swap_buffer(resource);
        if let Some(target) = self.resources.find(resource).and_then(|found| found.layer(run.amount)) {
            render_pass(encoder, target, &scene.pipelines[pass].draw_call(group, is_specialised));
        }
    }

    /// An output pass or a sum pass, for the caller to record. `None` if its resources are not here.
    fn draw_call(&mut self, pass: usize, is_specialised: bool) -> Option<DrawCall> {
        let scene = self.resources.scene().filter(|scene| self.resources.can_bind(&scene.program.passes[pass]))?;
        scene.pipelines[pass].draw_call(self.bind_groups.current(scene, &self.resources, pass), is_specialised)
    }

    fn fill_sum<'a>(&self, encoder: &mut CommandEncoder, sum: Resource, draws: impl Iterator<Item = &'a DrawCall>) {
        if let Some(sum) = self.resources.find(sum).and_then(|sum| sum.front()) {
            render_pass(encoder, &sum.view, draws);
        }
    }

    /// Runs each of a scene's passes once in each form, and waits for the GPU. Drivers finish compiling at the first
    /// draw. Lavapipe compiles for the sizes that it meets, so `target` must have the canvas's size.
    ///
    /// Each draw is submitted alone, so that the show's frames never queue behind more than one. A software driver compiles
    /// on the queue, so after each draw `rest` is given the time that it took.
    pub fn warm_up(gpu: &Gpu, scene: &Arc<CompiledScene>, target: &Texture, rest: impl Fn(Duration)) {
        let (mut renderer, mut encoder) = (Self::new(gpu, target.size()), gpu.encoder());
        let stages = &scene.warm_up_plan;
        let texts = scene
            .texts
            .iter()
            .map(|(&(stage, param), text)| (Resource::Image { stage, param }, Some(text.glyphs.clone())));
        let mut tick = SceneTick {
            scene: scene.clone(),
            stages,
            starts: true,
            melts_from: None,
            images: texts.collect(),
            presets: Vec::new(),
        };
        if scene.scene().takes_pictures() {
            let picture = gpu.texture("warm-up", target.size(), target.format().add_srgb_suffix());
            tick.images.extend([0, 1].map(|index| (Resource::Given(index), Some(picture.clone()))));
        }
        renderer.prepare(&mut encoder, &tick, Some(MasterChain::new(scene.id.setlist)), &mut BufferPrefetch::default());
        renderer.uniforms.write(&mut encoder, &Plan::default(), &tick, Share::default());
        renderer.uniforms.finish(&encoder);
        let probe = gpu.texture("probe", GRID, target.format());
        for (index, pass) in scene.program.passes.iter().enumerate() {
            for is_specialised in [false].into_iter().chain(pass.specialised().is_some().then_some(true)) {
                match pass.target {
                    PassTarget::Output => {
                        for target in [target, &probe] {
                            render_pass(&mut encoder, &target.view, &renderer.draw_call(index, is_specialised));
                        }
                    }
                    PassTarget::Sum(sum) => {
                        let draw = renderer.draw_call(index, is_specialised);
                        renderer.fill_sum(&mut encoder, sum, draw.iter());
                    }
                    _ => renderer.run_pass(&mut encoder, scene, index, is_specialised, PassRun { amount: 3, ..ONCE }),
                }
                let (drawn, began) = (std::mem::replace(&mut encoder, gpu.encoder()), Instant::now());
                gpu.wait(gpu.queue.submit([drawn.finish()]).into_iter().next());
                rest(began.elapsed());
            }
        }
    }
}
