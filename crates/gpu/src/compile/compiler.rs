//! Takes one scene to its pipelines and images.

use std::{
    collections::HashMap,
    sync::{Arc, Weak},
};

use anyhow::{Result, ensure};
use parking_lot::Mutex;

use super::{
    compiled::CompiledScene,
    pass_pipeline::{PassPipeline, target_format},
};
use crate::{
    Gpu, IsfStages, Pace, Texture,
    media::{image, typeset, video},
    scene::uniforms,
};
use afterimage_core::{
    asset::Asset,
    graph::{Constant, Pass, Program, ProgramOptions, Resource, Shader},
    setlist::{SceneId, SetlistLibrary},
    size::Size,
    stage_state::{constant_numbers, warm_up_plan},
};

/// An image keeps this many pixels a side even on a smaller canvas, for stages that enlarge it.
const IMAGE_SIDE: u32 = 4096;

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
    pub fn compile(&self, id: SceneId, banned: &[u64]) -> Result<CompiledScene> {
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
        let off: Vec<_> = (0..scene.stages.len()).filter(|stage| !warm_up_plan[*stage].is_active).collect();
        let constants = constant_numbers(&self.library, id, self.canvas).into_iter();
        let constants: Vec<_> = constants.map(|(stage, float, value)| Constant { stage, float, value }).collect();
        let options = ProgramOptions { broken: &isf.broken, off: &off, constants: &constants, varyings: gpu.varyings };
        let program = Program::new(scene, &options);
        ensure!(uniforms::fits(gpu, &program), "its stages have too many parameters for {}; remove some", gpu.name());
        gpu.checked(|| {
            let mut pipelines = Vec::<PassPipeline>::new();
            for pass in &program.passes {
                // Routes may differ only in which textures a pass is given.
                let is_twin = |other: &Pass| {
                    (&other.shader, other.bindings.len()) == (&pass.shader, pass.bindings.len())
                        && target_format(gpu, scene, other.target) == target_format(gpu, scene, pass.target)
                };
                pipelines.push(match (&pass.shader, program.passes[..pipelines.len()].iter().position(is_twin)) {
                    (&Shader::Foreign { stage, index }, _) => isf.pipelines[&(stage, index)].clone(),
                    (_, Some(twin)) => pipelines[twin].clone(),
                    (Shader::Wgsl { full, .. }, None) => PassPipeline::wgsl(gpu, scene, pass, full, self.format),
                });
            }
            program
                .route(|stage| !off.contains(&stage))
                .alone
                .canvas_passes()
                .for_each(|pass| pipelines[pass].prepare(true));
            if scene.stages.iter().any(|stage| stage.videos().next().is_some()) {
                video::converters(gpu);
            }
            let mut images: HashMap<_, _> =
                isf.imported.into_iter().map(|(resource, image)| (resource, Arc::new(image))).collect();
            for (stage, declared) in scene.stages.iter().enumerate() {
                for ((param, text), font) in
                    warm_up_plan[stage].texts.iter().zip(typeset::font(declared).iter().cycle())
                {
                    images.insert(Resource::Image { stage, param: *param }, typeset::picture(gpu, font, text).into());
                }
                for (param, asset) in declared.assets.iter().enumerate() {
                    if let Some(Asset::Image(image)) = asset {
                        let is_input = param >= declared.effect.own_params().len();
                        images.insert(Resource::Image { stage, param }, self.upload(image, is_input));
                    }
                }
            }
            CompiledScene {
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
                image::upload_encoded(&self.gpu, picture)
            } else {
                image::upload(&self.gpu, picture, longest)
            });
            *known = Arc::downgrade(&texture);
            texture
        })
    }
}
