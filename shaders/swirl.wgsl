/*
version: 1
description: Turns the picture about a point, most at the point and less with distance.
group: Motion
chain: loop
per_second: true
params:
  amount: { default: 90, range: [-720, 720], unit: degrees, help: "The turn at the centre, counter-clockwise." }
  radius: { default: 0.5, range: [0.01, 2], unit: heights, help: "Here the turn is a third of that, and at twice this it ends." }
  x: { default: 0, range: [-2, 2], unit: heights, help: "Its centre, right of the middle." }
  y: { default: 0, range: [-2, 2], unit: heights, help: "Its centre, above the middle." }
values:
  back: -amount * step * pi() / 180
  reach: 1 / (2 * radius) ^ 2
*/

fn warp(at: vec2f) -> vec2f {
    let centre = vec2f(params.x, params.y);
    let offset = at - centre;
    let near = max(1.0 - dot(offset, offset) * params.reach, 0.0);
    let squared = near * near;
    return centre + turn(offset, heading(params.back * squared * squared));
}
