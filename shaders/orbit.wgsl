/*
version: 1
description: A disc on a Lissajous path, drawn swept over the tick.
group: Sources
params:
  radius: { default: 0.03, range: [0, 1], unit: heights, help: The size of the disc. }
  color: { type: color, default: "#ffffff", help: Its colour. }
  softness: { default: 0, range: [0, 1], help: The share of the radius over which it fades. }
  x: { default: 0, range: [-2, 2], unit: heights, help: "The path's centre, right of the middle." }
  y: { default: 0, range: [-2, 2], unit: heights, help: "The path's centre, above the middle." }
  width: { default: 0.4, range: [0, 2], unit: heights, help: How far the path reaches to each side. }
  height: { default: 0.3, range: [0, 2], unit: heights, help: How far it reaches up and down. }
  speed: { default: 0.23, range: [-4, 4], unit: per second, help: Swings from side to side. }
  ratio: { default: 1.37, range: [0, 8], help: Swings up and down for each one sideways. At 1 the path is an ellipse. }
  phase: { default: 0, range: [-360, 360], unit: degrees, help: Where on the path it starts. }
phases:
  across: { speed: speed }
  upward: { speed: speed * ratio }
values:
  disc_x: x + width * cos(2 * pi() * (across + phase / 360))
  disc_y: y + height * sin(2 * pi() * (upward + phase / 360))
  sharpness: 1 / (1 / canvas_height + softness * radius)
  rim: (radius + 0.5 / canvas_height) * sharpness
  whole: min(2 * radius * canvas_height, 1)
previous: [disc_x, disc_y]
*/

fn draw(at: vec2f) -> vec4f {
    let start = vec2f(params.previous_disc_x, params.previous_disc_y) + drift;
    let path_distance = distance_to_line(at, start, vec2f(params.disc_x, params.disc_y));
    // The prelude's `disc`, with the terms that are the same for every pixel moved into the header's `values`.
    let inside = saturate(params.rim - path_distance * params.sharpness);
    return params.color * (mix(inside, inside * inside * inside, params.softness) * params.whole);
}
