//! Writes the WGSL of one pass.

use std::collections::HashSet;

use super::{
    Binding, Pass, Resource, Target,
    accessors::{self, Inputs},
    build::Segment,
    uniforms::Number,
};
use crate::{
    effect::{self, Chain, Format, Holds, PRELUDE, Role, Storage, Work},
    setlist::{Sampling, Scene},
};

/// The prelude declares the slots before this one.
const FIRST_SLOT: u32 = 7;
/// The first statement of every fragment shader.
pub const TEXEL: &str = "let texel = vec2i(corner.position.xy);";
/// A pass holds up to two segments, and each reads its texture through a sampler of its own.
const CHAIN_SAMPLERS: [&str; 2] = ["first_sampler", "second_sampler"];

pub struct Module<'a> {
    scene: &'a Scene,
    inputs: &'a [Inputs],
    offsets: &'a [usize],
    glue: String,
    /// The stages in use, each with its code.
    codes: Vec<(usize, String)>,
    bindings: Vec<Binding>,
    numbers: Vec<Number>,
    next_slot: u32,
    warps: [Vec<usize>; 2],
}

/// What stands before each name of a stage, to keep it apart from other stages'.
pub fn prefix(scene: &Scene, stage: usize) -> String {
    format!("s{stage}_{}_", scene.stages[stage].effect.name.replace('-', "_").trim_matches('_'))
}

impl<'a> Module<'a> {
    pub fn new(scene: &'a Scene, inputs: &'a [Inputs], offsets: &'a [usize]) -> Self {
        let (glue, codes, bindings, warps) = Default::default();
        Self {
            scene,
            inputs,
            offsets,
            glue,
            codes,
            bindings,
            numbers: Number::of_canvas(),

            next_slot: FIRST_SLOT,
            warps,
        }
    }

    /// A pass that draws a segment into a texture.
    pub fn stored(mut self, segment: &Segment, target: Target) -> Pass {
        self.segment("chain", segment, 0);
        self.canvas_entry("return scrub(chain(at, texel));");
        self.finish(target)
    }

    /// A pass that adds a scene's share of a segment to the `sum` of a fade.
    pub fn share(mut self, segment: &Segment, sum: Resource) -> Pass {
        self.segment("chain", segment, 0);
        self.canvas_entry("return share_of(scrub(chain(at, texel)), canvas.share);");
        self.finish(Target::Sum(sum))
    }

    /// The pass that ends the loop, ends the source chain and lays one into the other.
    pub fn history(mut self, looped: &Segment, source: &Segment, inject: usize, layer: usize) -> Pass {
        self.segment("loop_chain", looped, 0);
        self.segment("source_chain", source, 1);
        let (prefix, portion) =
            (self.include(inject, &accessors::fused_reach(&self.scene.stages[inject])), self.portion(inject, "at"));
        // Our own effects are finite, and so is what has been stored.
        let scrub = if source.stages.iter().any(|stage| self.scene.stages[*stage].from_file) { "scrub" } else { "" };
        self.canvas_entry(&format!(
            "let history = loop_chain(at, texel);
    return settle(lay(history, {prefix}inject(history, {scrub}(source_chain(at, texel))), {portion}), texel);"
        ));
        self.finish(Target::Texture(Resource::History(layer)))
    }

    /// The pass that ends `post` and encodes the picture for the screen.
    pub fn output(mut self, post: &Segment) -> Pass {
        self.segment("post_chain", post, 0);
        // Its pixel goes by the place in the target, so that a small target gets a sample of the canvas's.
        let at = "let pixel = floor(corner.uv * canvas.size) + 0.5;\n    let at = (pixel - 0.5 * canvas.size) * vec2f(canvas.pixel, -canvas.pixel);";
        self.fragment(
            "vec4f",
            &format!("{at}\n    return for_screen(post_chain(at, vec2i(pixel)).rgb, pixel, canvas.brightness);"),
        );
        self.finish(Target::Output)
    }

