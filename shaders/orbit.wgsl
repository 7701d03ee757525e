/*
version: 1
description: Draws a disc that moves along a Lissajous path. Its motion between ticks is filled in, so it leaves a continuous trail.
group: Sources
params:
  radius: { default: 0.03, range: [0, 1], unit: heights, help: The radius of the disc. }
  color: { type: color, default: "#ffffff", help: The colour of the disc. }
  softness: { default: 0, range: [0, 1], help: "Feathers the edge, as a fraction of the radius." }
  x: { default: 0, range: [-2, 2], unit: heights, help: Horizontal position of the path's centre. }
  y: { default: 0, range: [-2, 2], unit: heights, help: Vertical position of the path's centre. }
  width: { default: 0.4, range: [0, 2], unit: heights, help: How far the path reaches to each side. }
  height: { default: 0.3, range: [0, 2], unit: heights, help: How far the path reaches up and down. }
  speed: { default: 0.23, range: [-4, 4], unit: per second, help: Side-to-side cycles per second. }
  ratio: { default: 1.37, range: [0, 8], help: "Vertical cycles per horizontal cycle. At 1, the path is an ellipse." }
  phase: { default: 0, range: [-360, 360], unit: degrees, help: The disc's starting point on the path. }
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
