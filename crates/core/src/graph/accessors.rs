//! Accessors: the names through which an effect's code reads textures and arrays, and the WGSL behind those names.

use std::collections::HashSet;

use super::{
    node::Call,
    resource::{ExtraImage, Resource, Tap, Tick},
};
use crate::{
    asset::Asset,
    effect::{Buffer, Storage, layer_input},
    param::ParamKind,
    setlist::{ChainOwner, Scene, Stage},
};

/// The textures that a stage's `picture` and `source` stand for.
#[derive(Clone, Copy)]
pub struct Inputs {
    pub picture: Resource,
    pub source: Resource,
}

impl Inputs {
    pub const EMPTY: Self = Self { picture: Resource::Transparent, source: Resource::Transparent };
    /// What the master chain is given in a fade. It also stands in wherever any two distinct textures will do.
    pub const SUMS: Self = Self { picture: Resource::Mix, source: Resource::MixedSource };
}

pub struct Accessor<'a> {
    name: String,
    resource: Resource,
    /// `None` for an image, which is always a filterable 2D texture.
    storage: Option<&'a Storage>,
}

/// A layer's finished picture: as of this tick for a reader that comes after it, and otherwise as of the last. `build`
/// replaces it with the texture that holds that picture.
pub fn layer_picture(layer: usize, reader: ChainOwner) -> Resource {
    let comes_after = !matches!(reader, ChainOwner::Layer(own) if own <= layer);
    Resource::History { layer, tap: Tap::Post, tick: if comes_after { Tick::Current } else { Tick::Previous } }
}

/// Every accessor that the stage's code may use, in the order of `Call::reads`.
pub fn accessors(scene: &Scene, stage: usize, inputs: Inputs) -> Vec<Accessor<'_>> {
    let Stage { effect, assets, owner, .. } = &scene.stages[stage];
    let image = |name: &str, resource| Accessor { name: name.into(), resource, storage: None };
    let mut all = vec![image("picture", inputs.picture), image("source", inputs.source)];
    for (index, (param, asset)) in effect.own_params().iter().zip(assets).enumerate() {
        let resource = match (&param.kind, asset) {
            (_, Some(Asset::Layer(layer))) => layer_picture(*layer, *owner),
            (ParamKind::Image | ParamKind::Layer | ParamKind::Lut, None) => Resource::Transparent,
            (ParamKind::Image, Some(Asset::Source)) => inputs.source,
            (ParamKind::Image, Some(Asset::Picture)) => inputs.picture,
            (kind, _) if kind.is_texture() => Resource::Image { stage, param: index },
            _ => continue,
        };
        all.push(image(&param.name, resource));
    }
    let foreign_layers = assets[effect.own_params().len()..].iter().flatten().filter_map(Asset::layer);
    all.extend(
        foreign_layers.enumerate().map(|(input, layer)| image(&layer_input(input), layer_picture(layer, *owner))),
    );
    let extra = |name, extra| image(name, Resource::Extra { stage, image: extra });
    all.extend(effect.roles.fade.map(|_| extra("outgoing", ExtraImage::Outgoing)));
    if effect.roles.lettering.is_some() {
        all.extend([extra("masks", ExtraImage::Masks), extra("outgoing_masks", ExtraImage::OutgoingMasks)]);
    }
    for (buffer, Buffer { name, storage }) in effect.buffers.iter().enumerate() {
        all.push(Accessor { name: name.clone(), resource: Resource::Buffer { stage, buffer }, storage: Some(storage) });
    }
    all
}

/// The call of the stage's `draw`, `warp`, `color` or `inject` function, with its mask.
pub fn fused_call(scene: &Scene, stage: usize, inputs: Inputs) -> Call {
    let effect = &scene.stages[stage].effect;
    let mut used = effect.code.names_used_by(effect.kind.function());
    used.extend(is_masked(&scene.stages[stage]).then_some("mask"));
    call(scene, stage, &used, inputs)
}

