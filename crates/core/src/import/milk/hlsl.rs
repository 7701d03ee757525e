//! Translates a preset's warp or composite shader to a complete WGSL module.

use lactea_abi::{Address, Filter, PassKind, TexDim, TexSource, TextureBinding, WGSL_COMMON};
use lactea_hlsl::{Options, TranslateError, Translated};
use lactea_preset::code_lines;

use super::{file::MilkFile, noise};
use crate::{
    diagnostic::Diagnostic,
    shader_size::SizeLimit,
    visualiser::{Image, Sampled, Shader},
};

const HOST: &str = include_str!("../../../../../shaders/lib/milk_host.wgsl");
/// How the translation declares its entry point, and opens each loop.
const ENTRY: &str = "@fragment\nfn fs_main(in: VsOut) -> @location(0) vec4<f32>";
const LOOP: &str = "loop {";
/// Every adapter can pass this many vectors to a fragment shader, beside those of a vertex.
const MAX_CARRIED: usize = 12;
/// Lower than an effect's, since a show plays presets that nobody has tried. Twice the arrays take lavapipe a quarter of a minute.
const SIZE_LIMIT: SizeLimit = SizeLimit { operations: 50_000, array_kib: 2 };

/// `lines` are the values of the shader's keys.
pub fn translate(file: &MilkFile, kind: PassKind, lines: &str) -> Result<Shader, Diagnostic> {
    let (key, label, main, entry) = match kind {
        PassKind::Warp => ("warp_", "milk warp shader", Image::Previous, "warped"),
        PassKind::Comp => ("comp_", "milk composite shader", Image::Current, "composited"),
    };
    let lines: Vec<_> = code_lines(lines).collect();
    let translated = lactea_hlsl::translate(kind, &lines.join("\n"), &Options::default())
        .map_err(|error| file.error(key, line_of(&error, kind, &lines), error.message()))?;
    let body = translated.wgsl.split_once(WGSL_COMMON).map_or("", |(_, body)| body);
    let body =
        body.replace(ENTRY, "fn shade(in: VsOut) -> vec4f").replace(LOOP, "loop { if is_out_of_rounds() { break; }");
    let wgsl = module(body, entry, &texture_sizes(&translated));
    validate(&wgsl).map_err(|cause| file.error(key, 0, format!("the shader cannot be compiled: {cause}")))?;
    let images = translated.interface.textures.iter().map(|texture| sampled(texture, &main)).collect();
    Ok(Shader { label: label.into(), wgsl, images, draws_lines: false, blends: false })
}

/// The expression of each vector among the constants.
fn constant_vectors() -> impl Iterator<Item = String> {
    let arrays = [("c", 14), ("q", 8), ("texsize_noise", 6)].into_iter();
    let items = arrays.flat_map(|(array, length)| (0..length).map(move |index| format!("mu.{array}[{index}]")));
    items.chain(["mu.rand_frame".into(), "mu.rand_preset".into()])
}

/// Puts the translated `body` between its host and the entry points. The fragment shader runs the statements `prologue`, and
/// then the function `entry`. It gets the constants that it reads most as flat varyings, for the reason in `graph/numbers.rs`.
fn module(mut body: String, entry: &str, prologue: &str) -> String {
    let mut carried: Vec<_> = constant_vectors().filter(|vector| body.contains(vector)).collect();
    carried.sort_by_cached_key(|vector| std::cmp::Reverse(body.matches(vector).count()));
    let [mut members, mut values, mut copies] = [const { String::new() }; 3];
    for (index, vector) in carried.iter().take(MAX_CARRIED).enumerate() {
        body = format!("var<private> carried{index}: vec4f;\n{}", body.replace(vector, &format!("carried{index}")));
        members += &format!("@location({}) @interpolate(flat, either) carried{index}: vec4f, ", index + 3);
        values += &format!("{vector}, ");
        copies += &format!("carried{index} = corner.carried{index}; ");
    }
    format!(
        "diagnostic(off, derivative_uniformity);
{HOST}{body}
struct Corner {{
    @builtin(position) position: vec4f, @location(0) color: vec4f, @location(1) uv: vec4f, @location(2) extra: vec2f, {members}
}}
@vertex fn place(@location(0) at: vec2f, @location(1) color: vec4f, @location(2) uv: vec4f, @location(3) extra: vec2f) -> Corner {{
    return Corner(vec4f(at, 0.0, 1.0), color, uv, extra, {values});
}}
@fragment fn main(corner: Corner) -> @location(0) vec4f {{
    {copies}{prologue}
    return {entry}(corner.color, corner.uv, corner.extra);
}}"
    )
}

/// The translator gives no place, so this finds the first statement that brings the `error`.
fn line_of(error: &TranslateError, kind: PassKind, lines: &[&str]) -> usize {
    let brings_it = |last: &usize| {
        let mut code = lines[..=*last].join("\n") + "\n";
        code += &"}".repeat(code.matches('{').count().saturating_sub(code.matches('}').count()));
        code += if code.contains("shader_body") { "" } else { "\nshader_body { }" };
        lactea_hlsl::translate(kind, &code, &Options::default()).err().as_ref() == Some(error)
    };
    (0..lines.len()).filter(|line| lines[*line].contains(';')).find(brings_it).unwrap_or(0)
}

/// Statements that give each `texsize_` its value. One without a sampler has the loop's size.
fn texture_sizes(Translated { interface, .. }: &Translated) -> String {
    let statement = |(slot, source): (usize, &TexSource)| {
        let size = match interface.textures.iter().find(|texture| texture.source == *source) {
            Some(texture) => format!("vec2f(textureDimensions(tex_{}).xy)", texture.hlsl_name),
            None => "mu.c[7].xy".into(),
        };
        format!("pu.texsize[{slot}] = vec4f({size}, 1.0 / {size});")
    };
    interface.texsize_slots.iter().enumerate().map(statement).collect()
}

/// `main` is the loop as this shader sees it.
fn sampled(texture: &TextureBinding, main: &Image) -> Sampled {
    let is_volume = texture.dim == TexDim::D3;
    let image = match &texture.source {
        TexSource::Main if !is_volume => main.clone(),
        TexSource::Blur(level) if !is_volume => Image::Reduced(2 * usize::from(*level) - 1),
        TexSource::Noise(kind) => Image::Named(noise::KINDS[kind.index()].1.into()),
        TexSource::User(name) => Image::Named(name.clone()),
        _ => Image::Named(texture.hlsl_name.clone()),
    };
    Sampled { image, is_volume, filters: texture.filter == Filter::Linear, wraps: texture.address == Address::Wrap }
}

fn validate(wgsl: &str) -> Result<(), String> {
    let module = naga::front::wgsl::parse_str(wgsl).map_err(|error| error.message().to_owned())?;
    let mut validator = naga::valid::Validator::new(Default::default(), Default::default());
    validator.validate(&module).map_err(|error| anyhow::Error::new(error.into_inner()).root_cause().to_string())?;
    SIZE_LIMIT.check(&module)
}
