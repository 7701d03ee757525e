/*
version: 1
description: Pulls light toward a point, or pushes it away.
group: Motion
chain: loop
per_second: true
params:
  strength: { default: 0.2, range: [-2, 2], unit: heights, help: "Positive pulls, negative pushes." }
  radius: { default: 0.3, range: [0.01, 2], unit: heights, help: Here it has half its strength. }
  x: { default: 0, range: [-2, 2], unit: heights, help: "The point, right of the middle." }
  y: { default: 0, range: [-2, 2], unit: heights, help: "The point, above the middle." }
  twist: { default: 0, range: [-4, 4], help: "Adds a sideways force, so that light spirals." }
values:
  pull: strength * step
  sideways: pull * twist
*/

fn warp(at: vec2f) -> vec2f {
    let force = vec2f(params.pull, params.sideways);
    let offset = at - vec2f(params.x, params.y);
    let halfway = offset - magnet_field(offset, 0.5 * force, params.radius);
    return at - magnet_field(halfway, force, params.radius);
}
