/*
version: 1
description: Makes the source a magnet for its own trails. Its motion drags them along, and its brightness pulls or pushes them.
group: Motion
chain: loop
per_second: true
params:
  amount: { default: 0.6, range: [-4, 4], help: "How much of the source's own velocity nearby light takes on." }
  pull: { default: 0, range: [-2, 2], unit: heights, help: "Positive pulls light toward the source, negative pushes it away." }
  radius: { default: 0.12, range: [0.03, 0.4], unit: heights, help: About how far it reaches. }
  inertia: { default: 0.25, range: [0.01, 4], curve: log, unit: seconds, help: How long a wake keeps moving. }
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
  follow: 1 - e() ^ (-dt / inertia)
*/

const CELL = 1.0 / 48.0;

fn shrink(at: vec2f, texel: vec2i) -> vec4f {
    return vec4f(saturate(brightest(soften(source_texture, at, 0.25 / 144.0).rgb)));
}

fn shrink_again(at: vec2f, texel: vec2i) -> vec4f {
    return 0.5 * (soften(fine_texture, at, 0.17 * CELL) + soften(fine_texture, at, 0.5 * CELL));
}

// The blurred source, now and a tick ago. The root lets a thin line count nearly as a solid shape does.
fn remember(at: vec2f, texel: vec2i) -> vec4f {
    let now = sqrt(0.5 * (soften(coarse_texture, at, 0.5 * CELL).r + soften(coarse_texture, at, 1.2 * CELL).r));
    return vec4f(now, mix(density_texel(texel).r, now, params.first), 0.0, 0.0);
}

fn level(texel: vec2i) -> f32 {
    return dot(density_texel(texel).rg, vec2f(0.5));
}

// Optical flow: the velocity that explains the change is the sum of the first two over the sum of the third.
fn measure(at: vec2f, texel: vec2i) -> vec4f {
    let slope = vec2f(level(texel + vec2i(1, 0)) - level(texel - vec2i(1, 0)), level(texel - vec2i(0, 1)) - level(texel + vec2i(0, 1))) / (2.0 * CELL);
    let here = density_texel(texel).rg;
    return vec4f(slope * (here.g - here.r) / canvas.dt, 0.5 * dot(slope, slope), here.r);
}

fn bell(tap: i32) -> f32 {
    return exp(-f32(tap * tap) / 24.0) / 8.6;
}

fn spread_across(at: vec2f, texel: vec2i) -> vec4f {
    var sum = vec4f();
    for (var tap = -9; tap <= 9; tap++) {
        sum += bell(tap) * moments(at + vec2f(f32(tap) * params.radius / 6.0, 0.0));
    }
    return sum;
}

fn spread_up(at: vec2f, texel: vec2i) -> vec4f {
    var sum = vec4f();
    var uphill = vec2f();
    for (var tap = -9; tap <= 9; tap++) {
        let place = at + vec2f(0.0, f32(tap) * params.radius / 6.0);
        let aside = vec2f(params.radius / 6.0, 0.0);
        let here = across(place);
        sum += bell(tap) * here;
        uphill += bell(tap) * vec2f(0.5 * (across(place + aside).a - across(place - aside).a), here.a * f32(tap) / 12.0);
    }
    let velocity = clamp(sum.xy / (sum.z + 0.5), vec2f(-4.0), vec2f(4.0));
    return mix(field_texel(texel), vec4f(velocity, uphill / (length(uphill) + 0.002)), params.follow);
}

fn warp(at: vec2f) -> vec2f {
    let here = field(at);
    return at - (params.amount * here.xy + params.pull * here.zw) * params.step;
}