    /// One of a stage's own passes.
    pub fn own(mut self, stage: usize, pass: &effect::Pass) -> Pass {
        let effect = &self.scene.stages[stage].effect;
        let function = self.include(stage, &effect.code.reach(&pass.function)) + &pass.function;
        let Work::Fill { buffer, .. } = pass.work else {
            self.glue += &format!(
                "@compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) {{ {function}(id.x); }}\n"
            );
            return self.finish(Target::Threads);
        };
        let resource = Resource::Buffer { stage, buffer };
        let feeds_back = self.bindings.iter().any(|binding| binding.resource == resource);
        let (result, stored) = match effect.buffers[buffer].storage {
            Storage::Texture { format: Format::Rgba16Float, .. } if feeds_back => ("vec4f", "settle(value, texel)"),
            Storage::Texture { format, .. } if format.filters() => ("vec4f", "scrub(value)"),
            _ => ("vec4u", "bitcast<vec4u>(finite(value))"),
        };
        self.fragment(
            result,
            &format!("let value: vec4f = {function}(from_uv(corner.uv), texel);\n    return {stored};"),
        );
        self.finish(Target::Texture(resource))
    }

    fn canvas_entry(&mut self, body: &str) {
        let at = "let at = (corner.position.xy - 0.5 * canvas.size) * vec2f(canvas.pixel, -canvas.pixel);";
        self.fragment("vec4f", &format!("{at}\n    {body}"));
    }

    fn fragment(&mut self, result: &str, body: &str) {
        self.glue +=
            &format!("@fragment fn main(corner: Corner) -> @location(0) {result} {{\n    {TEXEL}\n    {body}\n}}\n");
    }

    fn slot(&mut self, bound: Option<Resource>) -> u32 {
        let slot = self.next_slot;
        self.next_slot += 1;
        self.bindings.extend(bound.map(|resource| Binding { slot, resource }));
        slot
    }

    /// Brings in a stage's code, binds what is in `reach`, and gives the prefix of its names.
    fn include(&mut self, index: usize, reach: &HashSet<&str>) -> String {
        let (stage, prefix) = (&self.scene.stages[index], prefix(self.scene, index));
        let effect = &stage.effect;
        let accessors = accessors::accessors(stage, index, self.inputs[index]);
        for accessor in &accessors {
            let slot = self.slot(accessor.is_in(reach).then_some(accessor.resource));
            self.glue += &accessor.wgsl(&prefix, slot);
        }
        let members: String =
            effect.fields.iter().map(|field| format!("{}: {}, ", field.name, field.holds.wgsl_type())).collect();
        self.glue += &format!("struct {prefix}params {{ {members}}}\n");

        let mut palettes = Vec::new();
        for field in &effect.fields {
            let path = format!("stages.s{index}.{}", field.name);
            match field.holds {
                Holds::Variable(_) | Holds::Spans(_) | Holds::Color(_) => {
                    self.numbers.push(Number::float(path, field.holds.floats()))
                }
                Holds::Palette(_) => {
                    palettes.push(field.name.as_str());
                    self.glue += &accessors::palette(&format!("{prefix}{}", field.name), &path);
                }
                Holds::Parts(_) | Holds::List { .. } | Holds::Firings { .. } => {}
            }
        }

        let choice = |name: &str| {
            effect.own_params().iter().find_map(|param| {
                let wanted = name.strip_prefix(&param.name.to_uppercase())?.strip_prefix('_')?;
                param.choices()?.iter().position(|choice| choice.to_uppercase() == wanted)
            })
        };
        let code = effect.code.renamed(|name| match name {
            "params" => Some(format!("stages.s{index}")),
            _ if effect.code.declares(name)
                || palettes.contains(&name)
                || accessors.iter().any(|accessor| accessor.provides(name)) =>
            {
                Some(format!("{prefix}{name}"))
            }
            _ => choice(name).map(|choice| format!("{choice}.0")),
        });
        self.codes.push((index, code));
        prefix
    }

    /// How much of a stage's result replaces the picture at `at`.
    fn portion(&self, stage: usize, at: &str) -> String {
        let portion = format!("stages.s{stage}.portion");
        let masked = accessors::is_masked(&self.scene.stages[stage]);
        if masked { format!("{portion} * brightness({}mask({at}))", prefix(self.scene, stage)) } else { portion }
    }

