/*
version: 1
description: Scales the picture about a point. In the loop it makes a tunnel.
group: Motion
chain: loop
per_second: true
params:
  amount: { default: 0.5, range: [-4, 4], unit: doublings, help: "The zoom amount. Positive zooms in, so the picture moves outward. 1 doubles its size." }
  x: { default: 0, range: [-2, 2], unit: heights, help: Horizontal position of the zoom's centre. }
  y: { default: 0, range: [-2, 2], unit: heights, help: Vertical position of the zoom's centre. }
values:
  shrink: 0.5 ^ (amount * step)
*/

fn warp(at: vec2f) -> vec2f {
    let centre = vec2f(params.x, params.y);
    return centre + (at - centre) * params.shrink;
}
