//! The buffers of a run of stages: a scene's own, or the master chain's.

use super::prefetch::BufferPrefetch;
use crate::{Gpu, compile::compiled::CompiledScene, resource::GpuResource};
use afterimage_core::{graph::Resource, plan::StagePlan, setlist::Stage};

/// Stages are numbered as in the scene that was last given to `follow`.
#[derive(Default)]
pub struct StageBuffers {
    /// The number of the first stage.
    first: usize,
    stages: Vec<(Stage, Vec<GpuResource>)>,
    /// Whether the canvas has changed its size since the last `fit`.
    pub is_rescaled: bool,
}

impl StageBuffers {
    /// Takes a later version of the stages, which start at the number `first`. Each that stays keeps its buffers.
    pub fn follow(&mut self, first: usize, stages: &[Stage]) {
        let mut before = std::mem::take(&mut self.stages);
        for stage in stages {
            let was = before
                .iter_mut()
                .find(|(was, _)| stage.goes_on_from(was) && stage.effect.has_the_buffers_of(&was.effect));
            self.stages.push((stage.clone(), was.map(|(_, resources)| std::mem::take(resources)).unwrap_or_default()));
        }
        self.first = first;
    }

    /// Makes, resizes and empties what the `plans` of the whole scene ask for. True if any buffer is a new one.
    pub fn fit(
        &mut self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        scene: &CompiledScene,
        plans: &[StagePlan],
        prefetch: &mut BufferPrefetch,
    ) -> bool {
        let (is_rescaled, mut has_made) = (std::mem::take(&mut self.is_rescaled), false);
        for (stage, (declared, resources)) in (self.first..).zip(&mut self.stages) {
            let plan = &plans[stage];
            for (buffer, size) in plan.sizes.iter().enumerate() {
                let layout = scene.layout(gpu, stage, buffer, *size);
                if let Some(allocated) = resources.get(buffer).filter(|allocated| allocated.layout() == layout) {
                    if plan.restart {
                        allocated.clear(encoder);
                    }
                    continue;
                }
                let allocated = prefetch
                    .take(scene, Resource::Buffer { stage, buffer }, layout)
                    .unwrap_or_else(|| GpuResource::new(gpu, &declared.effect.buffers[buffer].name, layout));
                has_made = true;
                let Some(old) = resources.get_mut(buffer) else {
                    resources.push(allocated);
                    continue;
                };
                // A simulation's cells would not survive being stretched.
                let stretches = is_rescaled && declared.effect.rules.steps.is_none();
                if !(plan.restart || stretches && allocated.stretch(gpu, encoder, old)) {
                    allocated.inherit(encoder, old);
                }
                *old = allocated;
            }
        }
        has_made
    }

    pub fn get(&self, stage: usize, buffer: usize) -> Option<&GpuResource> {
        self.stages.get(stage.checked_sub(self.first)?)?.1.get(buffer)
    }

    pub fn get_mut(&mut self, stage: usize, buffer: usize) -> Option<&mut GpuResource> {
        self.stages.get_mut(stage.checked_sub(self.first)?)?.1.get_mut(buffer)
    }

    pub fn bytes(&self) -> u64 {
        self.stages.iter().flat_map(|(_, resources)| resources).map(GpuResource::bytes).sum()
    }
}
