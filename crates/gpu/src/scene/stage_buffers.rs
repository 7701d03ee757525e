//! Owns the buffers that effects declare, for a range of stages: a scene's own, or those of the master chain.

use super::prefetch::BufferPrefetch;
use crate::{Gpu, compile::compiled::CompiledScene, resource::GpuResource};
use afterimage_core::{graph::Resource, plan::StagePlan, setlist::Stage};

/// Stage indices are those of the scene that was last passed to `set_stages`.
#[derive(Default)]
pub struct StageBuffers {
    /// The index of the first stage.
    first: usize,
    stages: Vec<(Stage, Vec<GpuResource>)>,
    /// Whether the canvas has been resized since the last `prepare`.
    is_rescaled: bool,
}

impl StageBuffers {
    /// Makes the next `prepare` stretch the textures that it resizes.
    pub fn mark_rescaled(&mut self) {
        self.is_rescaled = true;
    }

    /// Replaces the stages with a later version, starting at the index `first`. A stage that remains keeps its buffers.
    pub fn set_stages(&mut self, first: usize, stages: &[Stage]) {
        let mut previous = std::mem::take(&mut self.stages);
        for stage in stages {
            let is_same = |old: &Stage| stage.continues(old) && stage.effect.has_same_buffers(&old.effect);
            let old = previous.iter_mut().find(|(old, _)| is_same(old));
            self.stages.push((stage.clone(), old.map(|(_, resources)| std::mem::take(resources)).unwrap_or_default()));
        }
        self.first = first;
    }

    /// Creates, resizes and clears buffers as the whole scene's `plans` ask. Returns whether it created any.
    pub fn prepare(
        &mut self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        scene: &CompiledScene,
        plans: &[StagePlan],
        prefetch: &mut BufferPrefetch,
    ) -> bool {
        let (is_rescaled, mut has_created) = (std::mem::take(&mut self.is_rescaled), false);
        for (stage, (declared, resources)) in (self.first..).zip(&mut self.stages) {
            let plan = &plans[stage];
            for (buffer, size) in plan.sizes.iter().enumerate() {
                let layout = scene.buffer_layout(gpu, stage, buffer, *size);
                if let Some(kept) = resources.get(buffer).filter(|kept| kept.layout() == layout) {
                    if plan.restart {
                        kept.clear(encoder);
                    }
                    continue;
                }
                let new = prefetch
                    .take(scene, Resource::Buffer { stage, buffer }, layout)
                    .unwrap_or_else(|| GpuResource::new(gpu, &declared.effect.buffers[buffer].name, layout));
                has_created = true;
                let Some(old) = resources.get_mut(buffer) else {
                    resources.push(new);
                    continue;
                };
                // A simulation's cells would not survive being stretched.
                let stretches = is_rescaled && declared.effect.rules.steps.is_none();
                if !(plan.restart || stretches && new.stretch_from(gpu, encoder, old)) {
                    new.copy_from(encoder, old);
                }
                *old = new;
            }
        }
        has_created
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
