/*
version: 1
description: Moves the picture along slowly changing curl noise, which makes trails look like smoke.
group: Motion
chain: loop
per_second: true
params:
  amount: { default: 0.12, range: [-2, 2], unit: heights, help: The approximate distance that the picture moves. }
  scale: { default: 2.5, range: [0.2, 16], curve: log, help: About how many eddies fit in the picture's height. }
  speed: { default: 0.15, range: [0, 4], unit: per second, help: How fast the eddies change. }
  detail: { default: 0.4, range: [0, 1], help: The strength of the smaller eddies. }
phases:
  time: { speed: speed, wrap: 256 }
buffers:
  field: { height: "min(96, max(canvas_height / 2, 48))" }
passes:
  - { run: stir, into: field }
values:
  travel: amount * step
*/

// Fills the velocity field with two octaves of curl noise.
fn stir(at: vec2f, texel: vec2i) -> vec4f {
    let noise_at = at * params.scale + 0.37;
    let fine_octave = curl(vec3f(noise_at * 2.3 + 7.1, 2.0 * params.time + 0.5));
    let velocity = curl(vec3f(noise_at, params.time)) + params.detail * 0.7 * fine_octave;
    // A tick's step is short, so in the loop the velocity at its midpoint follows from the field's slope.
    let change = 0.5 * params.travel * params.looped
        * (velocity.x * dpdx(velocity) / dpdx(at.x) + velocity.y * dpdy(velocity) / dpdy(at.y));
    return vec4f(velocity - change * inverseSqrt(1.0 + dot(change, change)), 0.0, 0.0);
}

// Traces the field backward with the midpoint method.
fn warp(at: vec2f) -> vec2f {
    var velocity = field(at).xy;
    if params.looped == 0.0 {
        velocity = field(at - 0.5 * params.travel * velocity).xy;
    }
    return at - params.travel * velocity;
}
