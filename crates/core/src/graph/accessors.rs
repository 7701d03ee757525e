//! Accessors: the names through which an effect's code reads textures and arrays, and the WGSL behind those names.

use std::collections::HashSet;

use super::{node::Call, resource::Resource};
use crate::{
    asset::Asset,
    effect::{Buffer, Storage},
    param::ParamKind,
    setlist::{Scene, Stage},
};

/// The textures that a stage's `picture` and `source` stand for.
#[derive(Clone, Copy)]
pub struct Inputs {
    pub picture: Resource,
    pub source: Resource,
}

impl Inputs {
    pub const EMPTY: Self = Self { picture: Resource::Transparent, source: Resource::Transparent };
}

pub struct Accessor<'a> {
    name: &'a str,
    origin: Origin,
    /// `None` for an image, which is always a filterable 2D texture.
    storage: Option<&'a Storage>,
}

/// What an accessor reads, wherever its stage stands in the graph.
#[derive(Clone, Copy, PartialEq)]
enum Origin {
    Picture,
    Source,
    Nothing,
    Param(usize),
    Buffer(usize),
}

/// Every accessor that the stage's code may use, in the order of `Call::reads`.
pub fn accessors(stage: &Stage) -> Vec<Accessor<'_>> {
    let image = |name, origin| Accessor { name, origin, storage: None };
    let mut all = vec![image("picture", Origin::Picture), image("source", Origin::Source)];
    for (index, (param, asset)) in stage.effect.own_params().iter().zip(&stage.assets).enumerate() {
        let origin = match (&param.kind, asset) {
            (ParamKind::Image, None) => Origin::Nothing,
            (ParamKind::Image, Some(Asset::Source)) => Origin::Source,
            (ParamKind::Image, Some(Asset::Picture)) => Origin::Picture,
            (kind, _) if kind.is_texture() => Origin::Param(index),
            _ => continue,
        };
        all.push(image(&param.name, origin));
    }
    for (index, buffer) in stage.effect.buffers.iter().enumerate() {
        all.push(Accessor { name: &buffer.name, origin: Origin::Buffer(index), storage: Some(&buffer.storage) });
    }
    all
}

/// The call of the stage's `draw`, `warp`, `color` or `inject` function, with its mask.
pub fn fused_call(scene: &Scene, stage: usize, inputs: Inputs) -> Call {
    call(scene, stage, &fused_names(&scene.stages[stage]), inputs)
}

/// The call of the function of one of the passes that the stage declares.
pub fn pass_call(scene: &Scene, stage: usize, pass: usize, inputs: Inputs) -> Call {
    let effect = &scene.stages[stage].effect;
    call(scene, stage, &effect.code.names_used_by(&effect.passes[pass].function), inputs)
}

fn call(scene: &Scene, stage: usize, used: &HashSet<&str>, inputs: Inputs) -> Call {
    let read = |accessor: &Accessor| {
        accessor.is_among(used).then_some(match accessor.origin {
            Origin::Picture => inputs.picture,
            Origin::Source => inputs.source,
            Origin::Nothing => Resource::Transparent,
            Origin::Param(param) => Resource::Image { stage, param },
            Origin::Buffer(buffer) => Resource::Buffer { stage, buffer },
        })
    };
    Call { stage, reads: accessors(&scene.stages[stage]).iter().map(read).collect() }
}

pub fn is_masked(stage: &Stage) -> bool {
    stage.assets[stage.effect.roles.mask].is_some()
}

fn fused_names(stage: &Stage) -> HashSet<&str> {
    let mut used = stage.effect.code.names_used_by(stage.effect.kind.function());
    used.extend(is_masked(stage).then_some("mask"));
    used
}

/// Whether any function of the stage samples the picture that it is given.
pub fn reads_picture(stage: &Stage) -> bool {
    reads(stage, Origin::Picture)
}

pub fn reads_source(stage: &Stage) -> bool {
    reads(stage, Origin::Source)
}

fn reads(stage: &Stage, origin: Origin) -> bool {
    let mut used = fused_names(stage);
    used.extend(stage.effect.passes.iter().flat_map(|pass| stage.effect.code.names_used_by(&pass.function)));
    accessors(stage).iter().any(|accessor| accessor.origin == origin && accessor.is_among(&used))
}

impl Accessor<'_> {
    /// Whether `name` is the accessor's own, or one such as `<name>_texel`.
    pub fn provides(&self, name: &str) -> bool {
        Buffer::provides(self.name, name)
    }

    fn is_among(&self, names: &HashSet<&str>) -> bool {
        names.iter().any(|name| self.provides(name))
    }

    /// Declares the accessor's binding and functions, with `prefix` before each name.
    pub fn wgsl(&self, prefix: &str, slot: u32) -> String {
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
        let sample = if filters {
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
