//! A history, and the scene that plays into it.

use std::sync::Arc;

use super::{master_chain::MasterChain, prefetch::BufferPrefetch, resources::SceneResources, uniforms::Uniforms};
use crate::{DrawCall, Gpu, Texture, compile::compiled::CompiledScene, draw_call::render_pass, output::probe::GRID};
use afterimage_core::{
    graph::{PassTarget, Resource, Schedule, Step},
    plan::{Plan, StagePlan},
    size::Size,
};

pub struct SceneRenderer {
    pub uniforms: Uniforms,
    pub resources: SceneResources,
    /// The last tick's output pass, and whether its lean form is right.
    output: Option<(usize, bool)>,
}

impl SceneRenderer {
    pub fn new(gpu: &Gpu, canvas: Size) -> Self {
        let uniforms = Uniforms::new(gpu, canvas);
        Self { resources: SceneResources::new(gpu, canvas, uniforms.buffer()), uniforms, output: None }
    }

    pub fn run(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        scene: &CompiledScene,
        steps: &[Step],
        stages: &[StagePlan],
    ) {
        for step in steps {
            match *step {
                Step::Canvas(pass) => self.resources.run(encoder, pass, scene.is_specialised(pass, stages), 0),
                Step::StagePasses { stage, first } => {
                    stages[stage]
                        .runs
                        .iter()
                        .for_each(|run| self.resources.run(encoder, first + run.pass, false, run.amount));
                }
            }
        }
    }

    /// Records the master chain up to the last pass, which `output` gives.
    pub fn run_to_output(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        scene: &CompiledScene,
        schedule: &Schedule,
        stages: &[StagePlan],
    ) {
        self.run(encoder, scene, &schedule.steps, stages);
        self.output = Some((schedule.output, scene.is_specialised(schedule.output, stages)));
    }

    /// Says that the scene's picture is in a mix, which another deck shows.
    pub fn drop_output(&mut self) {
        self.output = None;
    }

    pub fn output(&mut self) -> Option<DrawCall> {
        self.output.and_then(|(pass, is_specialised)| self.resources.draw_call(pass, is_specialised))
    }

    /// Records the filling of one of a fade's sums with the scenes' `shares`.
    pub fn add_up<'a>(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        sum: Resource,
        shares: impl IntoIterator<Item = &'a DrawCall>,
    ) {
        if let Some(sum) = self.resources.find(sum).and_then(|sum| sum.front()) {
            render_pass(encoder, &sum.view, shares);
        }
    }

    /// Runs each of a scene's passes once in each form, and throws the picture away. Drivers finish compiling at the first draw,
    /// and lavapipe compiles for the very sizes that it meets.
    pub fn warm_up(gpu: &Gpu, scene: &Arc<CompiledScene>, target: &Texture) {
        let stages = &scene.warm_up_plan;
        let mut deck = Self::new(gpu, Size::new(target.texture.width(), target.texture.height()));
        let mut encoder = gpu.encoder();
        deck.resources.prepare(
            &mut encoder,
            scene,
            (stages, true),
            Some(MasterChain::new(scene.id.setlist)),
            &mut BufferPrefetch::default(),
        );
        deck.uniforms.write(&mut encoder, &scene.program, &Plan::default(), stages, [1.0; 2]);
        let probe = gpu.texture("probe", GRID, target.texture.format());
        for (index, pass) in scene.program.passes.iter().enumerate() {
            for is_specialised in [false].into_iter().chain(pass.specialised().is_some().then_some(true)) {
                match pass.target {
                    PassTarget::Output => [target, &probe].into_iter().for_each(|target| {
                        render_pass(&mut encoder, &target.view, &deck.resources.draw_call(index, is_specialised))
                    }),
                    PassTarget::Sum(sum) => {
                        let share = deck.resources.draw_call(index, is_specialised);
                        deck.add_up(&mut encoder, sum, &share);
                    }
                    _ => deck.resources.run(&mut encoder, index, is_specialised, 1),
                }
            }
        }
        deck.uniforms.finish(&encoder);
        gpu.wait(gpu.queue.submit([encoder.finish()]).into_iter().next());
    }
}
