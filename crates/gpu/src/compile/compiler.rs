//! Compiles one scene: its render graph, its pipelines and its images.

use std::{
    collections::HashMap,
    sync::{Arc, Weak},
};

use anyhow::{Result, ensure};
use parking_lot::Mutex;
use wgpu::TextureFormat;

use super::{
    compiled::CompiledScene,
    foreign::{ForeignStage, compile_foreign_stages},
    pass_pipeline::{PassPipeline, target_format},
};
use crate::{
    Gpu, Pace, Texture,
    media::{image, typeset::Typeset, video},
    scene::uniforms,
    visualiser::player::mixing_pipeline,
};
use afterimage_core::{
    asset::Asset,
    graph::{Pass, Program, ProgramOptions, Resource, Shader},
    image_file::ImageFile,
    plan::StagePlan,
    setlist::{Scene, SceneId, SetlistLibrary},
    size::Size,
    stage_state::{constant_numbers, warm_up_plan},
};

/// An image keeps this many pixels a side even on a smaller canvas, for stages that enlarge it.
const IMAGE_SIDE: u32 = 4096;

const BANNED: &str = "the GPU is lost again and again while it runs, so it is off until the file is changed";

pub struct Compiler {
    pub gpu: Gpu,
    pub library: Arc<SetlistLibrary>,
    pub canvas: Size,
    pub format: TextureFormat,
    pub pace: Pace,
    /// By the address of the decoded image and whether a foreign shader reads it, so that scenes share textures.
    uploaded: Mutex<HashMap<(usize, bool), Weak<Texture>>>,
}

impl Compiler {
    pub fn new(gpu: &Gpu, library: Arc<SetlistLibrary>, canvas: Size, format: TextureFormat, pace: Pace) -> Self {
        Self { gpu: gpu.clone(), library, canvas, format, pace, uploaded: Mutex::default() }
    }

    /// Leaves out the users' stages whose digests are `banned` and, unless offline, foreign shaders that fail.
    pub fn compile(&self, id: SceneId, banned: &[u64]) -> Result<CompiledScene> {
        let (gpu, scene) = (&self.gpu, self.library.scene(id));
        let (mut foreign, mut broken, mut errors) = (Vec::new(), Vec::new(), Vec::new());
        for (index, stage) in compile_foreign_stages(gpu, scene, &self.library.setlist(id.setlist).files) {
            match stage {
                Ok(stage) => foreign.push(stage),
                Err(error) => {
                    broken.push(index);
                    errors.push(format!("{error:#}"));
                }
            }
        }
        ensure!(errors.is_empty() || self.pace != Pace::Offline, "{}", errors.join("\n"));
        for (index, stage) in scene.stages.iter().enumerate() {
            if stage.from_file && banned.contains(&stage.digest) {
                broken.push(index);
                errors.push(format!("{}: {BANNED}", stage.effect.file));
            }
        }
        let warm_up_plan = warm_up_plan(&self.library, id, self.canvas);
        let off: Vec<_> = (0..scene.stages.len()).filter(|stage| !warm_up_plan[*stage].is_active).collect();
        let constants = &constant_numbers(&self.library, id, self.canvas);
        let program =
            Program::new(scene, &ProgramOptions { broken: &broken, off: &off, constants, varyings: gpu.varyings });
        ensure!(uniforms::fits(gpu, &program), "its stages have too many parameters for {}; remove some", gpu.name());
        gpu.checked(|| {
            let pipelines = self.pipelines(scene, &program, &foreign);
            let usual_route = program.route(|stage| !off.contains(&stage));
            usual_route.alone.canvas_passes().for_each(|pass| pipelines[pass].prepare(true));
            if scene.stages.iter().any(|stage| stage.videos().next().is_some() || stage.clips().next().is_some()) {
                video::prepare_pipelines(gpu);
            }
            if scene.stages.iter().any(|stage| stage.presets().is_some()) {
                mixing_pipeline(gpu);
            }
            let mut images = self.images(scene);
            images.extend(foreign.into_iter().flat_map(|stage| stage.images).map(|(name, image)| (name, image.into())));
            let broken_stages = broken.iter().map(|stage| scene.stages[*stage].id.clone()).zip(errors).collect();
            let (library, texts) = (self.library.clone(), self.texts(scene, &warm_up_plan));
            CompiledScene {
                library,
                id,
                warm_up_plan,
                program: program.into(),
                pipelines,
                images,
                texts,
                broken_stages,
            }
        })
    }

