/*
version: 1
description: Paints at a point that OSC or the mouse moves, in unbroken strokes.
group: Sources
params:
  x: { default: 0, range: [-2, 2], unit: heights, smooth: false, help: "The point, right of the middle." }
  y: { default: 0, range: [-2, 2], unit: heights, smooth: false, help: "The point, above the middle." }
  down: { default: true, help: Whether it touches the picture. The left mouse button sets this. }
  radius: { default: 0.02, range: [0, 0.5], unit: heights, help: Its size. }
  color: { type: color, default: "#ffffff", help: Its colour. }
  softness: { default: 0.3, range: [0, 1], help: The share of the radius over which it fades. }
pointer: [x, y, down]
previous: [x, y, down]
*/

fn draw(at: vec2f) -> vec4f {
    let end = vec2f(params.x, params.y);
    // While the brush stays down, the stroke continues from its previous position.
    let start = mix(end, vec2f(params.previous_x, params.previous_y) + drift, params.previous_down);
    return params.color * params.down * disc(distance_to_line(at, start, end), params.radius, params.softness);
}
