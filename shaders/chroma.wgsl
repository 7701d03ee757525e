/*
version: 1
description: Chromatic aberration, which moves red outward and blue inward.
group: Colour and focus
per_second: true
linear: true
params:
  amount: { default: 0.01, range: [-0.5, 0.5], unit: heights, help: "How far red and blue shift, measured one picture height from the centre." }
  x: { default: 0, range: [-2, 2], unit: heights, help: Horizontal position of the effect's centre. }
  y: { default: 0, range: [-2, 2], unit: heights, help: Vertical position of the effect's centre. }
*/

fn color(light: vec4f, at: vec2f) -> vec4f {
    let offset = (at - vec2f(params.x, params.y)) * (params.amount * params.step);
    let red = picture(at - offset);
    let blue = picture(at + offset);
    return vec4f(red.r, light.g, blue.b, (red.a + light.a + blue.a) / 3.0);
}
