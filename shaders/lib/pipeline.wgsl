
// Samplers and functions for the code that is generated around effects: edge handling, blending, filtering and
// rounding.

@group(0) @binding(3) var clamping: sampler;
@group(0) @binding(4) var wrapping: sampler;
// A pass holds up to two chain segments, and each reads its input through its own sampler.
@group(0) @binding(5) var first_sampler: sampler;
@group(0) @binding(6) var second_sampler: sampler;

fn clamp_texel(texel: vec2i, size: vec2f) -> vec2i {
    return clamp(texel, vec2i(), vec2i(size) - 1);
}

fn wrap_texel(texel: vec2i, size: vec2f) -> vec2i {
    return texel - vec2i(size * floor((vec2f(texel) + 0.5) / size));
}

// Antialiased coverage of the picture at a warped position, or 1 if the edge mode fills the area outside. common.yaml
// derives `is_open`, and the arguments of `fold`, from the `edge` parameter.
fn picture_coverage(at: vec2f, is_open: f32) -> f32 {
    let inside = saturate((canvas.extent - abs(at)) * canvas.size.y + 0.5);
    return select(inside.x * inside.y, 1.0, is_open > 0.0);
}

// Applies the edge mode (mirror, wrap or clamp), which maps a warped position back into the picture.
fn fold(at: vec2f, period: f32, repeats: f32, mirror: f32) -> vec2f {
    let edge = canvas.extent;
    let repeated = at - (period * edge) * floor(at * (abs(canvas.uv_scale) * repeats) + 0.5 * repeats);
    let mirrored = edge - abs(edge - repeated);
    return select(clamp(repeated, -edge, edge), mirrored, mirror > 0.0);
}

// `fold` for a position less than one picture outside, as after one tick of a warp in the loop. A position inside the
// picture is returned bit for bit.
fn fold_near(at: vec2f, repeats: f32, mirror: f32) -> vec2f {
    let edge = bitcast<vec2f>(bitcast<vec2u>(canvas.extent) | (bitcast<vec2u>(at) & vec2u(SIGN)));
    let outside = select(select(edge, at - (edge + edge), repeats > 0.0), (edge + edge) - at, mirror > 0.0);
    return select(at, outside, abs(at) > canvas.extent);
}

// The displacement from `read_at` to `at`, for `drift`. Zero if it is large enough to be a jump, as at a mirror or a
// wrapped edge.
fn warp_displacement(at: vec2f, read_at: vec2f) -> vec2f {
    let displacement = at - read_at;
    return select(vec2f(), displacement, dot(displacement, displacement) < canvas.dt * canvas.dt * 4.0);
}

// Interpolates between a stage's input and output. An amount of 1 returns `after` exactly, even if `before` is not
// finite.
fn mix_exact(before: vec4f, after: vec4f, amount: f32) -> vec4f {
    return select(mix(before, after, amount), after, amount == 1.0);
}

// Composites premultiplied colours. `mode` indexes the choices of `blend` in common.yaml. Each mode's RGB is what it
// would be if `under` lay on opaque black.
fn blend(under: vec4f, over: vec4f, mode: f32) -> vec4f {
    let uncovered = under * (1.0 - over.a);
    var light = over.rgb + uncovered.rgb;
    light = select(light, under.rgb + over.rgb, mode == 1.0);
    light = select(light, max(under.rgb, over.rgb), mode == 2.0);
    light = select(light, under.rgb + over.rgb - saturate(under.rgb) * saturate(over.rgb), mode == 3.0);
    light = select(light, uncovered.rgb + under.rgb * over.rgb, mode == 4.0);
    light = select(light, uncovered.rgb + abs(under.rgb * over.a - over.rgb), mode == 5.0);
    return vec4f(light, select(over.a + uncovered.a, under.a, mode == 4.0));
}

