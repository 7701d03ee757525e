/*
version: 1
description: Shows the picture in coarse squares or hexagons. It has no rate.
group: Motion
params:
  size: { default: 0.025, range: [0.001, 0.5], curve: log, unit: heights, help: The width of a cell. }
  shape: { choices: [square, hexagon], help: The shape of a cell. }
*/

fn warp(at: vec2f) -> vec2f {
    // Hexagons are the nearer centre of two rectangular grids.
    let pitch = params.size * vec2f(1.0, select(1.0, sqrt(3.0), params.shape == SHAPE_HEXAGON));
    let middle = (floor(at / pitch) + 0.5) * pitch;
    let corner = floor(at / pitch + 0.5) * pitch;
    return select(middle, corner, params.shape == SHAPE_HEXAGON && distance(at, corner) < distance(at, middle));
}
