//! Takes one scene to its pipelines and images.

use std::{
    collections::HashMap,
    sync::{Arc, Weak},
};

use anyhow::{Result, ensure};
use parking_lot::Mutex;

use crate::{
    Gpu, IsfStages, Pace, Texture,
    media::{image, text, video},
    pipeline::{Pipeline, format_of, target_format},
    resource::Layout,
    scene::uniforms,
};
use afterimage_core::{
    asset::Asset,
    effect::Storage,
    graph::{Constant, Pass, Program, Resource, Target, fuse},
    plan::StagePlan,
    setlist::{Scene, SceneId, SetlistLibrary},
    size::Size,
    stage_state::{constant_numbers, warm_up_plan},
};

/// An image keeps this many pixels a side even on a smaller canvas, for stages that enlarge it.
const IMAGE_SIDE: u32 = 4096;
const MAX_BUFFER_BYTES: u64 = 4 << 30;

pub struct Compiled {
    pub library: Arc<SetlistLibrary>,
    pub id: SceneId,
    pub program: Arc<Program>,
    /// Its first tick, as its file has it.
    pub warm_up_plan: Vec<StagePlan>,
    pub pipelines: Vec<Pipeline>,
    pub images: HashMap<Resource, Arc<Texture>>,
    /// The id of each stage that is left out, and why.
    pub faults: Vec<(String, String)>,
}

impl Compiled {
    pub fn scene(&self) -> &Scene {
        self.library.scene(self.id)
    }

    /// Whether a pass has a lean form that is right for these stages.
    pub fn is_lean(&self, pass: usize, stages: &[StagePlan]) -> bool {
        let holds = |constant: &Constant| stages[constant.stage].uniforms[constant.float] == constant.value;
        self.program.passes[pass].lean.as_ref().is_some_and(|lean| lean.constants.iter().all(holds))
    }

    /// How many passes over the whole canvas a tick of these stages has, the output's included.
    pub fn canvas_passes(&self, stages: &[StagePlan]) -> usize {
        self.program.route(|stage| stages[stage].is_active).canvas_passes().count()
    }

    /// That of one of a stage's buffers, at the size which its plan gives it.
    pub fn layout(&self, gpu: &Gpu, stage: usize, buffer: usize, size: [u32; 3]) -> Layout {
        let resource = Resource::Buffer { stage, buffer };
        match self.scene().stages[stage].effect.buffers[buffer].storage {
            Storage::Array { element_bytes, .. } => {
                Layout::Array { bytes: u64::from(size[0]) * u64::from(element_bytes) }
            }
            Storage::Texture { .. } => {
                let feeds_back = |pass: &Pass| pass.target == Target::Texture(resource) && pass.reads(resource);
                let doubled = self.program.passes.iter().any(feeds_back);
                Layout::Texture { size, format: format_of(gpu, self.scene(), resource), doubled }
            }
        }
    }

    /// The sums of a fade that its passes add to.
    pub fn sums(&self) -> impl Iterator<Item = Resource> {
        let is_added_to = |sum: &Resource| self.program.passes.iter().any(|pass| pass.target == Target::Sum(*sum));
        [Resource::Mix, Resource::MixedSource].into_iter().filter(is_added_to)
    }

    /// Fails if the GPU cannot hold the buffers that these `stages` ask for.
    pub fn check_sizes(&self, gpu: &Gpu, canvas: Size, stages: &[StagePlan]) -> Result<()> {
        let pictures = 2 * self.scene().layers.len() + self.program.scratch + self.sums().count();
        let mut bytes = pictures as u64 * Layout::picture(canvas, false).bytes();
        for (index, (stage, plan)) in self.scene().stages.iter().zip(stages).enumerate() {
            for (buffer, (declared, size)) in stage.effect.buffers.iter().zip(&plan.sizes).enumerate() {
                let (layout, id, name) = (self.layout(gpu, index, buffer, *size), &stage.id, &declared.name);
                ensure!(
                    layout.fits(gpu),
                    "the stage `{id}`: the buffer `{name}` is too large for {}; make it smaller",
                    gpu.name()
                );
                bytes += layout.bytes();
            }
        }
        let name = &self.scene().name;
        ensure!(
            bytes <= MAX_BUFFER_BYTES,
            "the buffers of the scene `{name}` need {} MiB, and the limit is {}",
            bytes >> 20,
            MAX_BUFFER_BYTES >> 20
        );
        Ok(())
    }

    pub fn key(&self, stage: usize, param: usize) -> String {
        self.library.key(self.id, stage, param)
    }
}

