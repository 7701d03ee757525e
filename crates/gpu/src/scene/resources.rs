//! Owns the textures and buffers that one active scene's passes read and write.

use std::{collections::HashMap, sync::Arc};

use anyhow::Result;

use super::{master_chain::MasterChain, prefetch::BufferPrefetch, stage_buffers::StageBuffers};
use crate::{
    Gpu, Texture,
    compile::compiled::CompiledScene,
    raster::DEPTH_FORMAT,
    resource::{GpuResource, ResourceLayout},
    visualiser::player::SharedPlayer,
};
use afterimage_core::{
    graph::{self, Pass, Resource, Tap},
    plan::StagePlan,
    setlist::SetlistId,
    size::Size,
};

/// What one scene draws in one tick.
pub struct SceneTick<'a> {
    pub scene: Arc<CompiledScene>,
    pub stages: &'a [StagePlan],
    /// Whether this is the scene's first tick, in which its stages get empty buffers.
    pub starts: bool,
    /// In the first tick of a melt: the histories to copy.
    pub melts_from: Option<Histories>,
    /// The texture of each text and video parameter, and of each `Resource::Given`. `None` reads as transparent.
    pub images: Vec<(Resource, Option<Texture>)>,
    /// Each visualiser's stage, with its player.
    pub presets: Vec<(usize, SharedPlayer)>,
}

/// Handles to the histories of a scene's layers.
pub struct Histories {
    scene: Arc<CompiledScene>,
    textures: HashMap<Resource, GpuResource>,
}

pub struct SceneResources {
    gpu: Gpu,
    canvas: Size,
    scene: Option<Arc<CompiledScene>>,
    /// The histories, the scratch textures and the images.
    textures: HashMap<Resource, GpuResource>,
    buffers: StageBuffers,
    /// The depth textures of raster passes, by the buffer that they go with.
    depths: HashMap<Resource, Texture>,
    /// `None` unless this scene runs its setlist's master chain.
    master: Option<MasterChain>,
    /// Each stage's `StagePlan::sizes` in the last tick, which need no second check.
    sizes: Vec<Vec<[u32; 3]>>,
}

impl SceneResources {
    pub fn new(gpu: &Gpu, canvas: Size) -> Self {
        let mut resources = Self::without_history(gpu, canvas);
        let history = GpuResource::new(gpu, "history", ResourceLayout::history(canvas));
        resources.textures.insert(Resource::history(0), history);
        resources
    }

    pub fn without_history(gpu: &Gpu, canvas: Size) -> Self {
        let transparent = GpuResource::new(gpu, "transparent", ResourceLayout::color(Size::new(1, 1)));
        let textures = [(Resource::Transparent, transparent)].into();
        let buffers = StageBuffers::default();
        Self {
            gpu: gpu.clone(),
            canvas,
            scene: None,
            textures,
            buffers,
            depths: HashMap::new(),
            master: None,
            sizes: Vec::new(),
        }
    }

    /// The scene that was last prepared. `None` before the first, and after `release_scene`.
    pub fn scene(&self) -> Option<&CompiledScene> {
        self.scene.as_deref()
    }

    fn is_for(&self, scene: &CompiledScene) -> bool {
        self.scene().is_some_and(|current| std::ptr::eq(current, scene))
    }

    fn has_sizes(&self, stages: &[StagePlan]) -> bool {
        self.sizes.iter().eq(stages.iter().map(|stage| &stage.sizes))
    }

    /// Fails if the GPU cannot hold the buffers that `stages` ask for.
    pub fn check(&self, scene: &CompiledScene, stages: &[StagePlan]) -> Result<()> {
        let is_checked = self.is_for(scene) && self.has_sizes(stages);
        if is_checked { Ok(()) } else { scene.check_sizes(&self.gpu, self.canvas, stages) }
    }

