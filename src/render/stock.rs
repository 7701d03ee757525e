//! The buffers of the scene that is likely to come next, made a piece in each tick so that its first tick need not.

use std::collections::HashMap;

use super::{Gpu, compile::Compiled, store::Store, stores::new_buffer};
use crate::{fuse::Resource, setlist::SceneId};

#[derive(Default)]
pub struct Stock {
    scene: Option<SceneId>,
    /// Each with its size, and how many of its pieces have been emptied.
    made: HashMap<Resource, ([u32; 3], Store, usize)>,
    pub is_whole: bool,
}

impl Stock {
    /// Takes one more step toward having `scene`'s buffers, at the sizes that its file gives them.
    pub fn grow(&mut self, gpu: &Gpu, encoder: &mut wgpu::CommandEncoder, scene: &Compiled) {
        if self.scene != Some(scene.id) {
            *self = Self { scene: Some(scene.id), ..Self::default() };
        } else if self.is_whole {
            return;
        }
        for (stage, plan) in scene.rehearsal.iter().enumerate() {
            for (buffer, size) in plan.sizes.iter().enumerate() {
                let make = || (*size, new_buffer(gpu, scene, stage, buffer, *size), 0);
                let (_, store, emptied) = self.made.entry(Resource::Buffer { stage, buffer }).or_insert_with(make);
                if store.wipe(encoder, *emptied) {
                    *emptied += 1;
                    return;
                }
            }
        }
        self.is_whole = true;
    }

    /// An empty buffer, if one of that size is in stock.
    pub fn take(&mut self, scene: SceneId, resource: Resource, size: [u32; 3]) -> Option<Store> {
        self.scene.filter(|stocked| *stocked == scene)?;
        self.is_whole = false;
        self.made.remove(&resource).filter(|(made, ..)| *made == size).map(|(_, store, _)| store)
    }
}
