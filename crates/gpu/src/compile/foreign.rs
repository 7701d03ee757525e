//! Compiles a scene's foreign shaders, and uploads the images that they name.

use std::{borrow::Cow, path::PathBuf};

use anyhow::{Context, Result, ensure};
use image::{DynamicImage, imageops};
use rayon::prelude::*;

use super::{pass_pipeline::PassPipeline, translator};
use crate::{Gpu, Texture, media::image::upload_encoded};
use afterimage_core::{
    asset,
    effect::{Foreign, ForeignImage},
    files::Files,
    graph::{Resource, Shader, foreign_passes},
    image_file::ImageFile,
    setlist::Scene,
    size::Size,
};

const MAX_FACE_SIDE: u32 = 1024;

/// One stage's foreign shader on the GPU.
pub struct ForeignStage {
    pub(super) pipelines: Vec<(Shader, PassPipeline)>,
    pub(super) images: Vec<(Resource, Texture)>,
}

/// Compiles each stage that has a foreign shader, in parallel. Returns its index, and the result or why it cannot run.
pub fn compile_foreign_stages(gpu: &Gpu, scene: &Scene, files: &Files) -> Vec<(usize, Result<ForeignStage>)> {
    let stages = scene.stages.par_iter().enumerate();
    stages
        .filter_map(|(index, stage)| Some((index, compile(gpu, scene, index, stage.effect.foreign.as_ref()?, files))))
        .collect()
}

fn compile(gpu: &Gpu, scene: &Scene, stage: usize, foreign: &Foreign, files: &Files) -> Result<ForeignStage> {
    let effect = &scene.stages[stage].effect;
    effect.check()?;
    let (file, count) = (&effect.file, foreign.images.len());
    let limit = gpu.device.limits().max_sampled_textures_per_shader_stage as usize - 1;
    ensure!(count <= limit, "{file}:1: it reads {count} images, and {} binds {limit}", gpu.name());
    let modules = translator::compile(&foreign.program)?;
    let mut images = Vec::new();
    for (image, kind) in foreign.images.iter().enumerate() {
        if let ForeignImage::Imported(paths) = kind {
            let decoded = decode(paths, files.clone()).with_context(|| format!("{file}:1: in `IMPORTED`"))?;
            images.push((Resource::Imported { stage, image }, decoded));
        }
    }
    let upload = || {
        let shaders = modules.map(|module| shader_module(gpu, file, module));
        let pipelines = foreign_passes(scene, stage)
            .map(|pass| (pass.shader.clone(), PassPipeline::foreign(gpu, scene, &pass, &shaders)));
        let images = images.iter().map(|(resource, image)| (*resource, upload_encoded(gpu, image)));
        ForeignStage { pipelines: pipelines.collect(), images: images.collect() }
    };
    gpu.checked(upload).with_context(|| format!("{file}:1"))
}

/// Lavapipe compiles a shader again in every draw if a branch depends on uniforms alone, but not if it depends on storage.
pub fn shader_module(gpu: &Gpu, label: &str, mut module: naga::Module) -> wgpu::ShaderModule {
    for (_, global) in module.global_variables.iter_mut() {
        if global.space == naga::AddressSpace::Uniform && gpu.is_software {
            global.space = naga::AddressSpace::Storage { access: naga::StorageAccess::LOAD };
        }
    }
    let source = wgpu::ShaderSource::Naga(Cow::Owned(module));
    gpu.create().create_shader_module(wgpu::ShaderModuleDescriptor { label: Some(label), source })
}

/// One image, or a cube's faces side by side.
fn decode(paths: &[PathBuf], mut files: Files) -> Result<DynamicImage> {
    let mut decode = |path| {
        anyhow::Ok(match asset::decode(path, &asset::read_image(path, &mut files)?)? {
            ImageFile::Raster(pixels) => pixels,
            ImageFile::Svg(svg) => svg.rasterise(svg.raster_size(Size::FULL_HD, MAX_FACE_SIDE)),
        })
    };
    let first = decode(&paths[0])?;
    if paths.len() == 1 {
        return Ok(first);
    }
    let side = first.height().min(MAX_FACE_SIDE);
    let mut faces = DynamicImage::new_rgba8(6 * side, side);
    for (path, face) in paths.iter().zip(0..) {
        let sized = decode(path)?.resize_exact(side, side, imageops::FilterType::Triangle);
        imageops::replace(&mut faces, &sized, i64::from(face * side), 0);
    }
    Ok(faces)
}
