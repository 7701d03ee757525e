/*
version: 1
description: >
  Displaces red, green and blue separately, each along its own slope in a map. In the loop, the colours part and grow
  into cells and veins.
group: Motion
chain: loop
per_second: true
params:
  map: { type: image, default: picture, help: "What steers the motion: `picture`, `source`, a layer or an image file." }
  amount: { default: -0.05, range: [-1, 1], unit: heights, help: "Positive draws each colour in, negative spreads it." }
  angle: { default: 0, range: [-180, 180], unit: degrees, help: "Turns the motion. At 90, it follows the contours." }
  radius: { default: 0.01, range: [0.003, 0.05], curve: log, unit: heights, help: The size of the shapes that steer. }
values:
  rows: min(canvas_height, 2 ^ ceil(log(2, 1 / radius)))
  reach: max(radius, 1 / canvas_height)
  cosine: cos(angle * pi() / 180) * amount * step
  sine: sin(angle * pi() / 180) * amount * step
buffers:
  fine: { height: "min(canvas_height, 2 * rows)" }
  coarse: { height: rows }
passes:
  - { run: shrink, into: fine }
  - { run: shrink_again, into: coarse }
*/

fn shrink(at: vec2f, texel: vec2i) -> vec4f {
    return vec4f(to_screen(soften(map_texture, at, 0.25 * params.reach).rgb), 0.0);
}

fn shrink_again(at: vec2f, texel: vec2i) -> vec4f {
    return soften(fine_texture, at, 0.55 * params.reach);
}

// Reads the picture upstream. A steep slope pushes little harder than a moderate one.
fn upstream(at: vec2f, slope: vec2f) -> vec4f {
    return picture(at - turn(slope * inverseSqrt(25.0 + dot(slope, slope)), vec2f(params.cosine, params.sine)));
}

fn color(light: vec4f, at: vec2f) -> vec4f {
    let reach = vec2f(params.reach, 0.0);
    let across = (coarse(at + reach) - coarse(at - reach)) * (0.5 / params.reach);
    let up = (coarse(at + reach.yx) - coarse(at - reach.yx)) * (0.5 / params.reach);
    let red = upstream(at, vec2f(across.r, up.r));
    let green = upstream(at, vec2f(across.g, up.g));
    let blue = upstream(at, vec2f(across.b, up.b));
    return vec4f(red.r, green.g, blue.b, max(red.a, max(green.a, blue.a)));
}
