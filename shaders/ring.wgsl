/*
version: 1
description: Draws the outline of a circle, whole or in arcs. Its motion between ticks is filled in, so it leaves a continuous trail.
group: Sources
params:
  x: { default: 0, range: [-2, 2], unit: heights, help: Horizontal position of the ring. }
  y: { default: 0, range: [-2, 2], unit: heights, help: Vertical position of the ring. }
  radius: { default: 0.25, range: [0, 2], unit: heights, help: The radius of the ring. }
  thickness: { default: 0.008, range: [0, 0.5], unit: heights, help: The width of the line. }
  color: { type: color, default: "#ffffff", help: The colour of the ring. }
  arcs: { type: whole, default: 1, range: [1, 128], help: "The number of arcs, when `gap` is above 0." }
  gap: { default: 0, range: [0, 1], help: The fraction of the circle that is left as gaps between arcs. }
  angle: { default: 0, range: [-360, 360], unit: degrees, help: Rotates the arcs. }
  spin: { default: 0, range: [-720, 720], unit: degrees per second, help: Rotates the arcs continuously. }
phases:
  spun: { speed: spin, wrap: 360 }
values:
  turns: (angle + spun) / 360
  # The rotation during one tick, in turns. Arcs are lengthened by this, so that their trails have no gaps.
  smear: abs(spin) * dt / 360
previous: [x, y, radius]
*/

fn draw(at: vec2f) -> vec4f {
    let offset = at - vec2f(params.x, params.y);
    let previous_distance = distance(at - drift, vec2f(params.previous_x, params.previous_y)) - params.previous_radius;
    let radial_distance = swept(previous_distance, length(offset) - params.radius);
    let from_arc_centre = abs(fract((angle_of(offset) / TAU - params.turns) * params.arcs + 0.5) - 0.5);
    let arc_distance = max((from_arc_centre - 0.5 * (1.0 - params.gap)) / params.arcs - 0.5 * params.smear, 0.0) * TAU
        * length(offset);
    return params.color * stroke(length(vec2f(radial_distance, arc_distance)), params.thickness);
}