/// The call of the function of each pass that the stage declares.
pub fn pass_calls(scene: &Scene, stage: usize, inputs: Inputs) -> impl Iterator<Item = Call> {
    let effect = &scene.stages[stage].effect;
    effect.passes.iter().map(move |pass| {
        call(scene, stage, &pass.functions().flat_map(|function| effect.code.names_used_by(function)).collect(), inputs)
    })
}

/// A call that binds nothing, for a pass that needs only the stage's `params`.
pub fn unused_call(scene: &Scene, stage: usize) -> Call {
    call(scene, stage, &HashSet::new(), Inputs::EMPTY)
}

fn call(scene: &Scene, stage: usize, used: &HashSet<&str>, inputs: Inputs) -> Call {
    let read = |accessor: &Accessor| used.iter().any(|name| accessor.provides(name)).then_some(accessor.resource);
    Call { stage, reads: accessors(scene, stage, inputs).iter().map(read).collect() }
}

pub fn is_masked(stage: &Stage) -> bool {
    stage.assets[stage.effect.roles.mask].is_some()
}

/// Whether any function of the stage samples `input`, which is the `picture` or the `source` of `Inputs::SUMS`.
pub fn samples(scene: &Scene, stage: usize, input: Resource) -> bool {
    let mut calls = pass_calls(scene, stage, Inputs::SUMS).chain([fused_call(scene, stage, Inputs::SUMS)]);
    calls.any(|call| call.reads.contains(&Some(input)))
}

impl Accessor<'_> {
    /// Whether `name` is the accessor's own, or one such as `<name>_texel`.
    pub fn provides(&self, name: &str) -> bool {
        Buffer::provides(&self.name, name)
    }

    /// Declares the accessor's binding and functions, with `prefix` before each name. `computed` is an expression of `uv` that
    /// takes the place of sampling the texture.
    pub fn wgsl(&self, prefix: &str, slot: u32, computed: Option<&str>) -> String {
        let name = format!("{prefix}{}", self.name);
        let binding = format!("@group(0) @binding({slot})");
        let (filters, layered, wraps) = match self.storage {
            Some(Storage::Array { element, .. }) => {
                return format!("{binding} var<storage, read_write> {name}: array<{element}>;\n");
            }
            Some(Storage::Texture { format, layers, wraps, .. }) => (format.is_filterable(), layers.is_some(), *wraps),
            None => (true, false, false),
        };
        let (kind, layer_in, layer) = if layered { ("2d_array", ", layer: i32", ", layer") } else { ("2d", "", "") };
        let (inside, sampler) = if wraps { ("wrap_texel", "wrapping") } else { ("clamp_texel", "clamping") };
        let element = if filters { "f32" } else { "u32" };
        let sample = if let Some(computed) = computed {
            format!("return {computed};")
        } else if filters {
            format!("return textureSampleLevel({name}_texture, {sampler}, uv{layer}, level);")
        } else {
            format!(
                "let p = uv * {name}_size() - 0.5; let t = vec2i(floor(p)); let f = fract(p); \
                 return mix(mix({name}_texel(t), {name}_texel(t + vec2i(1, 0)), f.x), \
                 mix({name}_texel(t + vec2i(0, 1)), {name}_texel(t + 1), f.x), f.y);"
            )
        };
        format!(
            "{binding} var {name}_texture: texture_{kind}<{element}>;
fn {name}_size() -> vec2f {{ return vec2f(textureDimensions({name}_texture)); }}
fn {name}_texel(texel: vec2i{layer_in}) -> vec4f {{ return bitcast<vec4f>(textureLoad({name}_texture, {inside}(texel, {name}_size()){layer}, 0)); }}
fn {name}_uv(uv: vec2f{layer_in}, level: f32) -> vec4f {{ {sample} }}
fn {name}(at: vec2f{layer_in}) -> vec4f {{ return {name}_uv(to_uv(at){layer}, 0.0); }}
"
        )
    }
}