    /// Creates, resizes and clears resources for a tick that has passed `check`. A `master` is kept until
    /// `take_master`. Returns whether any resource changed, which makes the bind groups stale.
    pub fn prepare(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        tick: &SceneTick,
        master: Option<MasterChain>,
        prefetch: &mut BufferPrefetch,
    ) -> bool {
        let SceneTick { scene, stages, .. } = tick;
        let is_new_scene = tick.starts || !self.is_for(scene);
        let mut changed = is_new_scene || master.is_some();
        self.master = master.or(self.master.take());
        if is_new_scene {
            self.switch_scene(encoder, tick, prefetch);
        }
        if let Some(master) = self.master.as_mut().filter(|_| changed) {
            master.set_scene(&self.gpu, scene, self.canvas);
        }
        for buffers in [&mut self.buffers].into_iter().chain(self.master.as_mut().map(|master| &mut master.buffers)) {
            changed |= buffers.prepare(&self.gpu, encoder, scene, stages, prefetch);
        }
        for (resource, image) in &tick.images {
            let current = self.textures.get(resource).and_then(GpuResource::front);
            if current.map(|texture| &texture.view) != image.as_ref().map(|texture| &texture.view) {
                self.textures.remove(resource);
                let is_given = matches!(resource, Resource::Given(_));
                let wrap = if is_given { GpuResource::render_target } else { GpuResource::image };
                self.textures.extend(image.clone().map(|image| (*resource, wrap(image))));
                changed = true;
            }
        }
        if !self.has_sizes(stages) {
            self.sizes = stages.iter().map(|stage| stage.sizes.clone()).collect();
        }
        changed
    }

    /// Changes to another scene, or to another version of the same. Its layers take over the histories, and after an
    /// edit each stage that remains keeps its buffers.
    fn switch_scene(&mut self, encoder: &mut wgpu::CommandEncoder, tick: &SceneTick, prefetch: &mut BufferPrefetch) {
        let scene = &tick.scene;
        let (histories, buffers) = (self.histories(), std::mem::take(&mut self.buffers));
        self.release_scene();
        if let Some(histories) = histories {
            self.textures.remove(&Resource::history(0));
            self.textures.extend(histories.inherited_by(scene).map(|(history, old)| (history, old.clone())));
            self.buffers = if tick.starts { StageBuffers::default() } else { buffers };
        }
        self.buffers.set_stages(0, &scene.scene().stages[..scene.scene().own_stage_count()]);
        let scratch = scene.program.scratch;
        self.textures.retain(|resource, _| !matches!(resource, Resource::Scratch(slot) if *slot >= scratch));
        let histories = graph::histories(scene.scene()).map(|history| (history, ResourceLayout::history(self.canvas)));
        let scratch = (0..scratch).map(|slot| (Resource::Scratch(slot), ResourceLayout::color(self.canvas)));
        for (resource, layout) in histories.chain(scratch) {
            let create = || GpuResource::new(&self.gpu, "canvas", layout);
            let take_or_create = || prefetch.take(scene, resource, layout).unwrap_or_else(create);
            self.textures.entry(resource).or_insert_with(take_or_create);
        }
        for (history, old) in tick.melts_from.iter().flat_map(|histories| histories.inherited_by(scene)) {
            self.get(history).copy_from(encoder, old);
        }
        for trace in &scene.program.traces {
            self.textures
                .insert(Resource::Traced(trace.stage), GpuResource::new(&self.gpu, "traced", ResourceLayout::TRACED));
        }
        for (resource, image) in &scene.images {
            self.textures.insert(*resource, GpuResource::image(Texture::clone(image)));
        }
        self.scene = Some(scene.clone());
    }

    /// Drops the scene and its buffers, and keeps the textures that any other scene could use.
    pub fn release_scene(&mut self) {
        self.textures.retain(|resource, _| {
            matches!(
                resource,
                Resource::Transparent | Resource::History { layer: 0, tap: Tap::Loop, .. } | Resource::Scratch(_)
            )
        });
        self.depths.clear();
        (self.scene, self.buffers) = (None, StageBuffers::default());
    }

    /// The setlist whose master chain is held here.
    pub fn master_setlist(&self) -> Option<SetlistId> {
        self.master.as_ref().map(|master| master.setlist)
    }

    pub fn take_master(&mut self) -> Option<MasterChain> {
        self.master.take()
    }

    /// `None` without a scene.
    pub fn histories(&self) -> Option<Histories> {
        let scene = self.scene.clone()?;
        let textures = graph::histories(scene.scene()).map(|history| (history, self.get(history).clone())).collect();
        Some(Histories { scene, textures })
    }

    pub fn clear_histories(&self, encoder: &mut wgpu::CommandEncoder) {
        let histories = self.textures.iter().filter(|(resource, _)| matches!(resource, Resource::History { .. }));
        histories.for_each(|(_, history)| history.clear(encoder));
    }

