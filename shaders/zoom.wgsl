/*
version: 1
description: Scales the picture about a point. In the loop it makes a tunnel.
group: Motion
chain: loop
per_second: true
params:
  amount: { default: 0.5, range: [-4, 4], unit: doublings, help: Positive moves outward. }
  x: { default: 0, range: [-2, 2], unit: heights, help: "The point that stays, right of the middle." }
  y: { default: 0, range: [-2, 2], unit: heights, help: "The point that stays, above the middle." }
values:
  shrink: 0.5 ^ (amount * step)
*/

fn warp(at: vec2f) -> vec2f {
    let centre = vec2f(params.x, params.y);
    return centre + (at - centre) * params.shrink;
}
