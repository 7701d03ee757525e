//! Allocates the buffers of the scene that is likely to come next, a part in each tick, so that its first tick is not
//! slow.

use std::{collections::HashMap, sync::Arc};

use crate::{
    Gpu,
    compile::compiled::CompiledScene,
    resource::{GpuResource, ResourceLayout},
};
use afterimage_core::{
    graph::{self, Resource},
    setlist::SetlistId,
    size::Size,
};

#[derive(Default)]
pub struct BufferPrefetch {
    scene: Option<Arc<CompiledScene>>,
    /// Each with the number of its parts that have been cleared; see `GpuResource::clear_part`.
    resources: HashMap<Resource, (GpuResource, usize)>,
    /// Whether all of the scene's buffers are ready.
    pub is_complete: bool,
}

impl BufferPrefetch {
    /// Allocates one more part of `scene`'s buffers, at the sizes that the setlist gives them. The master chain is left
    /// out if it is that of `current_setlist`, which has its buffers already.
    pub fn step(
        &mut self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        scene: &Arc<CompiledScene>,
        current_setlist: SetlistId,
        canvas: Size,
    ) {
        if !self.is_for(scene) {
            *self = Self { scene: Some(scene.clone()), ..Self::default() };
        } else if self.is_complete {
            return;
        }
        // Every renderer has a history for the first layer.
        let histories =
            graph::histories(scene.scene()).skip(1).map(|history| (history, ResourceLayout::history(canvas)));
        let scratch = (0..scene.program.scratch).map(|slot| (Resource::Scratch(slot), ResourceLayout::color(canvas)));
        let plans = &scene.warm_up_plan;
        let stages = if scene.id.setlist == current_setlist { scene.scene().own_stage_count() } else { plans.len() };
        let buffers = plans[..stages].iter().enumerate().flat_map(|(stage, plan)| {
            plan.sizes.iter().enumerate().map(move |(buffer, size)| {
                (Resource::Buffer { stage, buffer }, scene.buffer_layout(gpu, stage, buffer, *size))
            })
        });
        for (resource, layout) in histories.chain(scratch).chain(buffers) {
            let (prefetched, cleared) =
                self.resources.entry(resource).or_insert_with(|| (GpuResource::new(gpu, "prefetched", layout), 0));
            if prefetched.clear_part(encoder, *cleared) {
                *cleared += 1;
                return;
            }
        }
        self.is_complete = true;
    }

    fn is_for(&self, scene: &CompiledScene) -> bool {
        self.scene.as_deref().is_some_and(|own| std::ptr::eq(own, scene))
    }

    /// Hands over an empty resource, if one with this layout has been prefetched for `scene`.
    pub fn take(&mut self, scene: &CompiledScene, resource: Resource, layout: ResourceLayout) -> Option<GpuResource> {
        self.is_for(scene).then_some(())?;
        self.is_complete = false;
        self.resources.remove(&resource).map(|(found, _)| found).filter(|found| found.layout() == layout)
    }
}