// Catmull-Rom sampling with five bilinear taps. Along one axis, Catmull-Rom is the linear sample less f(1 - f)/2 times
// the second difference of such samples. The product of the two axes' corrections is left out, which only lowers the
// gain on diagonals, so a feedback loop stays stable. The common shortcut, which drops the corner texels, would not.
fn catmull_rom(picture: texture_2d<f32>, edge_sampler: sampler, uv: vec2f) -> vec4f {
    let size = vec2f(textureDimensions(picture));
    let f = fract(uv * size - 0.5);
    let weights = 0.5 * f * (1.0 - f);
    let texel = vec3f(1.0 / size, 0.0);
    let centre = textureSampleLevel(picture, edge_sampler, uv, 0.0);
    let across = textureSampleLevel(picture, edge_sampler, uv - texel.xz, 0.0)
        + textureSampleLevel(picture, edge_sampler, uv + texel.xz, 0.0);
    let down = textureSampleLevel(picture, edge_sampler, uv - texel.zy, 0.0)
        + textureSampleLevel(picture, edge_sampler, uv + texel.zy, 0.0);
    return centre - weights.x * (across - 2.0 * centre) - weights.y * (down - 2.0 * centre);
}

const SIGN = 0x80000000u;
const EXPONENT = vec4u(0x7f800000u);

// Replaces NaN and infinity with 0, since one NaN in a feedback loop would spread and never clear. This tests the
// exponent bits because fast-math optimisation may remove a floating-point comparison.
fn finite(value: vec4f) -> vec4f {
    return select(value, vec4f(), (bitcast<vec4u>(value) & EXPONENT) == EXPONENT);
}

// Like `finite`, and also clamps to ±4096, which leaves headroom for adding colours before a half float overflows.
fn finite_clamped(value: vec4f) -> vec4f {
    let bits = bitcast<vec4u>(value);
    let magnitude = bits & vec4u(~SIGN);
    let clamped = min(magnitude, vec4u(0x45800000u)) | (bits ^ magnitude);
    return bitcast<vec4f>(select(clamped, vec4u(), bitcast<vec4i>(magnitude) > vec4i(0x7f7fffff)));
}

// Stochastic rounding to half precision: rounds up with a probability equal to the fractional part. The hardware's
// deterministic rounding would stall a slow decay or speed it up.
fn round_stochastically(value: vec4f, texel: vec2i) -> vec4f {
    let clamped = finite_clamped(value);
    let texel_hash = (bitcast<u32>(texel.x) * 0x9e3779b1u) ^ (bitcast<u32>(texel.y) * 0x85ebca77u);
    let random_offset =
        f32(bitcast<i32>(((texel_hash ^ (texel_hash >> 15u)) * 0x846ca68bu + canvas.seed) >> 19u)) * (1.0 / 8192.0);
    // The spacing of half floats (one ULP): 2⁻¹⁰ of the value's power of two, and at least 2⁻²⁴.
    let ulp = max(bitcast<vec4u>(clamped) & EXPONENT, vec4u(0x38800000u)) - 0x05000000u;
    return floor(clamped * bitcast<vec4f>(0x7f000000u - ulp) + random_offset) * bitcast<vec4f>(ulp);
}

// A scene's contribution to a crossfade. Values from 0 to 1 and the excess outside that range have separate weights.
fn fade_share(light: vec4f, weights: vec2f) -> vec4f {
    let visible = saturate(light);
    return visible * weights.x + (light - visible) * weights.y;
}

// Encodes linear light as dithered 8-bit sRGB, scaled by the master brightness.
fn encode_for_screen(light: vec3f, pixel: vec2f, master_brightness: f32) -> vec3f {
    let levels = to_screen(light) * (255.0 * master_brightness);
    // The R2 low-discrepancy sequence dithers without clumps. It stays under half a level, so exact colours stay exact.
    let dither = 0.98 * (fract(dot(pixel, vec2f(0.7548777, 0.5698403))) - 0.5);
    return select(vec3f(), floor(levels + (dither + 0.5)) * (1.0 / 255.0), levels >= vec3f(0.5));
}

// What the output pass writes. The alpha stays linear, and fades with the master brightness.
fn finish_pixel(light: vec4f, pixel: vec2f, master_brightness: f32, least_alpha: f32) -> vec4f {
    let alpha = max(saturate(light.a) * master_brightness, least_alpha);
    return vec4f(encode_for_screen(light.rgb, pixel, master_brightness), alpha);
}
