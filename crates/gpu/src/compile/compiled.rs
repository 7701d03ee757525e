//! A compiled scene: its program, pipelines and images.

use std::{collections::HashMap, sync::Arc};

use afterimage_core::{
    effect::Storage,
    graph::{Constant, Pass, PassTarget, Program, Resource, Route},
    plan::StagePlan,
    setlist::{Scene, SceneId, SetlistLibrary},
    size::Size,
};
use anyhow::{Result, ensure};

use super::pass_pipeline::{PassPipeline, format_of};
use crate::{Gpu, Texture, resource::Layout};

const MAX_BUFFER_BYTES: u64 = 4 << 30;

pub struct CompiledScene {
    pub library: Arc<SetlistLibrary>,
    pub id: SceneId,
    pub program: Arc<Program>,
    /// Its first tick, as its file has it.
    pub warm_up_plan: Vec<StagePlan>,
    pub pipelines: Vec<PassPipeline>,
    pub images: HashMap<Resource, Arc<Texture>>,
    /// The id of each stage that is left out, and why.
    pub faults: Vec<(String, String)>,
}

impl CompiledScene {
    pub fn scene(&self) -> &Scene {
        self.library.scene(self.id)
    }

    /// Whether a pass has a lean form that is right for these stages.
    pub fn is_specialised(&self, pass: usize, stages: &[StagePlan]) -> bool {
        let holds = |constant: &Constant| stages[constant.stage].uniforms[constant.float] == constant.value;
        self.program.passes[pass].specialised().is_some_and(|form| form.constants.iter().all(holds))
    }

    /// How many passes over the whole canvas a tick of these stages has, the output's included.
    pub fn canvas_passes(&self, stages: &[StagePlan]) -> usize {
        self.route(stages).alone.canvas_passes().count()
    }

    /// The shortest route for a tick of these stages.
    pub fn route(&self, stages: &[StagePlan]) -> &Route {
        self.program.route(|stage| stages[stage].is_active)
    }

    /// That of one of a stage's buffers, at the size which its plan gives it.
    pub fn layout(&self, gpu: &Gpu, stage: usize, buffer: usize, size: [u32; 3]) -> Layout {
        let resource = Resource::Buffer { stage, buffer };
        match self.scene().stages[stage].effect.buffers[buffer].storage {
            Storage::Array { element_bytes, .. } => {
                Layout::Array { bytes: u64::from(size[0]) * u64::from(element_bytes) }
            }
            Storage::Texture { .. } => {
                let feeds_back = |pass: &Pass| pass.target == PassTarget::Texture(resource) && pass.reads(resource);
                let doubled = self.program.passes.iter().any(feeds_back);
                Layout::Texture { size, format: format_of(gpu, self.scene(), resource), doubled }
            }
        }
    }

    /// The sums of a fade that its passes add to.
    pub fn sums(&self) -> impl Iterator<Item = Resource> {
        let is_added_to = |sum: &Resource| self.program.passes.iter().any(|pass| pass.target == PassTarget::Sum(*sum));
        [Resource::Mix, Resource::MixedSource].into_iter().filter(is_added_to)
    }

    /// Fails if the GPU cannot hold the buffers that these `stages` ask for.
    pub fn check_sizes(&self, gpu: &Gpu, canvas: Size, stages: &[StagePlan]) -> Result<()> {
        let pictures = 2 * self.scene().layers.len() + self.program.scratch + self.sums().count();
        let mut bytes = pictures as u64 * Layout::picture(canvas, false).bytes();
        for (index, (stage, plan)) in self.scene().stages.iter().zip(stages).enumerate() {
            for (buffer, (declared, size)) in stage.effect.buffers.iter().zip(&plan.sizes).enumerate() {
                let (layout, id, name) = (self.layout(gpu, index, buffer, *size), &stage.id, &declared.name);
                ensure!(
                    layout.fits(gpu),
                    "the stage `{id}`: the buffer `{name}` is too large for {}; make it smaller",
                    gpu.name()
                );
                bytes += layout.bytes();
            }
        }
        let name = &self.scene().name;
        ensure!(
            bytes <= MAX_BUFFER_BYTES,
            "the buffers of the scene `{name}` need {} MiB, and the limit is {}",
            bytes >> 20,
            MAX_BUFFER_BYTES >> 20
        );
        Ok(())
    }

    pub fn key(&self, stage: usize, param: usize) -> String {
        self.library.key(self.id, stage, param)
    }
}