    /// Writes `fn name(at, texel) -> vec4f`. It follows the warps backward from the pixel to find
    /// where to read, and then carries that light forward through every stage.
    fn segment(&mut self, name: &str, segment: &Segment, sampler: usize) {
        let (mut backward, mut forward, mut at) = (String::new(), Vec::new(), "at".to_owned());
        for &index in segment.stages.iter().rev() {
            let stage = &self.scene.stages[index];
            let (prefix, params) = (self.include(index, &accessors::fused_reach(stage)), format!("stages.s{index}"));
            let portion = self.portion(index, &at);
            let effect = &stage.effect;
            let in_step = effect.step_carries_mix(stage.looped) && !accessors::is_masked(stage);
            let mixed = |mix: &str, before: &str, after: String| {
                if in_step { after } else { format!("{mix}({before}, {after}, {portion})") }
            };
            let when_on = |statement: String| format!("    if {params}.portion > 0.0 {{ {statement} }}\n");
            forward.push(match effect.role {
                Role::Draw => {
                    when_on(format!("light = blend(light, {prefix}draw({at}) * ({portion}), {params}.blend);"))
                }
                Role::Color | Role::Inject => {
                    when_on(format!("light = {};", mixed("lay", "light", format!("{prefix}color(light, {at})"))))
                }
                Role::Warp => {
                    let moved = mixed("mix", &at, format!("{prefix}warp({at})"));
                    let (repeats, mirror) = (format!("{params}.edge_repeats"), format!("{params}.edge_mirror"));
                    let folded = match stage.looped && effect.per_second && !stage.from_file {
                        true => format!("fold_near(moved, {repeats}, {mirror})"),
                        false => format!("fold(moved, {params}.edge_period, {repeats}, {mirror})"),
                    };
                    backward += &format!("    var place{index} = vec3f({at}, 1.0);\n");
                    backward += &when_on(format!(
                        "let moved = {moved}; place{index} = vec3f({folded}, within(moved, {params}.edge_open));"
                    ));
                    at = format!("place{index}.xy");
                    self.warps[sampler].push(index);
                    format!("    light *= place{index}.z;\n")
                }
            });
        }

        let (texture, sampler) = (format!("{name}_texture"), CHAIN_SAMPLERS[sampler]);
        let in_loop = segment.stages.first().is_some_and(|stage| self.scene.stages[*stage].chain == Chain::Loop);
        let read = match segment.base {
            Resource::Transparent => "vec4f()".into(),
            _ if at == "at" => format!("textureLoad({texture}, texel, 0)"),
            _ if in_loop && self.scene.sampling == Sampling::CatmullRom => {
                format!("catmull_rom({texture}, {sampler}, to_uv({at}))")
            }
            _ => format!("textureSampleLevel({texture}, {sampler}, to_uv({at}), 0.0)"),
        };
        if in_loop {
            backward += &format!("    drift = carried_by(at, {at});\n");
        }
        let slot = self.slot(Some(segment.base).filter(|base| *base != Resource::Transparent));
        let forward: String = forward.into_iter().rev().collect();
        self.glue += &format!(
            "@group(0) @binding({slot}) var {texture}: texture_2d<f32>;
fn {name}(at: vec2f, texel: vec2i) -> vec4f {{\n{backward}    var light = {read};\n{forward}    return light;\n}}\n"
        );
    }

    fn finish(mut self, target: Target) -> Pass {
        self.codes.sort_by_key(|(stage, _)| *stage);
        let (mut members, mut reached) = (String::new(), 0);
        for &(stage, _) in &self.codes {
            if self.offsets[stage] > reached {
                members +=
                    &format!("@align(16) before{stage}: array<vec4f, {}>, ", (self.offsets[stage] - reached) / 4);
            }
            members += &format!("@align(16) s{stage}: {}params, ", prefix(self.scene, stage));
            reached = self.offsets[stage] + self.scene.stages[stage].effect.floats();
        }
        let mut wgsl =
            format!("{PRELUDE}\nstruct Stages {{ {} }}\n", if members.is_empty() { "none: vec4f" } else { &members });
        wgsl += &format!("@group(0) @binding(2) var<uniform> stages: Stages;\n{}", self.glue);
        let mut code_lines = Vec::new();
        for (stage, code) in &self.codes {
            code_lines.push((*stage, wgsl.matches('\n').count()));
            wgsl += code;
            wgsl.push('\n');
        }
        let ids: Vec<_> = self.codes.iter().map(|(stage, _)| self.scene.stages[*stage].id.as_str()).collect();
        let label = format!("{}: {}", self.scene.name, ids.join(", "));
        Pass {
            label,
            wgsl,
            isf: None,
            bindings: self.bindings,
            target,
            warps: self.warps,
            code_lines,
            numbers: self.numbers,

            lean: None,
        }
    }
}
