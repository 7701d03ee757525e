
// What the generated code around effects uses.

@group(0) @binding(3) var clamping: sampler;
@group(0) @binding(4) var wrapping: sampler;
@group(0) @binding(5) var first_sampler: sampler;
@group(0) @binding(6) var second_sampler: sampler;

fn clamp_texel(texel: vec2i, size: vec2f) -> vec2i {
    return clamp(texel, vec2i(), vec2i(size) - 1);
}

fn wrap_texel(texel: vec2i, size: vec2f) -> vec2i {
    return texel - vec2i(size * floor((vec2f(texel) + 0.5) / size));
}

// How much of the picture lies at a warped place. common.yaml derives `open`, and the numbers of a fold, from `edge`.
fn within(at: vec2f, open: f32) -> f32 {
    let inside = saturate((canvas.extent - abs(at)) * canvas.size.y + 0.5);
    return select(inside.x * inside.y, 1.0, open > 0.0);
}

// Brings a warped place back into the picture.
fn fold(at: vec2f, period: f32, repeats: f32, mirror: f32) -> vec2f {
    let edge = canvas.extent;
    let repeated = at - (period * edge) * floor(at * (abs(canvas.uv_scale) * repeats) + 0.5 * repeats);
    let mirrored = edge - abs(edge - repeated);
    return select(clamp(repeated, -edge, edge), mirrored, mirror > 0.0);
}

// The same for a place less than one picture away, as after a tick's step in the loop. What lies inside stays to the bit.
fn fold_near(at: vec2f, repeats: f32, mirror: f32) -> vec2f {
    let edge = bitcast<vec2f>(bitcast<vec2u>(canvas.extent) | (bitcast<vec2u>(at) & vec2u(SIGN)));
    let outside = select(select(edge, at - (edge + edge), repeats > 0.0), (edge + edge) - at, mirror > 0.0);
    return select(at, outside, abs(at) > canvas.extent);
}

// A fold or a wrapped edge jumps, and carries nothing.
fn carried_by(at: vec2f, read_at: vec2f) -> vec2f {
    let moved = at - read_at;
    return select(vec2f(), moved, dot(moved, moved) < canvas.dt * canvas.dt * 4.0);
}

// A full portion replaces the light exactly, even light that is not finite.
fn lay(before: vec4f, after: vec4f, portion: f32) -> vec4f {
    return select(mix(before, after, portion), after, portion == 1.0);
}

// The modes are in the order of `blend` in common.yaml. Each is what it would be over black.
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

// Nine bilinear reads stand for the sixteen texels. Leaving out the corners would make a loop unstable.
fn catmull_rom(picture: texture_2d<f32>, edges: sampler, uv: vec2f) -> vec4f {
    let size = vec2f(textureDimensions(picture));
    let centre = floor(uv * size - 0.5) + 0.5;
    let f = uv * size - centre;
    let before = f * (-0.5 + f * (1.0 - 0.5 * f));
    let after = f * f * (0.5 * f - 0.5);
    let middle = 1.0 - before - after;
    let lean = f * (0.5 + f * (2.0 - 1.5 * f)) / middle;
    let x = (centre.x + vec3f(-1.0, lean.x, 2.0)) / size.x;
    let y = (centre.y + vec3f(-1.0, lean.y, 2.0)) / size.y;
    let across = vec3f(before.x, middle.x, after.x);
    return before.y * weighted_row(picture, edges, x, y[0], across)
        + middle.y * weighted_row(picture, edges, x, y[1], across)
        + after.y * weighted_row(picture, edges, x, y[2], across);
}

fn weighted_row(picture: texture_2d<f32>, edges: sampler, x: vec3f, y: f32, weights: vec3f) -> vec4f {
    return weights[0] * textureSampleLevel(picture, edges, vec2f(x[0], y), 0.0)
        + weights[1] * textureSampleLevel(picture, edges, vec2f(x[1], y), 0.0)
        + weights[2] * textureSampleLevel(picture, edges, vec2f(x[2], y), 0.0);
}

const SIGN = 0x80000000u;
const EXPONENT = vec4u(0x7f800000u);

// One NaN in a loop would spread and stay. Fast maths may drop a comparison, but not a test of the bits.
fn finite(value: vec4f) -> vec4f {
    return select(value, vec4f(), (bitcast<vec4u>(value) & EXPONENT) == EXPONENT);
}

// The same, and within 4096, which leaves room to add light up before a half float overflows.
fn scrub(value: vec4f) -> vec4f {
    let bits = bitcast<vec4u>(value);
    let size = bits & vec4u(~SIGN);
    let kept = min(size, vec4u(0x45800000u)) | (bits ^ size);
    return bitcast<vec4f>(select(kept, vec4u(), bitcast<vec4i>(size) > vec4i(0x7f7fffff)));
}

// Rounds to a half float by chance, up or down in proportion. The hardware's own rounding would
// stall a slow decay, or hurry it.
fn settle(value: vec4f, texel: vec2i) -> vec4f {
    let light = scrub(value);
    let mixed = (bitcast<u32>(texel.x) * 0x9e3779b1u) ^ (bitcast<u32>(texel.y) * 0x85ebca77u);
    let chance = f32(bitcast<i32>(((mixed ^ (mixed >> 15u)) * 0x846ca68bu + canvas.seed) >> 19u)) * (1.0 / 8192.0);
    // The gap between half floats: 2⁻¹⁰ of the value's power of two, and at least 2⁻²⁴.
    let gap = max(bitcast<vec4u>(light) & EXPONENT, vec4u(0x38800000u)) - 0x05000000u;
    return floor(light * bitcast<vec4f>(0x7f000000u - gap) + chance) * bitcast<vec4f>(gap);
}

// What a scene adds to the mix of a fade.
fn share_of(light: vec4f, share: vec2f) -> vec4f {
    let visible = saturate(light);
    return visible * share.x + (light - visible) * share.y;
}

fn for_screen(light: vec3f, pixel: vec2f, master: f32) -> vec4f {
    let levels = to_screen(light) * (255.0 * master);
    // A low-discrepancy pattern has no clumps, and staying under half a level leaves exact colours exact.
    let dither = 0.98 * (fract(dot(pixel, vec2f(0.7548777, 0.5698403))) - 0.5);
    return vec4f(select(vec3f(), floor(levels + (dither + 0.5)) * (1.0 / 255.0), levels >= vec3f(0.5)), 1.0);
}
