/*
version: 1
description: Chromatic aberration, which moves red outward and blue inward.
group: Colour and focus
per_second: true
params:
  amount: { default: 0.01, range: [-0.5, 0.5], unit: heights, help: How far they move at one height from the centre. }
  x: { default: 0, range: [-2, 2], unit: heights, help: "The centre, right of the middle." }
  y: { default: 0, range: [-2, 2], unit: heights, help: "The centre, above the middle." }
*/

fn color(light: vec4f, at: vec2f) -> vec4f {
    let offset = (at - vec2f(params.x, params.y)) * (params.amount * params.step);
    let red = picture(at - offset);
    let blue = picture(at + offset);
    return vec4f(red.r, light.g, blue.b, (red.a + light.a + blue.a) / 3.0);
}
