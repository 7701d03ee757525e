//! All that the current scene's passes read and write, and the bind groups that join them to it.

use std::{collections::HashMap, sync::Arc};

use anyhow::Result;

use super::{master_chain::MasterChain, prefetch::BufferPrefetch, stage_buffers::StageBuffers, uniforms};
use crate::{
    DrawCall, Gpu, Texture,
    compile::compiled::CompiledScene,
    pipeline,
    resource::{GpuResource, Layout},
};
use afterimage_core::{
    graph::{Binding, Pass, PassTarget, Resource},
    plan::StagePlan,
    size::Size,
};

/// A pass with more variants than this has each made when it is first needed.
const MAX_VARIANTS_AHEAD: u32 = 6;

/// Which of a pass's bind groups is meant: a bit for each of its two chain samplers that wraps,
/// and then a bit for each binding whose second side is in front.
type Variant = u64;

/// What another deck held when a melt began, for the arriving scene to copy.
pub struct Histories {
    scene: Arc<CompiledScene>,
    layers: Vec<GpuResource>,
}

pub struct SceneResources {
    gpu: Gpu,
    canvas: Size,
    uniforms: wgpu::Buffer,
    /// Clamping and wrapping.
    samplers: [wgpu::Sampler; 2],
    scene: Option<Arc<CompiledScene>>,
    /// The histories, the scratch textures and the images.
    pictures: HashMap<Resource, GpuResource>,
    buffers: StageBuffers,
    /// Only in the deck that runs the master chain.
    master: Option<MasterChain>,
    /// The buffers' sizes that were last found to fit.
    sizes: Vec<Vec<[u32; 3]>>,
    /// For each stage, whether it wraps in this tick.
    wraps: Vec<bool>,
    groups: HashMap<(usize, Variant), wgpu::BindGroup>,
    /// Until the next tick takes them.
    pub melts_from: Option<Histories>,
}

impl SceneResources {
    pub fn new(gpu: &Gpu, canvas: Size, uniforms: wgpu::Buffer) -> Self {
        let transparent = GpuResource::new(gpu, "transparent", Layout::picture(Size::new(1, 1), false));
        Self {
            gpu: gpu.clone(),
            canvas,
            uniforms,
            samplers: [wgpu::AddressMode::ClampToEdge, wgpu::AddressMode::Repeat].map(|edge| gpu.sampler(edge)),
            scene: None,
            pictures: [(Resource::history(0), new_history(gpu, canvas)), (Resource::Transparent, transparent)].into(),
            buffers: StageBuffers::default(),
            master: None,
            sizes: Vec::new(),
            wraps: Vec::new(),
            groups: HashMap::new(),
            melts_from: None,
        }
    }

    fn plays(&self, scene: &Arc<CompiledScene>) -> bool {
        self.scene.as_ref().is_some_and(|current| Arc::ptr_eq(current, scene))
    }

    fn has_sizes(&self, stages: &[StagePlan]) -> bool {
        self.sizes.iter().eq(stages.iter().map(|stage| &stage.sizes))
    }

    /// Fails if the GPU cannot hold what the plan asks for.
    pub fn check(&self, scene: &Arc<CompiledScene>, stages: &[StagePlan]) -> Result<()> {
        if self.plays(scene) && self.has_sizes(stages) {
            Ok(())
        } else {
            scene.check_sizes(&self.gpu, self.canvas, stages)
        }
    }

    /// Makes, resizes and empties whatever a plan asks for that has passed `check`. A scene that `starts` keeps only the
    /// histories. With a `master`, this deck runs the master chain from now on.
    pub fn prepare(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        scene: &Arc<CompiledScene>,
        (stages, starts): (&[StagePlan], bool),
        master: Option<MasterChain>,
        prefetch: &mut BufferPrefetch,
    ) {
        let enters = starts || !self.plays(scene);
        let mut rebinds = enters || master.is_some();
        self.master = master.or(self.master.take());
        if enters {
            self.enter(encoder, scene, starts, prefetch);
        }
        if let Some(master) = self.master.as_mut().filter(|_| rebinds) {
            master.follow(&self.gpu, scene, self.canvas);
        }
        for buffers in [&mut self.buffers].into_iter().chain(self.master.as_mut().map(|master| &mut master.buffers)) {
            rebinds |= buffers.fit(&self.gpu, encoder, scene, stages, prefetch);
        }
        if rebinds {
            self.bind_all(scene);
        }
        if !self.has_sizes(stages) {
            self.sizes = stages.iter().map(|stage| stage.sizes.clone()).collect();
        }
        self.wraps.clear();
        self.wraps.extend(stages.iter().map(|stage| stage.wraps));
    }

    /// The setlist whose master chain this deck runs.
    pub fn master_of(&self) -> Option<usize> {
        self.master.as_ref().map(|master| master.setlist)
    }

    pub fn take_master(&mut self) -> Option<MasterChain> {
        self.master.take().inspect(|_| self.groups.clear())
    }

