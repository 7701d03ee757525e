//! The names through which an effect's code reaches textures and arrays, and the WGSL behind them.

use std::collections::HashSet;

use super::Resource;
use crate::{
    asset::Asset,
    effect::{Buffer, Effect, Storage},
    param::{Kind, PALETTE_STOPS},
    setlist::Stage,
};

/// The textures that a stage's `picture` and `source` stand for.
#[derive(Clone, Copy)]
pub struct Inputs {
    pub picture: Resource,
    pub source: Resource,
}

pub struct Accessor<'a> {
    pub name: &'a str,
    pub resource: Resource,
    storage: Option<&'a Storage>,
}

/// All that the stage at `index` could reach.
pub fn accessors(stage: &Stage, index: usize, inputs: Inputs) -> Vec<Accessor<'_>> {
    let image = |name, resource| Accessor { name, resource, storage: None };
    let mut all = vec![image("picture", inputs.picture), image("source", inputs.source)];
    for (param, (declared, asset)) in stage.effect.own_params().iter().zip(&stage.assets).enumerate() {
        let resource = match (&declared.kind, asset) {
            (Kind::Image, None) => Resource::Transparent,
            (Kind::Image, Some(Asset::Source)) => inputs.source,
            (Kind::Image, Some(Asset::Picture)) => inputs.picture,
            (kind, _) if kind.is_picture() => Resource::Image { stage: index, param },
            _ => continue,
        };
        all.push(image(&declared.name, resource));
    }
    for (buffer, declared) in stage.effect.buffers.iter().enumerate() {
        let resource = Resource::Buffer { stage: index, buffer };
        all.push(Accessor { name: &declared.name, resource, storage: Some(&declared.storage) });
    }
    all
}

pub fn is_masked(stage: &Stage) -> bool {
    stage.effect.param("mask").is_some_and(|mask| stage.assets[mask].is_some())
}

/// What the part of a stage that acts on the picture uses.
pub fn fused_reach(stage: &Stage) -> HashSet<&str> {
    let mut reach = stage.effect.code.reach(stage.effect.role.function());
    reach.extend(is_masked(stage).then_some("mask"));
    reach
}

pub fn fused_bindings(stage: &Stage) -> usize {
    let (reach, nothing) = (fused_reach(stage), Resource::Transparent);
    let accessors = accessors(stage, 0, Inputs { picture: nothing, source: nothing });
    accessors.iter().filter(|accessor| accessor.is_in(&reach)).count()
}

pub fn reads_picture(stage: &Stage) -> bool {
    reads(stage, Inputs { picture: Resource::History(0), source: Resource::Transparent })
}

pub fn reads_source(stage: &Stage) -> bool {
    reads(stage, Inputs { picture: Resource::Transparent, source: Resource::History(0) })
}

/// Whether any part of the stage reads the input that is marked as the history.
fn reads(stage: &Stage, marked: Inputs) -> bool {
    let Effect { code, passes, .. } = &*stage.effect;
    let mut reach = fused_reach(stage);
    reach.extend(passes.iter().flat_map(|pass| code.reach(&pass.function)));
    accessors(stage, 0, marked)
        .iter()
        .any(|accessor| accessor.resource == Resource::History(0) && accessor.is_in(&reach))
}

/// The function `name`, which gives the colour at a place from 0 to 1 of the palette at `path`.
pub fn palette(name: &str, path: &str) -> String {
    format!(
        "fn {name}(place: f32) -> vec4f {{
    let along = saturate(place) * {path}_spans;
    let stop = min(i32(along), {});
    let root = mix({path}[stop], {path}[stop + 1], along - f32(stop));
    return root * root;
}}\n",
        PALETTE_STOPS - 2
    )
}

impl Accessor<'_> {
    pub fn provides(&self, name: &str) -> bool {
        Buffer::provides(self.name, name)
    }

    pub fn is_in(&self, reach: &HashSet<&str>) -> bool {
        reach.iter().any(|name| self.provides(name))
    }

    /// Declares the accessor's binding and functions, with `prefix` before each name.
    pub fn wgsl(&self, prefix: &str, slot: u32) -> String {
        let name = format!("{prefix}{}", self.name);
        let binding = format!("@group(0) @binding({slot})");
        let (filters, layered, wraps) = match self.storage {
            Some(Storage::Array { element, .. }) => {
                return format!("{binding} var<storage, read_write> {name}: array<{element}>;\n");
            }
            Some(Storage::Texture { format, layers, wraps, .. }) => (format.filters(), layers.is_some(), *wraps),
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
