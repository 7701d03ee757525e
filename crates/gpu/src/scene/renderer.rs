//! A history, and the scene that plays into it.

use std::sync::Arc;

use super::{master_chain::Master, prefetch::BufferPrefetch, resources::SceneResources, uniforms::Uniforms};
use crate::{DrawCall, Gpu, Texture, compile::compiler::Compiled, draw_call::paint, output::probe::GRID};
use afterimage_core::{
    graph::{Ending, Resource, Step, Target},
    plan::{Plan, StagePlan},
    size::Size,
};

pub struct SceneRenderer {
    pub uniforms: Uniforms,
    pub stores: SceneResources,
    /// The last tick's output pass, and whether its lean form is right.
    output: Option<(usize, bool)>,
}

impl SceneRenderer {
    pub fn new(gpu: &Gpu, canvas: Size) -> Self {
        let uniforms = Uniforms::new(gpu, canvas);
        Self { stores: SceneResources::new(gpu, canvas, uniforms.buffer()), uniforms, output: None }
    }

    pub fn run(&mut self, encoder: &mut wgpu::CommandEncoder, scene: &Compiled, steps: &[Step], stages: &[StagePlan]) {
        for step in steps {
            match *step {
                Step::Canvas(pass) => self.stores.run(encoder, pass, scene.is_lean(pass, stages), 0),
                Step::Own { stage, first } => {
                    stages[stage]
                        .runs
                        .iter()
                        .for_each(|run| self.stores.run(encoder, first + run.pass, false, run.amount));
                }
            }
        }
    }

    /// Records the master chain up to the last pass, which `output` gives.
    pub fn end(&mut self, encoder: &mut wgpu::CommandEncoder, scene: &Compiled, ending: &Ending, stages: &[StagePlan]) {
        self.run(encoder, scene, &ending.steps, stages);
        self.output = Some((ending.output, scene.is_lean(ending.output, stages)));
    }

    /// Says that the scene's picture is in a mix, which another deck shows.
    pub fn drop_output(&mut self) {
        self.output = None;
    }

    pub fn output(&mut self) -> Option<DrawCall> {
        self.output.and_then(|(pass, is_lean)| self.stores.stroke(pass, is_lean))
    }

    /// Records the filling of one of a fade's sums with the scenes' `shares`.
    pub fn add_up<'a>(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        sum: Resource,
        shares: impl IntoIterator<Item = &'a DrawCall>,
    ) {
        if let Some(sum) = self.stores.find(sum).and_then(|sum| sum.front()) {
            paint(encoder, &sum.view, shares);
        }
    }

    /// Runs each of a scene's passes once in each form, and throws the picture away. Drivers finish compiling at the first draw,
    /// and lavapipe compiles for the very sizes that it meets.
    pub fn rehearse(gpu: &Gpu, scene: &Arc<Compiled>, target: &Texture) {
        let stages = &scene.warm_up_plan;
        let mut deck = Self::new(gpu, Size::new(target.texture.width(), target.texture.height()));
        let mut encoder = gpu.encoder();
        deck.stores.prepare(
            &mut encoder,
            scene,
            (stages, true),
            Some(Master::new(scene.id.setlist)),
            &mut BufferPrefetch::default(),
        );
        deck.uniforms.write(&mut encoder, &scene.program, &Plan::default(), stages, [1.0; 2]);
        let probe = gpu.texture("probe", GRID, target.texture.format());
        for (index, pass) in scene.program.passes.iter().enumerate() {
            for is_lean in [false].into_iter().chain(pass.lean.is_some().then_some(true)) {
                match pass.target {
                    Target::Output => [target, &probe]
                        .into_iter()
                        .for_each(|target| paint(&mut encoder, &target.view, &deck.stores.stroke(index, is_lean))),
                    Target::Sum(sum) => {
                        let share = deck.stores.stroke(index, is_lean);
                        deck.add_up(&mut encoder, sum, &share);
                    }
                    _ => deck.stores.run(&mut encoder, index, is_lean, 1),
                }
            }
        }
        deck.uniforms.finish(&encoder);
        gpu.wait(gpu.queue.submit([encoder.finish()]).into_iter().next());
    }
}