    /// Lets go of the scene, and keeps the textures that any other could use.
    pub fn leave(&mut self) {
        self.pictures.retain(|resource, _| {
            matches!(resource, Resource::Transparent | Resource::History { layer: 0, .. } | Resource::Scratch(_))
        });
        self.groups.clear();
        (self.scene, self.buffers) = (None, StageBuffers::default());
    }

    /// Each layer takes over a history. After an edit, each stage that stays takes its buffers to its new place.
    fn enter(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        scene: &Arc<CompiledScene>,
        starts: bool,
        prefetch: &mut BufferPrefetch,
    ) {
        let (before, buffers) = (self.histories(), std::mem::take(&mut self.buffers));
        self.leave();
        if let Some(before) = before {
            self.pictures.remove(&Resource::history(0));
            self.pictures.extend(before.heirs(scene).map(|(history, allocated)| (history, allocated.clone())));
            self.buffers = if starts { StageBuffers::default() } else { buffers };
        }
        self.buffers.follow(0, &scene.scene().stages[..scene.scene().own_stages()]);
        for history in (0..scene.scene().layers.len()).map(Resource::history) {
            let layout = Layout::picture(self.canvas, true);
            let make = || prefetch.take(scene, history, layout).unwrap_or_else(|| new_history(&self.gpu, self.canvas));
            self.pictures.entry(history).or_insert_with(make);
        }
        for (history, old) in self.melts_from.take().iter().flat_map(|histories| histories.heirs(scene)) {
            self.get(history).inherit(encoder, old);
        }
        self.pictures
            .retain(|resource, _| !matches!(resource, Resource::Scratch(slot) if *slot >= scene.program.scratch));
        for slot in 0..scene.program.scratch {
            let make = || GpuResource::new(&self.gpu, "scratch", Layout::picture(self.canvas, false));
            self.pictures.entry(Resource::Scratch(slot)).or_insert_with(make);
        }
        self.pictures.extend(
            scene.images.iter().map(|(resource, image)| (*resource, GpuResource::image(Texture::clone(image)))),
        );
        self.scene = Some(scene.clone());
    }

    pub fn histories(&self) -> Option<Histories> {
        let scene = self.scene.clone()?;
        let layers = (0..scene.scene().layers.len()).map(|layer| self.get(Resource::history(layer)).clone()).collect();
        Some(Histories { scene, layers })
    }

    pub fn clear_histories(&self, encoder: &mut wgpu::CommandEncoder) {
        let histories = self.pictures.iter().filter(|(resource, _)| matches!(resource, Resource::History { .. }));
        histories.for_each(|(_, history)| history.clear(encoder));
    }

    /// Starts a tick: what each history holds becomes its `Tick::Previous`, and its other side `Tick::Current`.
    pub fn swap_histories(&mut self) {
        let histories = self.pictures.iter_mut().filter(|(resource, _)| matches!(resource, Resource::History { .. }));
        histories.for_each(|(_, history)| history.swap());
    }

    /// Gives a text or video parameter its picture, or none.
    pub fn show(&mut self, resource: Resource, picture: Option<Texture>) {
        let shown = self.pictures.get(&resource).and_then(GpuResource::front).map(|shown| &shown.view);
        if let Some(scene) = self.scene.clone().filter(|_| shown != picture.as_ref().map(|picture| &picture.view)) {
            self.pictures.remove(&resource);
            self.pictures.extend(picture.map(|picture| (resource, GpuResource::image(picture))));
            self.bind_all(&scene);
        }
    }

    pub fn find(&self, resource: Resource) -> Option<&GpuResource> {
        match resource {
            Resource::Buffer { stage, buffer } => {
                self.buffers.get(stage, buffer).or_else(|| self.master.as_ref()?.buffers.get(stage, buffer))
            }
            Resource::Mix | Resource::MixedSource => self.master.as_ref()?.sums.get(&resource),
            // What has no picture yet reads as transparent.
            _ => self.pictures.get(&resource.current()).or_else(|| self.pictures.get(&Resource::Transparent)),
        }
    }

    pub fn get(&self, resource: Resource) -> &GpuResource {
        self.find(resource).unwrap_or_else(|| &self.pictures[&Resource::Transparent])
    }

    fn buffer_mut(&mut self, stage: usize, buffer: usize) -> Option<&mut GpuResource> {
        self.buffers.get_mut(stage, buffer).or_else(|| self.master.as_mut()?.buffers.get_mut(stage, buffer))
    }

    /// False for the master chain's passes, in a deck that does not run it.
    fn can_bind(&self, pass: &Pass) -> bool {
        pass.bindings.iter().all(|binding| self.find(binding.resource).is_some())
    }

    fn variant(
        &self,
        pass: &Pass,
        wraps: impl Fn(usize) -> bool,
        second_side: impl Fn(&GpuResource) -> bool,
    ) -> Variant {
        let samplers = pass.warps.iter().map(|warps| warps.iter().any(|warp| wraps(*warp)));
        let sides = pass.bindings.iter().map(|binding| second_side(self.get(binding.resource)));
        samplers.chain(sides).zip(0..Variant::BITS).map(|(set, bit)| Variant::from(set) << bit).sum()
    }

