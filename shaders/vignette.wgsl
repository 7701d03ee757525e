/*
version: 1
description: Darkens the picture toward its corners. In the loop, trails fade sooner there.
group: Colour and focus
per_second: true
params:
  amount: { default: 0.9, range: [0, 1], help: How much light the corners lose. }
  radius: { default: 0.4, range: [0, 2], unit: heights, help: Where the darkening starts. }
  softness: { default: 0.6, range: [0, 2], unit: heights, help: How much further out it is complete. }
  x: { default: 0, range: [-2, 2], unit: heights, help: "Its centre, right of the middle." }
  y: { default: 0, range: [-2, 2], unit: heights, help: "Its centre, above the middle." }
*/

fn color(light: vec4f, at: vec2f) -> vec4f {
    let ramp = saturate((distance(at, vec2f(params.x, params.y)) - params.radius) / (params.softness + canvas.pixel));
    let gain = 1.0 - params.amount * ramp * ramp * (3.0 - 2.0 * ramp);
    return light * pow(max(gain, 1e-6), params.step);
}
