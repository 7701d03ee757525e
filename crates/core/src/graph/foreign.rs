//! The passes that run an ISF file's own code.

use super::{Binding, Pass, Resource, Target};
use crate::{
    asset::Asset,
    effect::Work,
    import::isf::{
        ENCODED_PICTURE, ENCODED_SOURCE, Image,
        glsl::{FIRST_IMAGE_SLOT, NOTHING_SLOT},
    },
    setlist::Scene,
};

/// Which stage's shader a pass runs, and its `PASSINDEX`.
#[derive(Clone, Copy, PartialEq)]
pub struct IsfPass {
    pub stage: usize,
    pub index: usize,
}

/// Nothing unless the stage's pass `own` is one of them.
pub fn isf_pass(scene: &Scene, stage: usize, own: usize) -> Option<Pass> {
    let (effect, assets) = (&scene.stages[stage].effect, &scene.stages[stage].assets);
    let Work::Isf { buffer, pass: index } = effect.passes[own].work else { return None };
    let is_filled = |wanted| {
        effect.passes[..own].iter().any(|pass| matches!(pass.work, Work::Isf { buffer, .. } if buffer == wanted))
    };
    let named = |name| effect.buffer(name).map_or(Resource::Transparent, |buffer| Resource::Buffer { stage, buffer });
    let resource = |(image, kind): (usize, &Image)| match *kind {
        Image::Buffer { buffer, lasts } if lasts || is_filled(buffer) => Resource::Buffer { stage, buffer },
        Image::Buffer { .. } => Resource::Transparent,
        Image::Imported(_) => Resource::Imported { stage, image },
        Image::Input { param } => match assets[param] {
            Some(Asset::Picture) => named(ENCODED_PICTURE),
            Some(Asset::Source) => named(ENCODED_SOURCE),
            Some(_) => Resource::Image { stage, param },
            None => Resource::Transparent,
        },
    };
    let images = (FIRST_IMAGE_SLOT..).zip(effect.isf.as_ref()?.images.iter().enumerate().map(resource));
    Some(Pass {
        label: effect.file.clone(),
        isf: Some(IsfPass { stage, index }),
        bindings: images
            .chain([(NOTHING_SLOT, Resource::Transparent)])
            .map(|(slot, resource)| Binding { slot, resource })
            .collect(),
        target: Target::Texture(Resource::Buffer { stage, buffer }),
        wgsl: String::new(),
        warps: Default::default(),
        code_lines: Vec::new(),
        numbers: Vec::new(),

        lean: None,
    })
}
