/*
version: 1
description: A disc. When it moves it is drawn swept over the tick, so its trail is a line.
group: Sources
params:
  x: { default: 0, range: [-2, 2], unit: heights, help: "Its centre, right of the middle." }
  y: { default: 0, range: [-2, 2], unit: heights, help: "Its centre, above the middle." }
  radius: { default: 0.05, range: [0, 2], unit: heights, help: Its size. }
  color: { type: color, default: "#ffffff", help: Its colour. }
  softness: { default: 0, range: [0, 1], help: The share of the radius over which it fades. }
previous: [x, y]
*/

fn draw(at: vec2f) -> vec4f {
    let path_distance = distance_to_line(at, vec2f(params.previous_x, params.previous_y), vec2f(params.x, params.y));
    return params.color * disc(path_distance, params.radius, params.softness);
}
