/*
version: 1
description: Moves the picture.
group: Motion
chain: loop
per_second: true
params:
  x: { default: 0, range: [-2, 2], unit: heights, help: The distance to move right. Negative moves left. }
  y: { default: 0, range: [-2, 2], unit: heights, help: The distance to move up. Negative moves down. }
*/

fn warp(at: vec2f) -> vec2f {
    return at - vec2f(params.x, params.y) * params.step;
}
