/*
version: 1
description: Draws a disc. Its motion between ticks is filled in, so it leaves a continuous trail.
group: Sources
params:
  x: { default: 0, range: [-2, 2], unit: heights, help: Horizontal position of the disc. }
  y: { default: 0, range: [-2, 2], unit: heights, help: Vertical position of the disc. }
  radius: { default: 0.05, range: [0, 2], unit: heights, help: The radius of the disc. }
  color: { type: color, default: "#ffffff", help: The colour of the disc. }
  softness: { default: 0, range: [0, 1], help: "Feathers the edge, as a fraction of the radius." }
previous: [x, y]
*/

fn draw(at: vec2f) -> vec4f {
    let path_distance = distance_to_line(at, vec2f(params.previous_x, params.previous_y), vec2f(params.x, params.y));
    return params.color * disc(path_distance, params.radius, params.softness);
}
