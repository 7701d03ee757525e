//! Generates the code that goes through a chain of stages: backward through its warps, and forward with the colour.

use super::{Module, prefix};
use crate::{
    effect::{Chain, EffectKind},
    graph::{
        accessors,
        node::{Call, Segment},
        resource::{PassTarget, Resource},
    },
    setlist::Sampling,
};

/// A pass holds up to two segments, and each reads its texture through a sampler of its own.
const CHAIN_SAMPLERS: [&str; 2] = ["first_sampler", "second_sampler"];
const TRACE: &str = include_str!("../../../../../shaders/lib/trace.wgsl");

impl Module<'_> {
    /// The expression for how much of a stage's result replaces the picture at `at`: its mix, times its mask.
    pub(super) fn portion(&mut self, stage: usize, at: &str) -> String {
        let (scene, portion) = (self.generator.scene, self.param(stage, "portion"));
        let masked = accessors::is_masked(&scene.stages[stage]);
        if masked { format!("{portion} * brightness({}mask({at}))", prefix(scene, stage)) } else { portion }
    }

    /// The expression that mixes a stage's result with what came `before`, unless its `step` has done that.
    fn mixed(&mut self, index: usize, at: &str, mix: &str, before: &str, after: String) -> String {
        let (stage, portion) = (&self.generator.scene.stages[index], self.portion(index, at));
        let mix_is_in_step = stage.effect.step_carries_mix(stage.looped) && !accessors::is_masked(stage);
        if mix_is_in_step { after } else { format!("{mix}({before}, {after}, {portion})") }
    }

    fn when_on(&mut self, index: usize, statement: &str) -> String {
        format!("    if {} > 0.0 {{ {statement} }}\n", self.param(index, "portion"))
    }

    /// The statements that take the position `at` back through one warp, into `place<index>`: the position, and how
    /// much of the picture covers it. `at` becomes the expression for the new position.
    fn warp_step(&mut self, index: usize, prefix: &str, at: &mut String) -> String {
        let stage = &self.generator.scene.stages[index];
        let moved = self.mixed(index, at, "mix", at, format!("{prefix}warp({at})"));
        let [repeats, mirror, open] =
            ["edge_repeats", "edge_mirror", "edge_open"].map(|member| self.param(index, member));
        // Our own per-second warps move less than one picture in a tick, which allows a cheaper fold.
        let folded = if stage.looped && stage.effect.per_second && !stage.from_file {
            format!("fold_near(moved, {repeats}, {mirror})")
        } else {
            format!("fold(moved, {}, {repeats}, {mirror})", self.param(index, "edge_period"))
        };
        let place = format!("vec3f({folded}, picture_coverage(moved, {open}))");
        let step = self.when_on(index, &format!("let moved = {moved}; place{index} = {place};"));
        let before = std::mem::replace(at, format!("place{index}.xy"));
        format!("    var place{index} = vec3f({before}, 1.0);\n{step}")
    }

    /// Writes `fn name(at, texel) -> vec4f`. It follows the warps backward from the pixel to find where to read the
    /// base texture, and then takes that colour forward through every stage.
    pub(super) fn segment(&mut self, name: &str, segment: &Segment, sampler: usize) {
        let scene = self.generator.scene;
        let (mut backward, mut forward, mut at) = (String::new(), Vec::new(), "at".to_owned());
        for call in segment.calls.iter().rev() {
            let (index, prefix) = (call.stage, self.include(call));
            forward.push(match scene.stages[index].effect.kind {
                EffectKind::Draw => {
                    let (portion, mode) = (self.portion(index, &at), self.param(index, "blend"));
                    self.when_on(index, &format!("color = blend(color, {prefix}draw({at}) * ({portion}), {mode});"))
                }
                EffectKind::Color | EffectKind::Inject => {
                    let mixed = self.mixed(index, &at, "mix_exact", "color", format!("{prefix}color(color, {at})"));
                    self.when_on(index, &format!("color = {mixed};"))
                }
                EffectKind::Warp => {
                    backward += &self.warp_step(index, &prefix, &mut at);
                    self.warps[sampler].push(index);
                    format!("    color *= place{index}.z;\n")
                }
            });
        }

        let (texture, sampler) = (format!("{name}_texture"), CHAIN_SAMPLERS[sampler]);
        let in_loop = segment.calls.first().is_some_and(|call| scene.stages[call.stage].chain == Chain::Loop);
        let is_bicubic = in_loop && scene.sampling == Sampling::CatmullRom;
        let read = match segment.base {
            Resource::Transparent => "vec4f()".into(),
            _ if at == "at" && self.is_on_canvas => format!("textureLoad({texture}, texel, 0)"),
            _ if is_bicubic => format!("catmull_rom({texture}, {sampler}, to_uv({at}))"),
            _ => format!("textureSampleLevel({texture}, {sampler}, to_uv({at}), 0.0)"),
        };
        if in_loop {
            backward += &format!("    drift = warp_displacement(at, {at});\n");
        }
        let slot = self.slot(Some(segment.base).filter(|base| *base != Resource::Transparent));
        let forward: String = forward.into_iter().rev().collect();
        self.glue += &format!(
            "@group(0) @binding({slot}) var {texture}: texture_2d<f32>;
fn {name}(at: vec2f, texel: vec2i) -> vec4f {{\n{backward}    var color = {read};\n{forward}    return color;\n}}\n"
        );
    }

    /// Writes the pass that takes a stage's position back through `warps`, as `segment` takes a pixel's.
    pub(super) fn trace(&mut self, stage: usize, warps: &[Call]) -> PassTarget {
        let (mut steps, mut at) = (String::new(), "at".to_owned());
        for call in warps.iter().rev() {
            let prefix = self.include(call);
            steps += &self.warp_step(call.stage, &prefix, &mut at);
        }
        self.include(&accessors::unused_call(self.generator.scene, stage));
        let fields = self.generator.scene.stages[stage].effect.position_fields();
        let [x, y, previous_x, previous_y] = [0, 1, 2, 3].map(|lane| match fields[lane].or(fields[lane % 2]) {
            Some((member, _)) => self.param(stage, member),
            None => "0.0".into(),
        });
        let slot = self.slot(Some(Resource::Traced(stage)));
        self.glue += &format!(
            "@group(0) @binding({slot}) var traced: texture_2d<u32>;
fn through_warps(at: vec2f) -> vec2f {{\n{steps}    return {at};\n}}\n{TRACE}"
        );
        let body = format!(
            "let last = vec2u(textureLoad(traced, vec2i(), 0).x, textureLoad(traced, vec2i(1, 0), 0).x);
    let places = trace(vec2f({x}, {y}), vec2f({previous_x}, {previous_y}), bitcast<vec2f>(last));
    return vec4u(bitcast<u32>(places[texel.x]));"
        );
        self.fragment_entry("vec4u", &body);
        PassTarget::Texture(Resource::Traced(stage))
    }
}
