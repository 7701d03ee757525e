/*
version: 1
description: Ripples the picture sideways with a travelling sine wave, straight or in rings.
group: Motion
per_second: true
params:
  amount: { default: 0.03, range: [-1, 1], unit: heights, help: How far a crest moves the picture. }
  length: { default: 0.3, range: [0.01, 4], curve: log, unit: heights, help: "The wavelength, from crest to crest." }
  speed: { default: 0.25, range: [-8, 8], unit: per second, help: Crests that pass each second. }
  angle: { default: 0, range: [-360, 360], unit: degrees, help: The direction in which a straight wave travels. }
  form: { choices: [straight, rings], help: "Straight waves, or rings that travel out from the picture's centre." }
phases:
  travelled: { speed: speed }
values:
  cosine: cos(angle * pi() / 180)
  sine: sin(angle * pi() / 180)
*/

fn warp(at: vec2f) -> vec2f {
    let direction =
        select(vec2f(params.cosine, params.sine), at * inverseSqrt(dot(at, at) + 1e-4), params.form == FORM_RINGS);
    let displacement = heading(TAU * (dot(at, direction) / params.length - params.travelled)).y;
    return at - vec2f(-direction.y, direction.x) * (displacement * params.amount * params.step);
}
