//! The buffers of the scene that is likely to come next, made a piece in each tick so that its first tick need not.

use std::{collections::HashMap, sync::Arc};

use crate::{
    Gpu,
    compile::compiled::CompiledScene,
    resource::{GpuResource, Layout},
};
use afterimage_core::{graph::Resource, size::Size};

#[derive(Default)]
pub struct BufferPrefetch {
    scene: Option<Arc<CompiledScene>>,
    /// Each with how many of its pieces have been emptied.
    made: HashMap<Resource, (GpuResource, usize)>,
    pub is_whole: bool,
}

impl BufferPrefetch {
    /// Takes one more step toward having `scene`'s buffers, at the sizes that its file gives them. The master chain of the
    /// setlist that is `playing` has its own already.
    pub fn grow(
        &mut self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        scene: &Arc<CompiledScene>,
        playing: usize,
        canvas: Size,
    ) {
        if !self.is_for(scene) {
            *self = Self { scene: Some(scene.clone()), ..Self::default() };
        } else if self.is_whole {
            return;
        }
        let histories =
            (1..scene.scene().layers.len()).map(|layer| (Resource::history(layer), Layout::picture(canvas, true)));
        let stages = if scene.id.setlist == playing { scene.scene().own_stages() } else { scene.warm_up_plan.len() };
        let buffers = scene.warm_up_plan[..stages].iter().enumerate().flat_map(|(stage, plan)| {
            let laid_out = move |(buffer, size): (_, &_)| {
                (Resource::Buffer { stage, buffer }, scene.layout(gpu, stage, buffer, *size))
            };
            plan.sizes.iter().enumerate().map(laid_out)
        });
        for (resource, layout) in histories.chain(buffers) {
            let (allocated, emptied) =
                self.made.entry(resource).or_insert_with(|| (GpuResource::new(gpu, "stock", layout), 0));
            if allocated.wipe(encoder, *emptied) {
                *emptied += 1;
                return;
            }
        }
        self.is_whole = true;
    }

    fn is_for(&self, scene: &CompiledScene) -> bool {
        self.scene.as_deref().is_some_and(|stocked| std::ptr::eq(stocked, scene))
    }

    /// An empty buffer, if one of that layout is in stock.
    pub fn take(&mut self, scene: &CompiledScene, resource: Resource, layout: Layout) -> Option<GpuResource> {
        self.is_for(scene).then_some(())?;
        self.is_whole = false;
        self.made.remove(&resource).map(|(allocated, _)| allocated).filter(|allocated| allocated.layout() == layout)
    }
}
