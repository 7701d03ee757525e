/*
version: 1
description: Darkens the picture toward its corners. In the loop, trails fade sooner there.
group: Colour and focus
per_second: true
linear: true
params:
  amount: { default: 0.9, range: [0, 1], help: How much the corners are darkened. }
  radius: { default: 0.4, range: [0, 2], unit: heights, help: The distance from the centre at which the darkening starts. }
  softness: { default: 0.6, range: [0, 2], unit: heights, help: "Feathers the vignette: the distance beyond `radius` at which the darkening is complete." }
  x: { default: 0, range: [-2, 2], unit: heights, help: Horizontal position of the vignette's centre. }
  y: { default: 0, range: [-2, 2], unit: heights, help: Vertical position of the vignette's centre. }
*/

fn color(light: vec4f, at: vec2f) -> vec4f {
    let ramp = saturate((distance(at, vec2f(params.x, params.y)) - params.radius) / (params.softness + canvas.pixel));
    let gain = 1.0 - params.amount * ramp * ramp * (3.0 - 2.0 * ramp);
    return light * pow(max(gain, 1e-6), params.step);
}
