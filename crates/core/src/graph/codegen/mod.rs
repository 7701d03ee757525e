//! Generates the WGSL of a node's passes.

mod chain;

use std::sync::LazyLock;

use super::{
    accessors, foreign,
    node::{Call, Node, Segment},
    numbers::Numbers,
    pass::{Binding, Pass, Shader, Specialised},
    resource::{PassTarget, Resource},
    touch,
};
use crate::{
    effect::{self, BufferFormat, RasterState, Storage, UniformSource, WgslCode, Work},
    param::PALETTE_STOPS,
    plan::Constant,
    setlist::Scene,
};

/// The library that effects call, and the functions that the generated code calls.
static PRELUDE: LazyLock<WgslCode> = LazyLock::new(|| {
    let files = [
        include_str!("../../../../../shaders/lib/prelude.wgsl"),
        include_str!("../../../../../shaders/lib/decode.wgsl"),
        include_str!("../../../../../shaders/lib/pipeline.wgsl"),
    ];
    WgslCode::parse(files.concat())
});
/// The function through which the passes of an effect with `takes_paint` read what the brushes draw.
const PAINT: &str = "paint";
/// The function through which a stage's pass works out its `picture`, if that is not stored.
const INCOMING: &str = "incoming_picture";
/// The prelude declares the binding slots before this one.
const FIRST_SLOT: u32 = 7;

#[derive(Clone, Copy)]
pub struct Generator<'a> {
    pub scene: &'a Scene,
    /// As `Program::offsets`.
    pub offsets: &'a [usize],
    /// As `ProgramOptions::varyings`.
    pub varyings: usize,
    /// As `ProgramOptions::broken`.
    pub broken: &'a [usize],
}

/// A finished module.
pub struct Generated {
    pub pass: Pass,
    pub wgsl: String,
    /// How many lines come before the code of the last stage.
    pub lines_before_code: usize,
    constants: Vec<Constant>,
}

/// What stands before each name that a stage declares, to keep it apart from other stages' names.
pub fn prefix(scene: &Scene, stage: usize) -> String {
    format!("s{stage}_{}_", scene.stages[stage].effect.name.replace('-', "_").trim_matches('_'))
}

impl Generator<'_> {
    /// A node's passes. One that reads any of the `constants` also gets a specialised form.
    pub fn passes(self, node: &Node, constants: &[Constant]) -> Vec<Pass> {
        let Node::StagePasses { stage, passes, .. } = node else { return vec![self.pass(node, 0, constants)] };
        let pass =
            |index| foreign::pass(self.scene, *stage, index).unwrap_or_else(|| self.pass(node, index, constants));
        (0..passes.len()).map(pass).collect()
    }

    fn pass(self, node: &Node, index: usize, constants: &[Constant]) -> Pass {
        let Generated { pass, wgsl: full, .. } = self.module(node, index, &[]);
        let module = (!constants.is_empty()).then(|| self.module(node, index, constants));
        let specialised = module.map(|Generated { wgsl, constants, .. }| Specialised { wgsl, constants });
        let specialised = specialised.filter(|form| !form.constants.is_empty());
        Pass { shader: Shader::Wgsl { full, specialised }, ..pass }
    }

    /// The module of a node, with `constants` written in. `index` chooses among a stage's own passes.
    pub fn module(self, node: &Node, index: usize, constants: &[Constant]) -> Generated {
        let declared = |stage: usize| &self.scene.stages[stage].effect.passes[index];
        let work = if let Node::StagePasses { stage, .. } = node { Some(&declared(*stage).work) } else { None };
        // Only the fullscreen triangle's vertex shader fills varyings.
        let is_fullscreen = matches!(work, None | Some(Work::Fill { .. }));
        let mut numbers = Numbers::new(constants, if is_fullscreen { self.varyings } else { 0 });
        let prelude = PRELUDE.rewritten(|name, member, _| (name == "canvas").then(|| numbers.canvas(member)), |_| None);
        let mut module = Module {
            generator: self,
            numbers,
            glue: String::new(),
            codes: Vec::new(),
            bindings: Vec::new(),
            next_slot: FIRST_SLOT,
            warps: Default::default(),
            raster: None,
            is_on_canvas: work.is_none(),
            computes_picture_of: None,
        };
        let target = match node {
            Node::Draw { segment, target } => module.draw(segment, *target),
            Node::Inject { layer, looped, source, inject } => module.inject(*layer, looped, source, inject),
            Node::StagePasses { stage, passes, picture } => {
                module.stage_pass(&passes[index], declared(*stage), picture.as_ref())
            }
            Node::Trace { stage, warps } => module.trace(*stage, warps),
        };
        module.finish(prelude, target)
    }
}