pub struct Compiler {
    pub gpu: Gpu,
    pub library: Arc<SetlistLibrary>,
    pub canvas: Size,
    pub format: wgpu::TextureFormat,
    pub pace: Pace,
    /// By the address of the decoded image and whether it is for ISF, so that the scenes which are compiled share them.
    pub uploaded: Mutex<HashMap<(usize, bool), Weak<Texture>>>,
}

impl Compiler {
    /// It leaves out the users' stages whose digests are `banned`.
    pub fn compile(&self, id: SceneId, banned: &[u64]) -> Result<Compiled> {
        let (gpu, scene) = (&self.gpu, self.library.scene(id));
        let mut isf = IsfStages::load(gpu, scene, &self.library.setlists[id.setlist].files);

        ensure!(isf.faults.is_empty() || self.pace != Pace::Offline, "{}", isf.faults.join("\n"));
        for (index, stage) in
            scene.stages.iter().enumerate().filter(|(_, stage)| stage.from_file && banned.contains(&stage.digest))
        {
            isf.broken.push(index);
            isf.faults.push(format!(
                "{}: the GPU is lost again and again while it runs, so it is off until the file is changed",
                stage.effect.file
            ));
        }
        let faults = isf.broken.iter().map(|stage| scene.stages[*stage].id.clone()).zip(isf.faults).collect();
        let warm_up_plan = warm_up_plan(&self.library, id, self.canvas);
        let is_on = |stage: usize| warm_up_plan[stage].is_active;
        let mut program = fuse(scene, &isf.broken, is_on);
        let constant_numbers = constant_numbers(&self.library, id, self.canvas)
            .into_iter()
            .map(|(stage, float, value)| Constant { stage, float, value });
        program.slim(scene, is_on, &constant_numbers.collect::<Vec<_>>());
        ensure!(uniforms::fits(gpu, &program), "its stages have too many parameters for {}; remove some", gpu.name());
        gpu.checked(|| {
            let mut pipelines = Vec::<Pipeline>::new();
            for pass in &program.passes {
                // Routes may differ only in which textures a pass is given.
                let is_twin = |other: &Pass| {
                    (&other.wgsl, &other.lean, other.bindings.len()) == (&pass.wgsl, &pass.lean, pass.bindings.len())
                        && target_format(gpu, scene, other.target) == target_format(gpu, scene, pass.target)
                };
                pipelines.push(match (pass.isf, program.passes[..pipelines.len()].iter().position(is_twin)) {
                    (Some(pass), _) => isf.pipelines[&(pass.stage, pass.index)].clone(),
                    (None, Some(twin)) => pipelines[twin].clone(),
                    (None, None) => Pipeline::new(gpu, scene, pass, self.format),
                });
            }
            program.route(is_on).canvas_passes().for_each(|pass| pipelines[pass].prepare(true));
            if scene.stages.iter().any(|stage| stage.videos().next().is_some()) {
                video::converters(gpu);
            }
            let mut images: HashMap<_, _> =
                isf.imported.into_iter().map(|(resource, image)| (resource, Arc::new(image))).collect();
            for (stage, declared) in scene.stages.iter().enumerate() {
                for ((param, text), font) in warm_up_plan[stage].texts.iter().zip(text::font(declared).iter().cycle()) {
                    images.insert(Resource::Image { stage, param: *param }, text::picture(gpu, font, text).into());
                }
                for (param, asset) in declared.assets.iter().enumerate() {
                    if let Some(Asset::Image(image)) = asset {
                        let is_input = param >= declared.effect.own_params().len();
                        images.insert(Resource::Image { stage, param }, self.upload(image, is_input));
                    }
                }
            }
            Compiled {
                library: self.library.clone(),
                id,
                warm_up_plan: warm_up_plan.clone(),
                program: program.into(),
                pipelines,
                images,
                faults,
            }
        })
    }

    fn upload(&self, picture: &Arc<::image::DynamicImage>, for_isf: bool) -> Arc<Texture> {
        let longest = IMAGE_SIDE.max(self.canvas.width).max(self.canvas.height);
        let mut uploaded = self.uploaded.lock();
        let known = uploaded.entry((Arc::as_ptr(picture).addr(), for_isf)).or_default();
        known.upgrade().unwrap_or_else(|| {
            let texture = Arc::new(if for_isf {
                image::upload_as_it_is(&self.gpu, picture)
            } else {
                image::upload(&self.gpu, picture, longest)
            });
            *known = Arc::downgrade(&texture);
            texture
        })
    }
}
