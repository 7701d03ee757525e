//! Builds an effect around an ISF file: its buffers, its clock, and the passes that convert colours in and out.

use std::sync::Arc;

use anyhow::Result;
use serde_json::{Value as Json, json};

use super::{header::Shader, inputs::InputKind};
use crate::{
    effect::{
        BufferFormat, Effect, EffectKind, EffectLibrary, EffectPass, Foreign, ForeignImage, PictureInputs,
        ScheduleEntry, Storage, Work, header::input_variable, layer_input,
    },
    import::{
        ForeignProgram,
        isf::glsl::{Global, IsfProgram},
    },
    param::{Param, ParamKind},
};

const CONVERSIONS: &str = include_str!("../../../../../shaders/lib/isf.wgsl");
const FILTER: &str = "fn color(light: vec4f, at: vec2f) -> vec4f { return decoded(at); }";
const GENERATOR: &str = "fn draw(at: vec2f) -> vec4f { return decoded(at); }";
/// The buffers that hold the stage's picture and source as ISF wants them.
const ENCODED_PICTURE: &str = "encoded_picture";
const ENCODED_SOURCE: &str = "encoded_source";
/// What a setlist writes beside the inputs, apart from the parameters.
const STAGE_KEYS: [&str; 3] = ["id", "file", "inputs"];

/// `TIME` wraps before a 32-bit float grows too coarse for it. It goes back by a multiple of 2π, so that sines stay smooth.
const HEADER: &str = r#"
version: 1
group: ISF
params:
  speed: { default: 1, range: [-8, 8], help: How fast `TIME` passes. }
  over_black: { default: false, help: "Shows the shader an opaque picture, for one that ignores alpha." }
phases:
  clock: { speed: speed, wrap: 45238.93421169302 }
values:
  time: clock - (clock > 36000) * 45238.93421169302
  time_delta: (1 - first) * dt * speed
  frame: (1 - first) * (frame + (portion > 0)) % 16777216
  year: date_year
  month: date_month
  day: date_day
  second: date_second
  width: canvas_width
  height: canvas_height
"#;

/// `pictures` says which pictures the stage gives to further image inputs.
pub fn build(shader: &Shader, pictures: PictureInputs) -> Result<Effect> {
    let pictures = PictureInputs { picture: pictures.picture || shader.is_filter(), ..pictures };
    let (kind, function) = if shader.is_filter() { (EffectKind::Color, FILTER) } else { (EffectKind::Draw, GENERATOR) };
    let layers: Vec<_> = (0..pictures.layers).map(layer_input).collect();
    let encoder = |layer| {
        format!(
            "fn encode_{layer}(at: vec2f, texel: vec2i) -> vec4f {{ return encode({layer}_texel(flip_y(texel)), texel); }}\n"
        )
    };
    let encoders: String = layers.iter().map(encoder).collect();
    let text = format!("/*{}*/\n{CONVERSIONS}{encoders}{function}", header(shader, pictures));
    let (name, file) = (EffectLibrary::name_of(&shader.fragment.path), shader.fragment.path.display().to_string());
    let inputs: Vec<_> = shader.params().map(|(_, param, _)| param.clone()).collect();
    let mut effect = Effect::parse_as(&name, &file, &text, &[kind], &inputs)?;
    effect.description = format!("{} It acts once per tick.", shader.description).trim().into();

    let first_input = effect.params.len() - inputs.len();
    let (ours, theirs) = effect.params.split_at_mut(first_input);
    for input in theirs {
        if STAGE_KEYS.contains(&input.name.as_str()) || ours.iter().any(|param| param.name == input.name) {
            *input = Arc::new(Param { name: format!("inputs/{}", input.name), ..Param::clone(input) });
        }
    }
    // A trail may pass through any target on its way back to a persistent one. Eight bits on that way would round it
    // back up in every tick, and leave a ghost for ever.
    let has_persistent = shader.targets.iter().any(|target| target.persistent);
    for (index, target) in shader.targets.iter().enumerate() {
        let buffer = buffer(&effect, &buffer_of(shader, Some(index)));
        if let Storage::Texture { format, .. } = &mut effect.buffers[buffer].storage {
            *format = if target.float || has_persistent { BufferFormat::Precise } else { BufferFormat::Unorm8 };
        }
    }
    for (pass, target) in shader.passes.iter().enumerate() {
        // Nothing could see an earlier pass that has no target.
        if target.is_some() || pass + 1 == shader.passes.len() {
            let work = Work::Foreign { buffer: buffer(&effect, &buffer_of(shader, *target)), pass };
            effect.schedule.push(ScheduleEntry::Pass(effect.passes.len()));
            effect.passes.push(EffectPass { function: String::new(), work });
        }
    }
    let (names, images) = images(shader, &effect, first_input).into_iter().unzip();
    let program = ForeignProgram::Isf(program(shader, &effect, names));
    let [picture, source] = [ENCODED_PICTURE, ENCODED_SOURCE].map(|name| effect.buffer(name));
    let layers = layers.iter().map(|layer| buffer(&effect, &format!("encoded_{layer}"))).collect();
    effect.foreign = Some(Foreign { program, images, first_input, picture, source, layers });
    Ok(effect)
}

/// The name of a pass's buffer. The last pass is what the stage shows, whether or not it has a target.
fn buffer_of(shader: &Shader, target: Option<usize>) -> String {
    target.filter(|_| shader.passes.last() != Some(&target)).map_or("shown".into(), |target| format!("target{target}"))
}

