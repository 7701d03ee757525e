/*
version: 1
description: Paints continuous strokes at a position that you move with the mouse or OSC.
group: Sources
params:
  x: { default: 0, range: [-2, 2], unit: heights, smooth: false, help: Horizontal position of the brush. }
  y: { default: 0, range: [-2, 2], unit: heights, smooth: false, help: Vertical position of the brush. }
  down: { default: true, help: Whether the brush is painting. The left mouse button sets this. }
  radius: { default: 0.02, range: [0, 0.5], unit: heights, help: The radius of the brush. }
  color: { type: color, default: "#ffffff", help: The colour of the brush. }
  softness: { default: 0.3, range: [0, 1], help: "Feathers the edge, as a fraction of the radius." }
pointer: [x, y, down]
previous: [x, y, down]
*/

fn draw(at: vec2f) -> vec4f {
    let end = vec2f(params.x, params.y);
    // While the brush stays down, the stroke continues from its previous position.
    let start = mix(end, vec2f(params.previous_x, params.previous_y) + drift, params.previous_down);
    return params.color * params.down * disc(distance_to_line(at, start, end), params.radius, params.softness);
}