    /// Starts a tick: what each history holds becomes its `Tick::Previous`, and its other side `Tick::Current`.
    pub fn swap_histories(&mut self) {
        let histories = self.textures.iter_mut().filter(|(resource, _)| matches!(resource, Resource::History { .. }));
        histories.for_each(|(_, history)| history.swap());
    }

    /// `None` for a buffer or a sum that is not held here. An image that has no texture yet is transparent.
    pub fn find(&self, resource: Resource) -> Option<&GpuResource> {
        match resource {
            Resource::Buffer { stage, buffer } => {
                self.buffers.get(stage, buffer).or_else(|| self.master.as_ref()?.buffers.get(stage, buffer))
            }
            Resource::Mix | Resource::MixedSource => self.master.as_ref()?.sums.get(&resource),
            _ => self.textures.get(&resource.current()).or_else(|| self.textures.get(&Resource::Transparent)),
        }
    }

    /// Like `find`, with the transparent texture in place of `None`.
    pub fn get(&self, resource: Resource) -> &GpuResource {
        self.find(resource).unwrap_or_else(|| &self.textures[&Resource::Transparent])
    }

    /// A depth texture of the size of a stage's buffer, made when it is first needed. `None` if the buffer is not here.
    pub fn depth_for(&mut self, buffer: Resource) -> Option<Texture> {
        let size = self.find(buffer)?.front()?.size();
        if self.depths.get(&buffer).is_none_or(|depth| depth.size() != size) {
            self.depths.insert(buffer, self.gpu.texture("depth", size, DEPTH_FORMAT));
        }
        self.depths.get(&buffer).cloned()
    }

    /// Swaps the sides of a stage's buffer or traced position. Any other resource stays as it is.
    pub fn swap_buffer(&mut self, resource: Resource) {
        let found = match resource {
            Resource::Buffer { stage, buffer } => {
                self.buffers.get_mut(stage, buffer).or_else(|| self.master.as_mut()?.buffers.get_mut(stage, buffer))
            }
            Resource::Traced(_) => self.textures.get_mut(&resource),
            _ => None,
        };
        if let Some(found) = found {
            found.swap();
        }
    }

    /// False for a pass that needs the master chain's resources, while another scene holds them.
    pub fn can_bind(&self, pass: &Pass) -> bool {
        pass.bindings.iter().all(|binding| self.find(binding.resource).is_some())
    }

    /// Stretches the canvas-sized textures to a new size. The next `prepare` resizes the stages' buffers.
    pub fn rescale(&mut self, encoder: &mut wgpu::CommandEncoder, canvas: Size) {
        self.canvas = canvas;
        self.buffers.mark_rescaled();
        let sums = self.master.iter_mut().flat_map(|master| {
            master.buffers.mark_rescaled();
            &mut master.sums
        });
        for (resource, old) in self.textures.iter_mut().chain(sums) {
            let layout = match resource {
                Resource::History { .. } => ResourceLayout::history(canvas),
                Resource::Scratch(_) | Resource::Mix | Resource::MixedSource | Resource::Given(_) => {
                    ResourceLayout::color(canvas)
                }
                _ => continue,
            };
            let resized = GpuResource::new(&self.gpu, "rescaled", layout);
            resized.stretch_from(&self.gpu, encoder, old);
            *old = resized;
        }
        self.sizes.clear();
    }

    /// The GPU memory that all of these use.
    pub fn bytes(&self) -> u64 {
        let sums = self.master.iter().flat_map(|master| master.sums.values());
        let buffers = self.master.iter().map(|master| &master.buffers).chain([&self.buffers]);
        let others = buffers.map(StageBuffers::bytes).chain(self.depths.values().map(Texture::bytes));
        self.textures.values().chain(sums).map(GpuResource::bytes).chain(others).sum()
    }
}

impl Histories {
    /// Each history of `scene` that continues one of these, with the one that it continues.
    fn inherited_by(&self, scene: &CompiledScene) -> impl Iterator<Item = (Resource, &GpuResource)> {
        let layers = scene.scene().inherited_layers(self.scene.scene());
        graph::histories(scene.scene()).filter_map(move |history| {
            let Resource::History { layer, tap, tick } = history else { return None };
            Some((history, self.textures.get(&Resource::History { layer: layers[layer]?, tap, tick })?))
        })
    }
}
