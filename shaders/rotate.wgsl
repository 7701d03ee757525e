/*
version: 1
description: Rotates the picture.
group: Motion
chain: loop
per_second: true
params:
  amount: { default: 30, range: [-720, 720], unit: degrees, help: The rotation angle. Positive is counter-clockwise. }
  spin: { default: 0, range: [-720, 720], unit: degrees per second, help: "Rotates the picture continuously, in any chain." }
  x: { default: 0, range: [-2, 2], unit: heights, help: Horizontal position of the pivot. }
  y: { default: 0, range: [-2, 2], unit: heights, help: Vertical position of the pivot. }
phases:
  spun: { speed: spin * step, wrap: 360 }
values:
  turned: (amount * step + looped * spin * step + (1 - looped) * spun) * pi() / 180
  cosine: cos(turned)
  sine: sin(turned)
*/

fn warp(at: vec2f) -> vec2f {
    let pivot = vec2f(params.x, params.y);
    return pivot + turn(at - pivot, vec2f(params.cosine, -params.sine));
}
