//! All that the current scene's passes read and write, and the bind groups that join them to it.

use std::{collections::HashMap, sync::Arc};

use anyhow::{Context, Result, ensure};

use super::{
    CANVAS_FORMAT, Gpu, Texture,
    compile::Compiled,
    pipeline,
    stock::Stock,
    store::{self, Store},
    uniforms,
};
use crate::{
    engine::StagePlan,
    fuse::{Pass, Resource, Target},
    size::Size,
};

const MOST_BUFFER_BYTES: u64 = 3 << 30;
/// A pass with more variants than this has each made when it is first needed.
const MOST_VARIANTS_AHEAD: u32 = 6;

/// Which of a pass's bind groups is meant: a bit for each of its two chain samplers that wraps,
/// and then a bit for each binding whose second side is in front.
type Variant = u64;

pub struct Stores {
    gpu: Gpu,
    canvas: Size,
    uniforms: wgpu::Buffer,
    /// Clamping and wrapping.
    samplers: [wgpu::Sampler; 2],
    scene: Option<Arc<Compiled>>,
    stores: HashMap<Resource, Store>,
    /// Each stage's buffer sizes, as they were made.
    sizes: Vec<Vec<[u32; 3]>>,
    /// For each stage, whether it wraps in this tick.
    wraps: Vec<bool>,
    groups: HashMap<(usize, Variant), wgpu::BindGroup>,
}

impl Stores {
    pub fn new(gpu: &Gpu, canvas: Size, uniforms: wgpu::Buffer) -> Self {
        let history = Store::texture(gpu, "history", [canvas.width, canvas.height, 1], CANVAS_FORMAT, true);
        let transparent = Store::texture(gpu, "transparent", [1; 3], CANVAS_FORMAT, false);
        Self {
            gpu: gpu.clone(),
            canvas,
            uniforms,
            samplers: [wgpu::AddressMode::ClampToEdge, wgpu::AddressMode::Repeat].map(|edge| gpu.sampler(edge)),
            scene: None,
            stores: [(Resource::History, history), (Resource::Transparent, transparent)].into(),
            sizes: Vec::new(),
            wraps: Vec::new(),
            groups: HashMap::new(),
        }
    }

    /// Makes, resizes and empties whatever the plan asks for. On an error, nothing has changed.
    pub fn prepare(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        scene: &Arc<Compiled>,
        stages: &[StagePlan],
        stock: &mut Stock,
    ) -> Result<()> {
        let entering = self.scene.as_ref().is_none_or(|current| !Arc::ptr_eq(current, scene));
        let is_new = self.scene.as_ref().is_none_or(|current| current.id != scene.id);
        if entering || !self.sizes.iter().eq(stages.iter().map(|stage| &stage.sizes)) {
            self.check_sizes(scene, stages)?;
            if entering {
                self.enter(scene);
            }
            self.resize(encoder, scene, stages, stock);
            self.bind_all(scene);
        }
        self.wraps.clear();
        self.wraps.extend(stages.iter().map(|stage| stage.wraps));
        for (resource, store) in &self.stores {
            // What was only just made is empty already.
            if matches!(*resource, Resource::Buffer { stage, .. } if stages[stage].restart && !is_new) {
                store.clear(encoder);
            }
        }
        Ok(())
    }

    fn check_sizes(&self, scene: &Compiled, stages: &[StagePlan]) -> Result<()> {
        let mut bytes = 0;
        for (index, (stage, stage_plan)) in scene.scene().stages.iter().zip(stages).enumerate() {
            for (buffer, (declared, size)) in stage.effect.buffers.iter().zip(&stage_plan.sizes).enumerate() {
                let doubled = feeds_back(scene, Resource::Buffer { stage: index, buffer });
                bytes += store::measure(&self.gpu, declared, *size, doubled)
                    .with_context(|| format!("the stage `{}`", stage.id))?;
            }
        }
        let name = &scene.scene().name;
        ensure!(
            bytes <= MOST_BUFFER_BYTES,
            "the buffers of the scene `{name}` need {} MiB, and the limit is {}",
            bytes >> 20,
            MOST_BUFFER_BYTES >> 20
        );
        Ok(())
    }

    /// Lets go of the scene, and keeps the textures that any other could use.
    pub fn leave(&mut self) {
        self.stores
            .retain(|resource, _| matches!(resource, Resource::Transparent | Resource::History | Resource::Scratch(_)));
        self.groups.clear();
        self.scene = None;
    }

    fn enter(&mut self, scene: &Arc<Compiled>) {
        let (mut sizes, mut kept) = (vec![Vec::new(); scene.scene().stages.len()], Vec::new());
        // After an edit, each stage that stays takes its buffers to its new place.
        if let Some(before) = self.scene.as_ref().filter(|before| before.id == scene.id) {
            for (stage, declared) in scene.scene().stages.iter().enumerate() {
                let Some(was) = before.scene().same_stage(declared) else { continue };
                sizes[stage] = std::mem::take(&mut self.sizes[was]);
                let moved = |buffer| {
                    Some((
                        Resource::Buffer { stage, buffer },
                        self.stores.remove(&Resource::Buffer { stage: was, buffer })?,
                    ))
                };
                kept.extend((0..sizes[stage].len()).filter_map(moved));
            }
        }
        self.leave();
        self.stores.extend(kept);
        self.stores
            .retain(|resource, _| !matches!(resource, Resource::Scratch(slot) if *slot >= scene.program.scratch));
        for slot in 0..scene.program.scratch {
            let make = || {
                Store::texture(&self.gpu, "scratch", [self.canvas.width, self.canvas.height, 1], CANVAS_FORMAT, false)
            };
            self.stores.entry(Resource::Scratch(slot)).or_insert_with(make);
        }
        self.stores.extend(scene.images.iter().map(|(resource, image)| (*resource, Store::image(image.clone()))));
        self.sizes = sizes;
        self.scene = Some(scene.clone());
    }

