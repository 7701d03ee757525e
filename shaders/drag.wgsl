/*
version: 1
description: Drags trails along with the source's motion (optical flow). The source's bright areas can also attract or repel them.
group: Motion
chain: loop
per_second: true
params:
  amount: { default: 0.6, range: [-4, 4], help: How much of the source's velocity is passed to nearby trails. }
  pull: { default: 0, range: [-2, 2], unit: heights, help: "Positive pulls trails toward the source, negative pushes them away." }
  radius: { default: 0.12, range: [0.03, 0.4], unit: heights, help: The approximate reach of the effect around the source. }
  inertia: { default: 0.25, range: [0.01, 4], curve: log, unit: seconds, help: How long trails keep moving after the source has passed. }
buffers:
  fine: { height: 144 }
  coarse: { height: 48 }
  density: { height: 48, format: rg32f }
  moments: { height: 48 }
  across: { height: 48 }
  field: { height: 48 }
passes:
  - { run: shrink, into: fine }
  - { run: shrink_again, into: coarse }
  - { run: remember, into: density }
  - { run: measure, into: moments }
  - { run: spread_across, into: across }
  - { run: spread_up, into: field }
values:
  # The coefficient of the low-pass filter that gives the field its inertia.
  follow: 1 - e() ^ (-dt / inertia)
*/

// The size of a grid cell, in picture heights.
const CELL = 1.0 / 48.0;

// Downsamples the source's brightness, in two passes.
fn shrink(at: vec2f, texel: vec2i) -> vec4f {
    return vec4f(saturate(brightest(soften(source_texture, at, 0.25 / 144.0).rgb)));
}

fn shrink_again(at: vec2f, texel: vec2i) -> vec4f {
    return 0.5 * (soften(fine_texture, at, 0.17 * CELL) + soften(fine_texture, at, 0.5 * CELL));
}

// Stores the blurred source of this tick and of the previous one. The square root makes a thin line count almost as
// much as a solid shape.
fn remember(at: vec2f, texel: vec2i) -> vec4f {
    let current = sqrt(0.5 * (soften(coarse_texture, at, 0.5 * CELL).r + soften(coarse_texture, at, 1.2 * CELL).r));
    return vec4f(current, mix(density_texel(texel).r, current, params.first), 0.0, 0.0);
}

// The density, averaged over the two ticks.
fn mean_density(texel: vec2i) -> f32 {
    return dot(density_texel(texel).rg, vec2f(0.5));
}

// Computes the optical flow terms. Summed over a neighbourhood, xy divided by z is the velocity that explains the
// change between ticks. w is the density.
fn measure(at: vec2f, texel: vec2i) -> vec4f {
    let gradient = vec2f(mean_density(texel + vec2i(1, 0)) - mean_density(texel - vec2i(1, 0)),
        mean_density(texel - vec2i(0, 1)) - mean_density(texel + vec2i(0, 1))) / (2.0 * CELL);
    let densities = density_texel(texel).rg;
    return vec4f(gradient * (densities.g - densities.r) / canvas.dt, 0.5 * dot(gradient, gradient), densities.r);
}

// The weights of a 19-tap Gaussian blur.
fn gaussian_weight(tap: i32) -> f32 {
    return exp(-f32(tap * tap) / 24.0) / 8.6;
}

// Blurs the optical flow terms horizontally.
fn spread_across(at: vec2f, texel: vec2i) -> vec4f {
    var sum = vec4f();
    for (var tap = -9; tap <= 9; tap++) {
        sum += gaussian_weight(tap) * moments(at + vec2f(f32(tap) * params.radius / 6.0, 0.0));
    }
    return sum;
}

// Blurs them vertically, and updates the field: xy is the source's velocity, and zw the direction toward the source.
fn spread_up(at: vec2f, texel: vec2i) -> vec4f {
    var sum = vec4f();
    var gradient = vec2f();
    for (var tap = -9; tap <= 9; tap++) {
        let tap_at = at + vec2f(0.0, f32(tap) * params.radius / 6.0);
        let x_step = vec2f(params.radius / 6.0, 0.0);
        let terms = across(tap_at);
        sum += gaussian_weight(tap) * terms;
        gradient += gaussian_weight(tap) * vec2f(0.5 * (across(tap_at + x_step).a - across(tap_at - x_step).a),
            terms.a * f32(tap) / 12.0);
    }
    let velocity = clamp(sum.xy / (sum.z + 0.5), vec2f(-4.0), vec2f(4.0));
    return mix(field_texel(texel), vec4f(velocity, gradient / (length(gradient) + 0.002)), params.follow);
}

fn warp(at: vec2f) -> vec2f {
    let motion = field(at);
    return at - (params.amount * motion.xy + params.pull * motion.zw) * params.step;
}