fn header(shader: &Shader, pictures: PictureInputs) -> String {
    let (mut header, mut buffers, mut passes) = (HEADER.to_owned(), json!({ "shown": {} }), Vec::<Json>::new());
    for (index, target) in shader.targets.iter().enumerate() {
        for (side, formula) in ["width", "height"].into_iter().zip(&target.sides) {
            header += &format!("  {side}{index}: {}\n", json!(format!("min(max(floor({formula}), 1), 16384)")));
            buffers[buffer_of(shader, Some(index))][side] = json!(format!("{side}{index}"));
        }
    }
    let mut fill = |function: &str, buffer: &str, shape: Json| {
        buffers[buffer] = shape;
        passes.push(json!({ "run": function, "into": buffer }));
    };
    if pictures.picture {
        fill("encode_picture", ENCODED_PICTURE, json!({}));
    }
    if pictures.source {
        fill("encode_source", ENCODED_SOURCE, json!({}));
    }
    for layer in (0..pictures.layers).map(layer_input) {
        fill(&format!("encode_{layer}"), &format!("encoded_{layer}"), json!({}));
    }
    for (index, input) in shader.inputs.iter().enumerate() {
        let (function, columns) = match input.kind {
            InputKind::Spectrum(columns) => ("hear_bins", columns),
            InputKind::Waveform(columns) => ("hear_wave", columns),
            _ => continue,
        };
        fill(function, &format!("heard{index}"), json!({ "width": columns, "height": 1 }));
    }
    header + &format!("buffers: {buffers}\npasses: {}\n", json!(passes))
}

/// The images that the code may name. If two have one name, the first counts.
fn images(shader: &Shader, effect: &Effect, first_input: usize) -> Vec<(String, ForeignImage)> {
    let filled = |name: &str, persistent| ForeignImage::Buffer { buffer: buffer(effect, name), persistent };
    let targets = shader.targets.iter().enumerate();
    let targets =
        targets.map(|(index, target)| (&target.name, filled(&buffer_of(shader, Some(index)), target.persistent)));
    let imports = shader.imports.iter().map(|(name, paths)| (name, ForeignImage::Imported(paths.clone())));
    let given = shader.inputs.iter().enumerate().filter_map(|(index, input)| match input.kind {
        InputKind::Picture => Some((&input.name, filled(ENCODED_PICTURE, true))),
        InputKind::Spectrum(_) | InputKind::Waveform(_) => Some((&input.name, filled(&format!("heard{index}"), true))),
        InputKind::Param(..) => None,
    });
    let chosen = shader.params().zip(first_input..).filter(|((_, param, _), _)| matches!(param.kind, ParamKind::Image));
    let chosen = chosen.map(|((name, ..), param)| (name, ForeignImage::Input(param)));
    // An adapter binds only so many, so those that the code never names are left out.
    let sources = || shader.vertex.iter().chain([&shader.fragment]);
    let mentions = |name: &str| sources().map(|source| source.text.matches(name).count()).sum::<usize>();
    let mut images = Vec::<(String, ForeignImage)>::new();
    for (name, image) in targets.chain(imports).chain(given).chain(chosen) {
        let is_used = mentions(name) > 1 || name == "inputImage";
        if is_used && images.iter().all(|(earlier, _)| earlier != name) {
            images.push((name.clone(), image));
        }
    }
    images
}

fn program(shader: &Shader, effect: &Effect, images: Vec<String>) -> IsfProgram {
    let offset = |name: &str| {
        effect.fields.iter().take_while(|field| field.name != name).map(|field| field.source.floats()).sum::<usize>()
    };
    let number = |name: &str| format!("isf_numbers[{}][{}]", offset(name) / 4, offset(name) % 4);
    let size = |target: Option<usize>| {
        let target = target.map(|target| target.to_string()).unwrap_or_default();
        format!("vec2({}, {})", number(&format!("width{target}")), number(&format!("height{target}")))
    };
    let size_if = |(pass, target): (usize, &Option<usize>)| format!("isf_pass == {pass} ? {} : ", size(*target));
    let of_pass: String = shader.passes.iter().enumerate().map(size_if).collect();
    let global = |glsl_type: &str, name: &str, value: String| Global {
        glsl_type: glsl_type.into(),
        name: name.into(),
        value: format!("{glsl_type}({value})"),
    };
    let mut globals = vec![
        global("int", "PASSINDEX", "isf_pass".into()),
        global("vec2", "RENDERSIZE", of_pass + "vec2(1.0)"),
        global("float", "TIME", number("time")),
        global("float", "TIMEDELTA", number("time_delta")),
        global("int", "FRAMEINDEX", number("frame")),
        global("vec4", "DATE", ["year", "month", "day", "second"].map(number).join(", ")),
        // MadMapper's surface shaders multiply by a tint that their host sets.
        global("vec4", "modulationColor", "1.0".into()),
    ];
    for (index, target) in shader.targets.iter().enumerate() {
        globals.push(global("vec2", &format!("isf_size_{}", target.name), size(Some(index))));
    }
    let numeric = shader.params().enumerate().filter(|(_, (.., glsl_type))| !glsl_type.is_empty());
    for (input, (name, _, glsl_type)) in numeric {
        let field = input_variable(input);
        let value =
            if glsl_type.starts_with("vec") { format!("isf_numbers[{}]", offset(&field) / 4) } else { number(&field) };
        globals.retain(|built_in| built_in.name != *name);
        globals.push(global(glsl_type, name, value));
    }
    let is_float = |pass: &usize| shader.passes[*pass].is_some_and(|target| shader.targets[target].float);
    IsfProgram {
        fragment: shader.fragment.clone(),
        vertex: shader.vertex.clone(),
        vectors: effect.uniform_floats() / 4,
        float_passes: (0..shader.passes.len()).filter(is_float).collect(),
        globals,
        images,
    }
}

fn buffer(effect: &Effect, name: &str) -> usize {
    effect.buffer(name).expect("the header declares every buffer")
}
