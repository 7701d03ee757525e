//! The GPU resources of a setlist's master chain, and the weights with which a fade mixes scenes into its input.

use std::collections::HashMap;

use super::stage_buffers::StageBuffers;
use crate::{
    Gpu,
    compile::compiled::CompiledScene,
    resource::{GpuResource, ResourceLayout},
};
use afterimage_core::{
    graph::{FadeSchedule, Resource},
    plan::StagePlan,
    setlist::SetlistId,
    size::Size,
};

/// Without a filter in the master chain, colour values above 1 are scaled by this power of their scene's weight. That
/// removes them within the first third of a fade.
const EXCESS_POWER: i32 = 16;

/// Each setlist with an active scene has one. The renderer that runs the master chain holds it, and it moves between
/// renderers without a copy.
pub struct MasterChain {
    pub setlist: SetlistId,
    pub buffers: StageBuffers,
    /// `Resource::Mix` and `Resource::MixedSource`. They are created before the first fade needs them.
    pub sums: HashMap<Resource, GpuResource>,
}

impl MasterChain {
    pub fn new(setlist: SetlistId) -> Self {
        Self { setlist, buffers: StageBuffers::default(), sums: HashMap::new() }
    }

    /// Adopts the indices that the master stages have in `scene`, and creates the sums that its passes need.
    pub fn set_scene(&mut self, gpu: &Gpu, scene: &CompiledScene, canvas: Size) {
        let first = scene.scene().own_stage_count();
        self.buffers.set_stages(first, &scene.scene().stages[first..]);
        let mut previous = std::mem::take(&mut self.sums);
        for sum in scene.sums() {
            let create = || GpuResource::new(gpu, "mix", ResourceLayout::color(canvas));
            self.sums.insert(sum, previous.remove(&sum).unwrap_or_else(create));
        }
    }
}

/// `Canvas::share` in prelude.wgsl: a scene's weights in the mix, for colour values from 0 to 1 and for the excess.
///
/// A master chain with a filter, such as a tone map or a bloom, receives the excess at the normal weight. A chain that
/// only draws or warps leaves it to be clipped, so it would keep the scene white for most of its fade. Dropping the
/// excess at once would make the picture jump wherever something translucent is drawn over it.
pub fn share(fade: &FadeSchedule, plans: &[StagePlan], weight: f32) -> [f32; 2] {
    let has_filter = fade.filters.iter().any(|stage| plans[*stage].is_active);
    [weight, if has_filter { weight } else { weight.powi(EXCESS_POWER) }]
}
