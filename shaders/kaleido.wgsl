/*
version: 1
description: Mirrors one wedge of the picture into identical sectors. It has no rate. In the loop it keeps only that wedge, so fold the source too.
group: Motion
params:
  segments: { type: whole, default: 6, range: [1, 32], help: How many mirror-symmetric sectors. }
  angle: { default: 0, range: [-360, 360], unit: degrees, help: Turns the mirrors. At 0 the x axis is one. }
  spin: { default: 0, range: [-720, 720], unit: degrees per second, help: Keeps the mirrors turning. }
  x: { default: 0, range: [-2, 2], unit: heights, help: "Where the mirrors meet, right of the middle." }
  y: { default: 0, range: [-2, 2], unit: heights, help: "Where the mirrors meet, above the middle." }
phases:
  spun: { speed: spin, wrap: 360 }
values:
  sector: 2 * pi() / segments
  cosine: cos((angle + spun) * pi() / 180)
  sine: sin((angle + spun) * pi() / 180)
*/

fn warp(at: vec2f) -> vec2f {
    let centre = vec2f(params.x, params.y);
    let offset = turn(at - centre, vec2f(params.cosine, -params.sine));
    let sectors = floor(angle_of(offset) * params.segments * (1.0 / TAU) + 0.5);
    let wedge = turn(offset, heading(-sectors * params.sector));
    return centre + turn(vec2f(wedge.x, abs(wedge.y)), vec2f(params.cosine, params.sine));
}