    fn resize(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        scene: &Compiled,
        stages: &[StagePlan],
        stock: &mut Stock,
    ) {
        for (stage, (made, wanted)) in self.sizes.iter_mut().zip(stages).enumerate() {
            for (buffer, size) in
                wanted.sizes.iter().enumerate().filter(|(buffer, size)| made.get(*buffer) != Some(size))
            {
                let resource = Resource::Buffer { stage, buffer };
                let store = stock
                    .take(scene.id, resource, *size)
                    .unwrap_or_else(|| new_buffer(&self.gpu, scene, stage, buffer, *size));
                if let Some(old) = self.stores.get(&resource) {
                    store.inherit(encoder, old);
                }
                self.stores.insert(resource, store);
            }
            made.clone_from(&wanted.sizes);
        }
    }

    pub fn show_text(&mut self, stage: usize, param: usize, text: Texture) {
        let resource = Resource::Image { stage, param };
        if let Some(scene) =
            self.scene.clone().filter(|_| self.get(resource).front().is_none_or(|shown| shown.view != text.view))
        {
            self.stores.insert(resource, Store::image(text));
            self.bind_all(&scene);
        }
    }

    /// Text that is still being set reads as transparent.
    pub fn get(&self, resource: Resource) -> &Store {
        self.stores.get(&resource).unwrap_or_else(|| &self.stores[&Resource::Transparent])
    }

    fn variant(&self, pass: &Pass, wraps: impl Fn(usize) -> bool, second_side: impl Fn(&Store) -> bool) -> Variant {
        let samplers = pass.warps.iter().map(|warps| warps.iter().any(|warp| wraps(*warp)));
        let sides = pass.bindings.iter().map(|binding| second_side(self.get(binding.resource)));
        samplers.chain(sides).zip(0..Variant::BITS).map(|(set, bit)| Variant::from(set) << bit).sum()
    }

    /// Makes every bind group that the scene can come to need, so that a steady tick makes none.
    fn bind_all(&mut self, scene: &Compiled) {
        self.groups.clear();
        for (index, pass) in scene.program.passes.iter().enumerate() {
            let all = self.variant(pass, |_| true, Store::is_doubled);
            let subsets = std::iter::successors(Some(all), |subset| subset.checked_sub(1).map(|less| less & all));
            subsets.take(1 << MOST_VARIANTS_AHEAD).for_each(|variant| drop(self.group(scene, index, variant)));
        }
    }

    fn group(&mut self, scene: &Compiled, pass: usize, variant: Variant) -> wgpu::BindGroup {
        if let Some(group) = self.groups.get(&(pass, variant)) {
            return group.clone();
        }
        let bit = |bit: u32| (variant.unbounded_shr(bit) & 1) as usize;
        let samplers = [0, 1, bit(0), bit(1)].map(|wraps| wgpu::BindingResource::Sampler(&self.samplers[wraps]));
        let shared = (0..).zip(uniforms::bindings(&self.uniforms, &scene.program, pass).into_iter().chain(samplers));
        let bindings = scene.program.passes[pass].bindings.iter().zip(2..);
        let own = bindings.map(|(binding, side)| (binding.slot, self.get(binding.resource).binding(bit(side))));
        let group = pipeline::bind_group(&self.gpu, &scene.pipelines[pass].layout, shared.chain(own));
        self.groups.insert((pass, variant), group.clone());
        group
    }

    fn current_group(&mut self, scene: &Compiled, pass: usize) -> wgpu::BindGroup {
        let variant =
            self.variant(&scene.program.passes[pass], |stage| self.wraps[stage], |store| store.front_side() == 1);
        self.group(scene, pass, variant)
    }

    /// Records a pass. `amount` is the layer that it fills, or the threads that it runs.
    pub fn run(&mut self, encoder: &mut wgpu::CommandEncoder, pass: usize, amount: u32) {
        let Some(scene) = self.scene.clone() else { return };
        let group = self.current_group(&scene, pass);
        let target = match scene.program.passes[pass].target {
            Target::Texture(resource) => self.stores.get_mut(&resource).and_then(|store| store.turn(amount)),
            Target::Threads | Target::Output => None,
        };
        scene.pipelines[pass].run(encoder, &group, target.as_ref(), amount);
    }

    /// Records the output pass, or black before the first tick.
    pub fn draw(&mut self, encoder: &mut wgpu::CommandEncoder, target: &wgpu::TextureView) {
        let Some(scene) = self.scene.clone() else { return drop(pipeline::clear(encoder, target, wgpu::Color::BLACK)) };
        let pass = scene.pipelines.len() - 1;
        scene.pipelines[pass].run(encoder, &self.current_group(&scene, pass), Some(target), 0);
    }

    pub fn bytes(&self) -> u64 {
        self.stores.values().map(Store::bytes).sum()
    }
}

pub fn new_buffer(gpu: &Gpu, scene: &Compiled, stage: usize, buffer: usize, size: [u32; 3]) -> Store {
    let declared = &scene.scene().stages[stage].effect.buffers[buffer];
    Store::new(gpu, declared, size, feeds_back(scene, Resource::Buffer { stage, buffer }))
}

fn feeds_back(scene: &Compiled, resource: Resource) -> bool {
    scene.program.passes.iter().any(|pass| pass.target == Target::Texture(resource) && pass.reads(resource))
}