/// A module that is being written.
struct Module<'a> {
    generator: Generator<'a>,
    numbers: Numbers<'a>,
    /// The generated code that joins the stages.
    glue: String,
    /// The stages in use, each with its code.
    codes: Vec<(usize, String)>,
    bindings: Vec<Binding>,
    next_slot: u32,
    warps: [Vec<usize>; 2],
    raster: Option<RasterState>,
    /// Whether its texels are the canvas's pixels.
    is_on_canvas: bool,
    /// The stage whose `picture` comes from `INCOMING`.
    computes_picture_of: Option<usize>,
}

impl Module<'_> {
    fn draw(&mut self, segment: &Segment, target: PassTarget) -> PassTarget {
        self.segment("chain", segment, 0);
        match target {
            // The pixel comes from the position in the target, so that a small target gets a sample of the canvas.
            PassTarget::Output => {
                let [size, brightness, alpha] =
                    ["size", "brightness", "least_alpha"].map(|member| self.numbers.canvas(member));
                let body = format!("return finish_pixel(chain(at, vec2i(pixel)), pixel, {brightness}, {alpha});");
                self.canvas_entry(&format!("floor(corner.uv * {size}) + 0.5"), &body);
            }
            PassTarget::Sum(sum) => {
                let share = self.numbers.canvas(if sum == Resource::Mix { "share" } else { "source_share" });
                self.canvas_entry(
                    "corner.position.xy",
                    &format!("return fade_share(finite_clamped(chain(at, texel)), {share});"),
                );
            }
            _ => self.canvas_entry("corner.position.xy", "return finite_clamped(chain(at, texel));"),
        }
        target
    }

    fn inject(&mut self, layer: usize, looped: &Segment, source: &Segment, inject: &Call) -> PassTarget {
        self.segment("loop_chain", looped, 0);
        self.segment("source_chain", source, 1);
        let prefix = self.include(inject);
        let portion = self.portion(inject.stage, "at");
        // Only a user's effect can return NaN or infinity: ours are finite, and so is what has been stored.
        let stages = &self.generator.scene.stages;
        let sanitise = if source.calls.iter().any(|call| stages[call.stage].from_file) { "finite_clamped" } else { "" };
        let body = format!(
            "let history = loop_chain(at, texel);
    return round_stochastically(mix_exact(history, {prefix}inject(history, {sanitise}(source_chain(at, texel))), {portion}), texel);"
        );
        self.canvas_entry("corner.position.xy", &body);
        PassTarget::Texture(Resource::history(layer))
    }

    fn stage_pass(&mut self, call: &Call, pass: &effect::EffectPass, picture: Option<&Segment>) -> PassTarget {
        let Generator { scene, broken, .. } = self.generator;
        let effect = &scene.stages[call.stage].effect;
        let uses = |name| pass.functions().any(|function| effect.code.names_used_by(function).contains(name));
        if let Some(picture) = picture.filter(|_| uses("picture")) {
            self.segment(INCOMING, picture, 1);
            self.computes_picture_of = Some(call.stage);
        }
        let takes_paint = effect.roles.paint.is_some() && uses(PAINT);
        if takes_paint {
            self.segment("brushes", &touch::paint(scene, call.stage, broken), 0);
        }
        let prefix = self.include_functions(
            call,
            pass.functions().collect(),
            if takes_paint { "brushes(at, vec2i())" } else { "vec4f()" },
        );
        let function = format!("{prefix}{}", pass.function);
        if let Work::Raster { buffer, raster } = &pass.work {
            self.raster_entries(&format!("{prefix}{}", raster.place), &function);
            self.raster = Some(raster.state);
            return PassTarget::Texture(Resource::Buffer { stage: call.stage, buffer: *buffer });
        }
        let Work::Fill { buffer, .. } = pass.work else {
            self.glue += &format!(
                "@compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) {{ {function}(id.x); }}\n"
            );
            return PassTarget::Compute;
        };
        let resource = Resource::Buffer { stage: call.stage, buffer };
        let feeds_back = call.reads.contains(&Some(resource));
        let (result, stored) = match self.generator.scene.stages[call.stage].effect.buffers[buffer].storage {
            Storage::Texture { format: BufferFormat::Rgba16Float, .. } if feeds_back => {
                ("vec4f", "round_stochastically(value, texel)")
            }
            Storage::Texture { format, .. } if format.is_filterable() => ("vec4f", "finite_clamped(value)"),
            _ => ("vec4u", "bitcast<vec4u>(finite(value))"),
        };
        let body = format!("let value: vec4f = {function}(from_uv(corner.uv), texel);\n    return {stored};");
        self.fragment_entry(result, &body);
        PassTarget::Texture(resource)
    }

    /// Writes the two shaders of a raster pass. The clip space has reversed depth, with the near plane at 0.01.
    fn raster_entries(&mut self, place: &str, shade: &str) {
        self.glue += &format!(
            "struct Placed {{
    @builtin(position) position: vec4f, @location(0) spot: vec3f, @location(1) color: vec4f, @location(2) data: vec4f,
}}
@vertex fn place(@builtin(vertex_index) index: u32, @builtin(instance_index) instance: u32) -> Placed {{
    let placed: Vertex = {place}(index, instance);
    let spot = vec3f(placed.at, 1.0) * placed.depth;
    return Placed(vec4f(spot.xy / canvas.extent, 0.01, spot.z), spot, placed.color, placed.data);
}}
@fragment fn main(placed: Placed) -> @location(0) vec4f {{
    return finite_clamped({shade}(Vertex(placed.spot.xy / placed.spot.z, placed.spot.z, placed.color, placed.data)));
}}\n"
        );
    }

    /// Writes a fragment shader whose `body` has `pixel`, in pixels, and `at`, in picture coordinates.
    fn canvas_entry(&mut self, pixel: &str, body: &str) {
        let [size, step] = ["size", "pixel"].map(|member| self.numbers.canvas(member));
        let at = format!("(pixel - 0.5 * {size}) * vec2f({step}, -{step})");
        self.fragment_entry("vec4f", &format!("let pixel = {pixel};\n    let at = {at};\n    {body}"));
    }

    fn fragment_entry(&mut self, result: &str, body: &str) {
        self.glue += &format!(
            "@fragment fn main(corner: Corner) -> @location(0) {result} {{
    carried = corner;
    let texel = vec2i(corner.position.xy);
    {body}\n}}\n"
        );
    }

    /// Takes the next binding slot. One that the code never uses is declared, but has nothing `bound`.
    fn slot(&mut self, bound: Option<Resource>) -> u32 {
        let slot = self.next_slot;
        self.next_slot += 1;
        self.bindings.extend(bound.map(|resource| Binding { slot, resource }));
        slot
    }

    fn param(&mut self, stage: usize, member: &str) -> String {
        self.numbers.param(stage, &self.generator.scene.stages[stage].effect, member)
    }

    /// Adds a stage's code and binds what the call reads. Returns the prefix of the stage's names.
    fn include(&mut self, call: &Call) -> String {
        let function = self.generator.scene.stages[call.stage].effect.kind.function();
        self.include_functions(call, vec![function], "vec4f()")
    }

    /// Like `include`, for a pass that calls these `functions`. Numbers that they never read take no varying, and may change
    /// without ending the specialised form. `paint` is the expression behind `PAINT`, if the effect has that.
    fn include_functions(&mut self, call: &Call, functions: Vec<&str>, paint: &str) -> String {
        let (scene, index) = (self.generator.scene, call.stage);
        let (effect, prefix) = (&scene.stages[index].effect, prefix(scene, index));
        let reached: Vec<_> = functions.iter().flat_map(|function| effect.code.names_used_by(function)).collect();
        let is_reached = |name: &str| functions.contains(&name) || reached.contains(&name);
        let accessors = accessors::accessors(scene, index, accessors::Inputs::EMPTY);
        for (accessor, read) in accessors.iter().zip(&call.reads) {
            let slot = self.slot(*read);
            let computed = match read {
                Some(Resource::Transparent) => Some("vec4f()".into()),
                None if accessor.provides("picture") && self.computes_picture_of == Some(index) => {
                    Some(format!("{INCOMING}(from_uv(uv), vec2i())"))
                }
                _ => None,
            };
            self.glue += &accessor.wgsl(&prefix, slot, computed.as_deref());
        }
        let members: String =
            effect.fields.iter().map(|field| format!("{}: {}, ", field.name, field.source.wgsl_type())).collect();
        self.glue += &format!("struct {prefix}params {{ {members}}}\n");
        let palettes = effect.fields.iter().filter(|field| matches!(field.source, UniformSource::Palette(_)));
        for palette in palettes.clone() {
            if is_reached(&palette.name) {
                self.palette(&prefix, index, &palette.name);
            } else {
                self.constant_palette(&prefix, &palette.name, &[[0.0; 4]]);
            }
        }
        let takes_paint = effect.roles.paint.is_some();
        if takes_paint {
            self.glue += &format!("fn {prefix}{PAINT}(at: vec2f) -> vec4f {{ return {paint}; }}\n");
        }

        let is_own = |name: &str| {
            effect.code.declares(name)
                || takes_paint && name == PAINT
                || palettes.clone().any(|palette| palette.name == name)
                || accessors.iter().any(|accessor| accessor.provides(name))
        };
        // `EDGE_WRAP` stands for the index of the choice `wrap` of the parameter `edge`.
        let choice = |name: &str| {
            effect.own_params().iter().find_map(|param| {
                let wanted = name.strip_prefix(&param.name.to_uppercase())?.strip_prefix('_')?;
                param.choices()?.iter().position(|choice| choice.to_uppercase() == wanted)
            })
        };
        let code = effect.code.rewritten(
            |name, member, function| match name {
                _ if !is_reached(function) => None,
                "params" => Some(self.param(index, member)),
                "canvas" if !is_own(name) => Some(self.numbers.canvas(member)),
                _ => None,
            },
            |name| match name {
                "params" => Some(format!("stages.s{index}")),
                _ if is_own(name) => Some(format!("{prefix}{name}")),
                _ => choice(name).map(|choice| format!("{choice}.0")),
            },
        );
        self.codes.push((index, code));
        prefix
    }

    /// Writes the function that returns a palette parameter's colour at a position from 0 to 1.
    fn palette(&mut self, prefix: &str, stage: usize, name: &str) {
        if let Some(stops) = self.numbers.constant_palette(stage, &self.generator.scene.stages[stage].effect, name) {
            return self.constant_palette(prefix, name, &stops);
        }
        let (stops, spans) = (self.param(stage, name), self.param(stage, &format!("{name}_spans")));
        self.glue += &format!(
            "fn {prefix}{name}(place: f32) -> vec4f {{
    let along = saturate(place) * {spans};
    let stop = min(i32(along), {});
    let root = mix({stops}[stop], {stops}[stop + 1], along - f32(stop));
    return root * root;
}}\n",
            PALETTE_STOPS - 2
        );
    }

    /// The same as a sum of ramps. Neighbouring pixels that index an array differently have to take turns.
    fn constant_palette(&mut self, prefix: &str, name: &str, stops: &[[f32; 4]]) {
        let color = |[red, green, blue, alpha]: [f32; 4]| format!("vec4f({red:?}, {green:?}, {blue:?}, {alpha:?})");
        let mut root = color(stops[0]);
        for (span, pair) in stops.windows(2).enumerate() {
            let rise = color(std::array::from_fn(|part| pair[1][part] - pair[0][part]));
            root += &format!(" + {rise} * saturate(place * {}.0 - {span}.0)", stops.len() - 1);
        }
        self.glue += &format!("fn {prefix}{name}(place: f32) -> vec4f {{ let root = {root}; return root * root; }}\n");
    }

    fn finish(mut self, mut wgsl: String, target: PassTarget) -> Generated {
        let Generator { scene, offsets, .. } = self.generator;
        self.codes.sort_by_key(|(stage, _)| *stage);
        // All passes bind one uniform buffer, so the stages that this pass lacks become padding.
        let (mut members, mut end) = (String::new(), 0);
        for &(stage, _) in &self.codes {
            if offsets[stage] > end {
                members += &format!("@align(16) before{stage}: array<vec4f, {}>, ", (offsets[stage] - end) / 4);
            }
            members += &format!("@align(16) s{stage}: {}params, ", prefix(scene, stage));
            end = offsets[stage] + scene.stages[stage].effect.uniform_floats();
        }
        wgsl += &format!("\nstruct Stages {{ {} }}\n", if members.is_empty() { "none: vec4f" } else { &members });
        wgsl += &format!("@group(0) @binding(2) var<uniform> stages: Stages;\n{}{}", self.numbers.wgsl(), self.glue);
        let mut lines_before_code = usize::MAX;
        for (_, code) in &self.codes {
            lines_before_code = wgsl.matches('\n').count();
            wgsl.extend([code, "\n"]);
        }
        let ids: Vec<_> = self.codes.iter().map(|(stage, _)| scene.stages[*stage].id.as_str()).collect();
        let pass = Pass {
            label: format!("{}: {}", scene.name, ids.join(", ")),
            shader: Shader::Wgsl { full: wgsl.clone(), specialised: None },
            bindings: self.bindings,
            target,
            raster: self.raster,
            warps: self.warps,
        };
        Generated { pass, wgsl, lines_before_code, constants: self.numbers.used_constants }
    }
}
