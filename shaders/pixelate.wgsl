/*
version: 1
description: Pixelates the picture into a mosaic of squares or hexagons. It applies in full on every tick.
group: Motion
params:
  size: { default: 0.025, range: [0.001, 0.5], curve: log, unit: heights, help: The width of a cell. }
  shape: { choices: [square, hexagon], help: The shape of a cell. }
  gap: { default: 0, range: [0, 1], help: "The gap between cells, as a fraction of their size. Above 0, cells are round, like an LED wall." }
*/

fn color(light: vec4f, at: vec2f) -> vec4f {
    // A hexagon's centre is the nearer of the centres in two offset rectangular grids.
    let pitch = params.size * vec2f(1.0, select(1.0, sqrt(3.0), params.shape == SHAPE_HEXAGON));
    let middle = (floor(at / pitch) + 0.5) * pitch;
    let corner = floor(at / pitch + 0.5) * pitch;
    let centre = select(middle, corner, params.shape == SHAPE_HEXAGON && distance(at, corner) < distance(at, middle));
    let dot_coverage = disc(distance(at, centre), 0.5 * params.size * (1.0 - params.gap), 0.0);
    return soften(picture_texture, centre, 0.25 * params.size) * select(1.0, dot_coverage, params.gap > 0.0);
}
