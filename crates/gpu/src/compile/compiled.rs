//! A compiled scene: its program, pipelines and images.

use std::{collections::HashMap, sync::Arc};

use afterimage_core::{
    effect::Storage,
    graph::{self, Pass, PassTarget, Program, Resource, Route, Trace},
    plan::{Constant, StagePlan},
    setlist::{Scene, SceneId, SetlistLibrary},
    size::Size,
};
use anyhow::{Result, bail, ensure};

use super::pass_pipeline::{PassPipeline, format_of};
use crate::{Gpu, Texture, media::typeset::Typeset, resource::ResourceLayout};

/// The limit for all of one scene's textures and buffers.
const MAX_BUFFER_BYTES: u64 = 4 << 30;

/// A scene that is ready to draw. It never changes, and holds no history, so any number of renderers can share it.
pub struct CompiledScene {
    pub(crate) library: Arc<SetlistLibrary>,
    pub(crate) id: SceneId,
    pub(crate) program: Arc<Program>,
    /// The plan of each stage in the scene's first tick, with the values that the setlist gives.
    pub warm_up_plan: Vec<StagePlan>,
    /// One for each of `program.passes`.
    pub(crate) pipelines: Vec<PassPipeline>,
    /// The image files.
    pub(crate) images: HashMap<Resource, Arc<Texture>>,
    /// The texts as the setlist had them, by stage and parameter.
    pub(crate) texts: HashMap<(usize, usize), Typeset>,
    /// The id of each stage that is left out, and why.
    pub(crate) broken_stages: Vec<(String, String)>,
}

impl CompiledScene {
    pub(crate) fn scene(&self) -> &Scene {
        self.library.scene(self.id)
    }

    /// Whether a pass has a specialised form that is valid for these stages' values.
    pub(crate) fn is_specialised(&self, pass: usize, stages: &[StagePlan]) -> bool {
        let holds = |&Constant { stage, float, value }: &Constant| {
            let replaces = |trace: &Trace| trace.stage == stage && trace.floats.contains(&Some(float));
            stages[stage].uniforms[float] == value
                && !(stages[stage].is_on_screen && self.program.traces.iter().any(replaces))
        };
        self.program.passes[pass].specialised().is_some_and(|form| form.constants.iter().all(holds))
    }

    /// The number of passes over the whole canvas, including the output, outside a fade. `stages` must be this scene's.
    pub fn canvas_passes(&self, stages: &[StagePlan]) -> usize {
        self.route(stages).alone.canvas_passes().count()
    }

    /// The shortest route for a tick of these stages.
    pub(crate) fn route(&self, stages: &[StagePlan]) -> &Route {
        self.program.route(|stage| stages[stage].is_active)
    }

    /// The layout of one of a stage's buffers. `size` is from `StagePlan::sizes`.
    pub(crate) fn buffer_layout(&self, gpu: &Gpu, stage: usize, buffer: usize, size: [u32; 3]) -> ResourceLayout {
        let resource = Resource::Buffer { stage, buffer };
        match self.scene().stages[stage].effect.buffers[buffer].storage {
            Storage::Array { element_bytes, .. } => {
                ResourceLayout::Array { bytes: u64::from(size[0]) * u64::from(element_bytes) }
            }
            Storage::Texture { .. } => {
                let feeds_back = |pass: &Pass| pass.target == PassTarget::Texture(resource) && pass.reads(resource);
                let double_buffered = self.program.passes.iter().any(feeds_back);
                ResourceLayout::Texture { size, format: format_of(gpu, self.scene(), resource), double_buffered }
            }
        }
    }

    /// The sums that the scene adds to in a fade.
    pub(crate) fn sums(&self) -> impl Iterator<Item = Resource> {
        let is_added_to = |sum: &Resource| self.program.passes.iter().any(|pass| pass.target == PassTarget::Sum(*sum));
        [Resource::Mix, Resource::MixedSource].into_iter().filter(is_added_to)
    }

    /// Fails if the GPU cannot hold the buffers that these `stages` ask for.
    pub(crate) fn check_sizes(&self, gpu: &Gpu, canvas: Size, stages: &[StagePlan]) -> Result<()> {
        let textures = 2 * graph::histories(self.scene()).count() + self.program.scratch + self.sums().count();
        let mut bytes = textures as u64 * ResourceLayout::color(canvas).bytes();
        for (index, (stage, plan)) in self.scene().stages.iter().zip(stages).enumerate() {
            for (buffer, (declared, size)) in stage.effect.buffers.iter().zip(&plan.sizes).enumerate() {
                let (layout, id, name) = (self.buffer_layout(gpu, index, buffer, *size), &stage.id, &declared.name);
                if !layout.fits(gpu) {
                    bail!("the stage `{id}`: the buffer `{name}` is too large for {}; make it smaller", gpu.name());
                }
                bytes += layout.bytes();
            }
        }
        let (name, mib, limit) = (&self.scene().name, bytes >> 20, MAX_BUFFER_BYTES >> 20);
        let fits = bytes <= MAX_BUFFER_BYTES;
        ensure!(fits, "the buffers of the scene `{name}` need {mib} MiB, and the limit is {limit}");
        Ok(())
    }

    /// The parameter's `SetlistLibrary::param_key`.
    pub(crate) fn key(&self, stage: usize, param: usize) -> String {
        self.library.param_key(self.id, stage, param)
    }
}
