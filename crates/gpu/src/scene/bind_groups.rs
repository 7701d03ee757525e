//! Caches the bind groups of a scene's passes, so that a steady tick creates none.

use std::collections::HashMap;

use wgpu::BindGroup;

use super::{
    resources::{SceneResources, SceneTick},
    uniforms,
};
use crate::{Gpu, compile::compiled::CompiledScene, pipeline, resource::GpuResource};
use afterimage_core::{
    graph::{Binding, Pass},
    plan::StagePlan,
};

/// Up to this many variants of a pass are created ahead. Any others are created when first used.
const MAX_VARIANTS_AHEAD: usize = 64;

/// Selects one of a pass's bind groups. Bits 0 and 1 are set if its two chain samplers wrap. A bit for each binding
/// follows, which is set if the resource's second side is the front.
type Variant = u64;

pub struct BindGroups {
    gpu: Gpu,
    uniforms: wgpu::Buffer,
    /// `clamping` and `wrapping` in pipeline.wgsl.
    samplers: [wgpu::Sampler; 2],
    /// For each stage, whether it wraps in this tick.
    wraps: Vec<bool>,
    /// By pass and variant.
    cache: HashMap<(usize, Variant), BindGroup>,
}

impl BindGroups {
    pub fn new(gpu: &Gpu, uniforms: wgpu::Buffer) -> Self {
        let samplers = [wgpu::AddressMode::ClampToEdge, wgpu::AddressMode::Repeat].map(|edge| gpu.sampler(edge));
        Self { gpu: gpu.clone(), uniforms, samplers, wraps: Vec::new(), cache: HashMap::new() }
    }

    /// This or `rebuild` must be called whenever a resource is replaced or removed.
    pub fn clear(&mut self) {
        self.cache.clear();
    }

    /// Replaces the cache with the bind groups that the scene needs while it goes on as in `tick`. Those of other routes
    /// and edge modes would only slow its first tick.
    pub fn rebuild(&mut self, tick: &SceneTick, resources: &SceneResources) {
        self.clear();
        let scene = &*tick.scene;
        for index in scene.route(tick.stages).alone.passes(scene.scene()) {
            let pass = &scene.program.passes[index];
            if !resources.can_bind(pass) {
                continue;
            }
            let mask = variant(pass, resources, |stage| tick.stages[stage].wraps, GpuResource::is_double_buffered);
            let subsets = std::iter::successors(Some(mask), |subset| subset.checked_sub(1).map(|less| less & mask));
            for variant in subsets.take(MAX_VARIANTS_AHEAD) {
                self.get(scene, resources, index, variant);
            }
        }
    }

    /// Sets the edge modes that `current` goes by.
    pub fn set_wraps(&mut self, stages: &[StagePlan]) {
        self.wraps.clear();
        self.wraps.extend(stages.iter().map(|stage| stage.wraps));
    }

    /// The pass's bind group for this tick's edge modes, and for the sides that are in front at this moment.
    pub fn current(&mut self, scene: &CompiledScene, resources: &SceneResources, pass: usize) -> BindGroup {
        let is_swapped = |resource: &GpuResource| resource.front_side() == 1;
        let variant = variant(&scene.program.passes[pass], resources, |stage| self.wraps[stage], is_swapped);
        self.get(scene, resources, pass, variant)
    }

    /// Creates the bind group unless it is cached.
    fn get(&mut self, scene: &CompiledScene, resources: &SceneResources, pass: usize, variant: Variant) -> BindGroup {
        let create = || {
            let bit = |bit: u32| (variant.unbounded_shr(bit) & 1) as usize;
            let samplers = [0, 1, bit(0), bit(1)].map(|wraps| wgpu::BindingResource::Sampler(&self.samplers[wraps]));
            let shared = uniforms::bindings(&self.uniforms, &scene.program, pass).into_iter().chain(samplers);
            let bindings = &scene.program.passes[pass].bindings;
            let own = bindings.iter().zip(2..).map(|(&Binding { slot, resource }, index)| {
                // A history's front is `Tick::Current`, and its back `Tick::Previous`.
                let is_previous = resource != resource.current();
                (slot, resources.get(resource).binding(bit(index) ^ usize::from(is_previous)))
            });
            pipeline::bind_group(&self.gpu, &scene.pipelines[pass].layout, (0..).zip(shared).chain(own))
        };
        self.cache.entry((pass, variant)).or_insert_with(create).clone()
    }
}

fn variant(
    pass: &Pass,
    resources: &SceneResources,
    wraps: impl Fn(usize) -> bool,
    is_swapped: impl Fn(&GpuResource) -> bool,
) -> Variant {
    let samplers = pass.warps.iter().map(|stages| stages.iter().any(|stage| wraps(*stage)));
    let sides = pass.bindings.iter().map(|binding| is_swapped(resources.get(binding.resource)));
    samplers.chain(sides).zip(0..Variant::BITS).map(|(is_set, bit)| Variant::from(is_set) << bit).sum()
}
