//! A scene's ISF stages on the GPU: their pipelines and imported images.

use std::{borrow::Cow, collections::HashMap, path::PathBuf};

use anyhow::{Context, Result, ensure};
use image::{DynamicImage, imageops};
use rayon::prelude::*;

use super::translator;
use crate::{Gpu, Texture, compile::pass_pipeline::PassPipeline, media::image::upload_encoded};
use afterimage_core::{
    asset,
    files::Files,
    graph::{Resource, Shader, foreign_passes},
    import::isf::{Image, Isf},
    setlist::Scene,
};

const LARGEST_FACE: u32 = 1024;

#[derive(Default)]
pub struct IsfStages {
    /// By stage and `PASSINDEX`.
    pub pipelines: HashMap<(usize, usize), PassPipeline>,
    pub imported: HashMap<Resource, Texture>,
    /// The stages that cannot run, and why each cannot.
    pub broken: Vec<usize>,
    pub faults: Vec<String>,
}

impl IsfStages {
    pub fn load(gpu: &Gpu, scene: &Scene, files: &Files) -> Self {
        let stages = scene.stages.par_iter().enumerate();
        let stages = stages.filter_map(|(index, stage)| {
            Some((index, Self::one(gpu, scene, index, stage.effect.isf.as_ref()?, files)))
        });
        let mut all = Self::default();
        for (index, stage) in stages.collect::<Vec<_>>() {
            match stage {
                Ok(stage) => {
                    all.pipelines.extend(stage.pipelines);
                    all.imported.extend(stage.imported);
                }
                Err(error) => {
                    all.broken.push(index);
                    all.faults.push(format!("{error:#}"));
                }
            }
        }
        all
    }

    fn one(gpu: &Gpu, scene: &Scene, stage: usize, isf: &Isf, files: &Files) -> Result<Self> {
        let effect = &scene.stages[stage].effect;
        effect.check()?;
        let (file, most) = (&effect.file, gpu.device.limits().max_sampled_textures_per_shader_stage as usize - 1);
        ensure!(
            isf.images.len() <= most,
            "{file}:1: it reads {} images, and {} binds {most}",
            isf.images.len(),
            gpu.name()
        );
        let modules = translator::compile(&isf.job)?;
        let mut pictures = Vec::new();
        for (image, kind) in isf.images.iter().enumerate() {
            if let Image::Imported(paths) = kind {
                pictures.push((
                    Resource::Imported { stage, image },
                    import(paths, files.clone()).with_context(|| format!("{file}:1: in `IMPORTED`"))?,
                ));
            }
        }
        let make = || {
            let shaders = modules.map(|module| shader(gpu, file, module));
            let pipelines = foreign_passes(scene, stage).filter_map(|pass| {
                let Shader::Foreign { index, .. } = pass.shader else { return None };
                Some(((stage, index), PassPipeline::foreign(gpu, scene, &pass, index, &shaders)))
            });
            let imported = pictures.iter().map(|(resource, picture)| (*resource, upload_encoded(gpu, picture)));
            Self { pipelines: pipelines.collect(), imported: imported.collect(), ..Self::default() }
        };
        gpu.checked(make).with_context(|| format!("{file}:1"))
    }
}

/// Lavapipe compiles a shader again in every draw if a branch depends on uniforms alone, but not if it depends on storage.
fn shader(gpu: &Gpu, label: &str, mut module: naga::Module) -> wgpu::ShaderModule {
    for (_, global) in module.global_variables.iter_mut() {
        if global.space == naga::AddressSpace::Uniform && gpu.software {
            global.space = naga::AddressSpace::Storage { access: naga::StorageAccess::LOAD };
        }
    }
    let source = wgpu::ShaderSource::Naga(Cow::Owned(module));
    gpu.create().create_shader_module(wgpu::ShaderModuleDescriptor { label: Some(label), source })
}

/// One image, or a cube's faces side by side.
fn import(paths: &[PathBuf], mut files: Files) -> Result<DynamicImage> {
    let mut decode = |path| asset::decode(path, &asset::read_image(path, &mut files)?);
    let first = decode(&paths[0])?;
    if paths.len() == 1 {
        return Ok(first);
    }
    let side = first.height().min(LARGEST_FACE);
    let mut faces = DynamicImage::new_rgba8(6 * side, side);
    for (path, face) in paths.iter().zip(0..) {
        let sized = decode(path)?.resize_exact(side, side, imageops::FilterType::Triangle);
        imageops::replace(&mut faces, &sized, i64::from(face * side), 0);
    }
    Ok(faces)
}