    /// One for each pass. Passes that differ only in the textures that they bind share a pipeline.
    fn pipelines(&self, scene: &Scene, program: &Program, foreign: &[ForeignStage]) -> Vec<PassPipeline> {
        let key = |pass: &Pass| (pass.bindings.len(), target_format(&self.gpu, scene, pass.target));
        let mut pipelines = Vec::<PassPipeline>::new();
        for pass in &program.passes {
            let earlier = program.passes.iter().zip(&pipelines);
            let shared =
                earlier.filter(|(other, _)| key(other) == key(pass)).map(|(other, made)| (&other.shader, made));
            let foreign = foreign.iter().flat_map(|stage| &stage.pipelines).map(|(shader, made)| (shader, made));
            let known = foreign.chain(shared).find(|(shader, _)| **shader == pass.shader).map(|(_, made)| made.clone());
            pipelines.push(match (known, &pass.shader) {
                (Some(known), _) => known,
                (None, Shader::Wgsl { full, .. }) => PassPipeline::wgsl(&self.gpu, scene, pass, full, self.format),
                (None, Shader::Foreign { .. }) => unreachable!("the program leaves out foreign shaders that failed"),
            });
        }
        pipelines
    }

    /// The scene's texts as the file has them.
    fn texts(&self, scene: &Scene, plans: &[StagePlan]) -> HashMap<(usize, usize), Typeset> {
        let mut texts = HashMap::new();
        for (stage, font) in scene.stages.iter().enumerate().filter_map(|(index, stage)| Some((index, stage.font()?))) {
            for (param, text) in &plans[stage].texts {
                texts.insert((stage, *param), Typeset::new(&self.gpu, font, text.clone()));
            }
        }
        texts
    }

    /// The textures of the scene's image parameters.
    fn images(&self, scene: &Scene) -> HashMap<Resource, Arc<Texture>> {
        let mut images = HashMap::new();
        for (stage, declared) in scene.stages.iter().enumerate() {
            for (param, asset) in declared.assets.iter().enumerate() {
                if let Some(Asset::Image(image)) = asset {
                    let is_foreign = param >= declared.effect.own_params().len();
                    images.insert(Resource::Image { stage, param }, self.upload(image, is_foreign));
                } else if let Some(Asset::Lut(lut)) = asset {
                    images.insert(Resource::Image { stage, param }, image::upload_values(&self.gpu, &lut.0).into());
                }
            }
        }
        images
    }

    fn upload(&self, picture: &Arc<ImageFile>, is_foreign: bool) -> Arc<Texture> {
        let (gpu, max_side) = (&self.gpu, IMAGE_SIDE.max(self.canvas.width).max(self.canvas.height));
        let mut uploaded = self.uploaded.lock();
        let known = uploaded.entry((Arc::as_ptr(picture).addr(), is_foreign)).or_default();
        let texture = known.upgrade().unwrap_or_else(|| {
            Arc::new(match &**picture {
                _ if is_foreign => image::upload_encoded(gpu, &picture.pixels(self.canvas, gpu.max_texture_side())),
                ImageFile::Raster(pixels) => image::upload(gpu, pixels, max_side),
                ImageFile::Svg(svg) => image::upload_svg(gpu, svg, self.canvas),
            })
        });
        *known = Arc::downgrade(&texture);
        texture
    }
}