    /// Makes every bind group that the scene can come to need, so that a steady tick makes none.
    fn bind_all(&mut self, scene: &CompiledScene) {
        self.groups.clear();
        for (index, pass) in scene.program.passes.iter().enumerate() {
            if !self.can_bind(pass) {
                continue;
            }
            let all = self.variant(pass, |_| true, GpuResource::is_doubled);
            let subsets = std::iter::successors(Some(all), |subset| subset.checked_sub(1).map(|less| less & all));
            subsets.take(1 << MAX_VARIANTS_AHEAD).for_each(|variant| drop(self.group(scene, index, variant)));
        }
    }

    fn group(&mut self, scene: &CompiledScene, pass: usize, variant: Variant) -> wgpu::BindGroup {
        if let Some(group) = self.groups.get(&(pass, variant)) {
            return group.clone();
        }
        let bit = |bit: u32| (variant.unbounded_shr(bit) & 1) as usize;
        let samplers = [0, 1, bit(0), bit(1)].map(|wraps| wgpu::BindingResource::Sampler(&self.samplers[wraps]));
        let shared = (0..).zip(uniforms::bindings(&self.uniforms, &scene.program, pass).into_iter().chain(samplers));
        let bindings = scene.program.passes[pass].bindings.iter().zip(2..);
        let own = bindings.map(|(&Binding { slot, resource }, front)| {
            let is_previous = resource != resource.current();
            (slot, self.get(resource).binding(bit(front) ^ usize::from(is_previous)))
        });
        let group = pipeline::bind_group(&self.gpu, &scene.pipelines[pass].layout, shared.chain(own));
        self.groups.insert((pass, variant), group.clone());
        group
    }

    fn current_group(&mut self, scene: &CompiledScene, pass: usize) -> wgpu::BindGroup {
        let variant = self.variant(
            &scene.program.passes[pass],
            |stage| self.wraps[stage],
            |allocated| allocated.front_side() == 1,
        );
        self.group(scene, pass, variant)
    }

    /// Records a pass. `amount` is the layer that it fills, or the threads that it runs.
    pub fn run(&mut self, encoder: &mut wgpu::CommandEncoder, pass: usize, is_specialised: bool, amount: u32) {
        let Some(scene) = self.scene.clone() else { return };
        let group = self.current_group(&scene, pass);
        let target =
            if let PassTarget::Texture(resource) = scene.program.passes[pass].target { Some(resource) } else { None };
        // The bind group reads a buffer's front, so the pass draws into its other side.
        if let Some(Resource::Buffer { stage, buffer }) = target
            && let Some(buffer) = self.buffer_mut(stage, buffer)
        {
            buffer.swap();
        }
        let target = target.and_then(|resource| self.find(resource)?.layer(amount));
        scene.pipelines[pass].run(encoder, group, is_specialised, target, amount);
    }

    /// A pass that draws the finished picture, or adds to a sum. There is none before the first tick.
    pub fn draw_call(&mut self, pass: usize, is_specialised: bool) -> Option<DrawCall> {
        let scene = self.scene.clone().filter(|scene| self.can_bind(&scene.program.passes[pass]))?;
        scene.pipelines[pass].draw_call(self.current_group(&scene, pass), is_specialised)
    }

    /// Goes on with a canvas of another size. The next tick resizes the stages' buffers.
    pub fn rescale(&mut self, encoder: &mut wgpu::CommandEncoder, canvas: Size) {
        (self.canvas, self.buffers.is_rescaled) = (canvas, true);
        let sums = self.master.iter_mut().flat_map(|master| {
            master.buffers.is_rescaled = true;
            &mut master.sums
        });
        for (resource, allocated) in self.pictures.iter_mut().chain(sums) {
            if matches!(
                resource,
                Resource::History { .. } | Resource::Scratch(_) | Resource::Mix | Resource::MixedSource
            ) {
                let resized = GpuResource::new(&self.gpu, "rescaled", Layout::picture(canvas, allocated.is_doubled()));
                resized.stretch(&self.gpu, encoder, allocated);
                *allocated = resized;
            }
        }
        self.groups.clear();
        self.sizes.clear();
    }

    pub fn bytes(&self) -> u64 {
        let sums = self.master.iter().flat_map(|master| master.sums.values());
        let buffers = self.master.iter().map(|master| &master.buffers).chain([&self.buffers]);
        self.pictures.values().chain(sums).map(GpuResource::bytes).chain(buffers.map(StageBuffers::bytes)).sum()
    }
}

impl Histories {
    /// Each history of `scene` that goes on from one of these.
    fn heirs(&self, scene: &CompiledScene) -> impl Iterator<Item = (Resource, &GpuResource)> + use<'_> {
        let layers = scene.scene().heirs(self.scene.scene()).into_iter().enumerate();
        layers.filter_map(|(layer, was)| Some((Resource::history(layer), &self.layers[was?])))
    }
}

fn new_history(gpu: &Gpu, canvas: Size) -> GpuResource {
    GpuResource::new(gpu, "history", Layout::picture(canvas, true))
}
