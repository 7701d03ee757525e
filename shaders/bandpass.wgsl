/*
version: 1
description: >
  An equaliser for detail: raises or lowers four bands, each the difference between two blurs. In the loop it grows
  Turing patterns from any picture, with small ones inside large ones. It never raises a channel past 1.
group: Colour and focus
chain: loop
per_second: true
params:
  detail: { default: -8, range: [-30, 30], help: "Boosts everything smaller than `size`. Negative smooths it away." }
  fine: { default: 14, range: [-30, 30], help: "Boosts the band just above `size`. In the loop it grows thin veins." }
  medium: { default: 9, range: [-30, 30], help: "Boosts the next larger band. In the loop it grows stripes and cells." }
  coarse: { default: 8, range: [-30, 30], help: "Boosts the largest band. Negative evens the picture out." }
  size: { default: 0.006, range: [0.002, 0.04], curve: log, unit: heights, help: The radius of the smallest blur. }
  ratio: { default: 3, range: [1.5, 4], help: How many times larger each band is than the one before. }
  rivalry:
    default: 0.8
    range: [0, 1]
    help: Lets only the faintest band act at each place, so that patterns nest like the shell of a diatom.
values:
  size2: size * ratio
  size3: size2 * ratio
  size4: size3 * ratio
  # Each blur has about one texel to its radius. Powers of two keep a buffer's size steady while `size` glides.
  rows1: min(canvas_height, 2 ^ round(0.3 - log(2, size)))
  rows2: min(rows1, 2 ^ round(0.5 - log(2, size2)))
  rows3: min(rows2, max(8, 2 ^ round(0.8 - log(2, size3))))
  rows4: min(rows3, max(8, 2 ^ round(0.8 - log(2, size4))))
  # In the loop the detail grows or fades exponentially, so that a long tick cannot overshoot.
  detail_gain: looped * (exp(min(detail * step, 3)) - 1) + (1 - looped) * detail
buffers:
  small: { height: rows1 }
  blur1: { height: rows1 }
  half2: { height: rows2 }
  blur2: { height: rows2 }
  half3: { height: rows3 }
  blur3: { height: rows3 }
  half4: { height: rows4 }
  blur4: { height: rows4 }
  change: { height: rows1 }
passes:
  - { run: shrink, into: small }
  - { run: spread1, into: blur1 }
  - { run: shrink2, into: half2 }
  - { run: spread2, into: blur2 }
  - { run: shrink3, into: half3 }
  - { run: spread3, into: blur3 }
  - { run: shrink4, into: half4 }
  - { run: spread4, into: blur4 }
  - { run: weigh, into: change }
*/

// The bands are taken from the square root of the light, so that dark and bright patterns look equally wide.
fn root(light: vec4f) -> vec4f {
    return sqrt(saturate(light));
}

// Four taps in a diamond. After the square of `soften` they make a round blur, so patterns favour no direction.
fn diamond(image: texture_2d<f32>, at: vec2f, reach: f32) -> vec4f {
    let uv = to_uv(at);
    let offsets = vec3f(canvas.uv_scale * reach, 0.0);
    return 0.25 * (textureSampleLevel(image, clamping, uv + offsets.xz, 0.0)
        + textureSampleLevel(image, clamping, uv - offsets.xz, 0.0)
        + textureSampleLevel(image, clamping, uv + offsets.zy, 0.0)
        + textureSampleLevel(image, clamping, uv - offsets.zy, 0.0));
}

fn shrink(at: vec2f, texel: vec2i) -> vec4f {
    // The roots are taken before the mean. The root of the mean is brighter, and a loop would drift toward white.
    let reach = vec2f(0.45, -0.45) * params.size;
    return 0.25 * (root(picture(at + reach.xx)) + root(picture(at + reach.xy)) + root(picture(at + reach.yx))
        + root(picture(at + reach.yy)));
}

fn spread1(at: vec2f, texel: vec2i) -> vec4f { return diamond(small_texture, at, params.size); }
fn shrink2(at: vec2f, texel: vec2i) -> vec4f { return soften(blur1_texture, at, 0.5 * params.size2); }
fn spread2(at: vec2f, texel: vec2i) -> vec4f { return diamond(half2_texture, at, 0.9 * params.size2); }
fn shrink3(at: vec2f, texel: vec2i) -> vec4f { return soften(blur2_texture, at, 0.5 * params.size3); }
fn spread3(at: vec2f, texel: vec2i) -> vec4f { return diamond(half3_texture, at, 0.9 * params.size3); }
fn shrink4(at: vec2f, texel: vec2i) -> vec4f { return soften(blur3_texture, at, 0.5 * params.size4); }
fn spread4(at: vec2f, texel: vec2i) -> vec4f { return diamond(half4_texture, at, 0.9 * params.size4); }

// Sums all that the blurs add to the picture, so that the pass at the canvas's size reads only one buffer.
fn weigh(at: vec2f, texel: vec2i) -> vec4f {
    let first = blur1_texel(texel);
    let second = blur2(at);
    let third = blur3(at);
    let fine = first - second;
    let medium = second - third;
    let coarse = third - blur4(at);
    let plain = params.fine * fine + params.medium * medium + params.coarse * coarse;

    // McCabe's multi-scale rule, softened: the faintest band wins, and pushes by its sign alone.
    let fine_claim = faintness(fine);
    let medium_claim = faintness(medium);
    let coarse_claim = faintness(coarse);
    let winner = (params.fine * push(fine) * fine_claim + params.medium * push(medium) * medium_claim
        + params.coarse * push(coarse) * coarse_claim) / (fine_claim + medium_claim + coarse_claim);
    return mix(plain, winner, params.rivalry) * params.step - params.detail_gain * first;
}

fn faintness(band: vec4f) -> vec4f {
    let power = band * band + 0.0002;
    return 1.0 / (power * power);
}

fn push(band: vec4f) -> vec4f {
    return 0.15 * band * inverseSqrt(band * band + 0.0002);
}

fn color(light: vec4f, at: vec2f) -> vec4f {
    let level = root(light).rgb;
    let wanted = params.detail_gain * level + change(at).rgb;
    // A change slows as it nears black or white, which rounds the patterns off and keeps a loop bounded.
    let room = min(2.0 * select(level, 1.0 - level, wanted > vec3f()), vec3f(1.0));
    let changed = saturate(level + wanted * room);
    let result = light.rgb + changed * changed - level * level;
    return vec4f(result, max(light.a, saturate(brightest(result))));
}
