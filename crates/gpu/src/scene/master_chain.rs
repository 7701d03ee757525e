//! What a setlist's master chain keeps on the GPU, and how much of each scene it is given during a fade.

use std::collections::HashMap;

use super::stage_buffers::StageBuffers;
use crate::{
    Gpu,
    compile::compiled::CompiledScene,
    resource::{GpuResource, Layout},
};
use afterimage_core::{
    graph::{FadeSchedule, Resource},
    plan::StagePlan,
    size::Size,
};

/// Light beyond 1 that nothing tames falls by this power of its scene's weight, which takes it out in the first third of
/// a fade.
const EXCESS_POWER: i32 = 16;

/// A setlist in play has one. It stays with the deck that runs the master chain, and moves to another without a copy.
pub struct MasterChain {
    pub setlist: usize,
    pub buffers: StageBuffers,
    /// `Resource::Mix` and `Resource::MixedSource`. They are made ahead of the first fade.
    pub sums: HashMap<Resource, GpuResource>,
}

impl MasterChain {
    pub fn new(setlist: usize) -> Self {
        Self { setlist, buffers: StageBuffers::default(), sums: HashMap::new() }
    }

    /// Takes the numbers that the master chain's stages have in `scene`, and makes the sums that its passes need.
    pub fn follow(&mut self, gpu: &Gpu, scene: &CompiledScene, canvas: Size) {
        let first = scene.scene().own_stages();
        self.buffers.follow(first, &scene.scene().stages[first..]);
        let mut before = std::mem::take(&mut self.sums);
        for sum in scene.sums() {
            let make = || GpuResource::new(gpu, "mix", Layout::picture(canvas, false));
            self.sums.insert(sum, before.remove(&sum).unwrap_or_else(make));
        }
    }
}

/// A scene's weights in the mix: for light from 0 to 1, and for light beyond.
///
/// A master chain that works on the light, as a tone map or a bloom does, is given all of it. One that only draws or warps
/// leaves it to be clipped, and there the light beyond 1 would keep a scene white for most of its fade. Dropping that light
/// at once would make the picture jump wherever something translucent is drawn over it.
pub fn share(fade: &FadeSchedule, plans: &[StagePlan], weight: f32) -> [f32; 2] {
    let takes_all = fade.filters.iter().any(|stage| plans[*stage].is_active);
    [weight, if takes_all { weight } else { weight.powi(EXCESS_POWER) }]
}
