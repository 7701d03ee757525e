//! The passes that run a foreign shader: code that an importer supplies in place of WGSL.

use super::{
    node::Call,
    pass::{Binding, Pass, Shader},
    resource::{PassTarget, Resource},
};
use crate::{
    asset::Asset,
    effect::{ForeignImage, Work},
    import::glsl::{FIRST_IMAGE_SLOT, TRANSPARENT_SLOT},
    setlist::Scene,
};

/// What one of a stage's passes reads. `None` unless that pass runs a foreign shader.
pub fn call(scene: &Scene, stage: usize, pass: usize) -> Option<Call> {
    let (effect, assets) = (&scene.stages[stage].effect, &scene.stages[stage].assets);
    let foreign = effect.foreign.as_ref().filter(|_| matches!(effect.passes[pass].work, Work::Foreign { .. }))?;
    let is_filled = |wanted| {
        effect.passes[..pass].iter().any(|pass| matches!(pass.work, Work::Foreign { buffer, .. } if buffer == wanted))
    };
    let own = |buffer| Resource::Buffer { stage, buffer };
    let resource = |(image, kind): (usize, &ForeignImage)| match *kind {
        ForeignImage::Buffer { buffer, persistent } if persistent || is_filled(buffer) => own(buffer),
        ForeignImage::Buffer { .. } => Resource::Transparent,
        ForeignImage::Imported(_) => Resource::Imported { stage, image },
        ForeignImage::Input(param) => match assets[param] {
            Some(Asset::Picture) => foreign.picture.map_or(Resource::Transparent, own),
            Some(Asset::Source) => foreign.source.map_or(Resource::Transparent, own),
            Some(Asset::Layer(_)) => {
                let earlier =
                    assets[foreign.first_input..param].iter().filter(|asset| matches!(asset, Some(Asset::Layer(_))));
                own(foreign.layers[earlier.count()])
            }
            Some(_) => Resource::Image { stage, param },
            None => Resource::Transparent,
        },
    };
    Some(Call { stage, reads: foreign.images.iter().enumerate().map(resource).map(Some).collect() })
}

/// One of a stage's passes. `None` unless it runs a foreign shader.
pub fn pass(scene: &Scene, stage: usize, pass: usize) -> Option<Pass> {
    let effect = &scene.stages[stage].effect;
    let Work::Foreign { buffer, pass: index } = effect.passes[pass].work else { return None };
    let images = (FIRST_IMAGE_SLOT..).zip(call(scene, stage, pass)?.reads.into_iter().flatten());
    let bindings = images.chain([(TRANSPARENT_SLOT, Resource::Transparent)]);
    Some(Pass {
        label: effect.file.clone(),
        shader: Shader::Foreign { stage, index },
        bindings: bindings.map(|(slot, resource)| Binding { slot, resource }).collect(),
        target: PassTarget::Texture(Resource::Buffer { stage, buffer }),
        raster: None,
        warps: Default::default(),
    })
}

/// A stage's foreign passes, exactly as a `Program` will hold them. The renderer compiles these first, so that the
/// program can leave out a stage that fails.
pub fn foreign_passes(scene: &Scene, stage: usize) -> impl Iterator<Item = Pass> {
    (0..scene.stages[stage].effect.passes.len()).filter_map(move |index| pass(scene, stage, index))
}
