/*
version: 1
description: Raises or lowers the colour saturation, without changing luminance.
group: Colour and focus
per_second: true
params:
  amount: { default: 1.4, range: [0, 8], help: "Multiplies the saturation. 0 is greyscale, and 1 is unchanged." }
values:
  factor: amount ^ step
*/

fn color(light: vec4f, at: vec2f) -> vec4f {
    let grey = luma(light.rgb);
    // Stop where the smallest channel reaches 0. Otherwise a loop would increase the saturation without limit.
    let max_factor = grey / max(grey - min(light.r, min(light.g, light.b)), 1e-9);
    return vec4f(grey + (light.rgb - grey) * min(params.factor, max(max_factor, 1.0)), light.a);
}
