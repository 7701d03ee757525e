/*
version: 1
description: Draws the outline of a regular polygon or a star. Its motion between ticks is filled in, so it leaves a continuous trail.
group: Sources
params:
  x: { default: 0, range: [-2, 2], unit: heights, help: Horizontal position of the shape. }
  y: { default: 0, range: [-2, 2], unit: heights, help: Vertical position of the shape. }
  sides: { type: whole, default: 3, range: [3, 32], help: "The number of sides of a polygon, or points of a star." }
  radius: { default: 0.25, range: [0, 2], unit: heights, help: The distance from the centre to a corner. }
  thickness: { default: 0.008, range: [0, 0.5], unit: heights, help: The width of the line. }
  color: { type: color, default: "#ffffff", help: The colour of the shape. }
  star: { default: 0, range: [0, 1], help: Makes a star by pulling the middle of each side inward. }
  fill: { default: 0, range: [0, 1], help: The opacity of the fill. }
  angle: { default: 0, range: [-360, 360], unit: degrees, help: "Rotates the shape. At 0, a corner points up." }
  spin: { default: 0, range: [-720, 720], unit: degrees per second, help: Rotates the shape continuously. }
phases:
  spun: { speed: spin, wrap: 360 }
values:
  cosine: cos((angle + spun + 90) * pi() / 180)
  sine: sin((angle + spun + 90) * pi() / 180)
previous: [x, y, radius, cosine, sine]
*/

fn draw(at: vec2f) -> vec4f {
    let previous_local = turn(at - drift - vec2f(params.previous_x, params.previous_y),
        vec2f(params.previous_cosine, -params.previous_sine));
    let local = turn(at - vec2f(params.x, params.y), vec2f(params.cosine, -params.sine));
    let signed_distance = distance_to_polygon(local, params.radius, params.sides, params.star);
    let swept_distance =
        swept(distance_to_polygon(previous_local, params.previous_radius, params.sides, params.star), signed_distance);
    return params.color * max(stroke(swept_distance, params.thickness), params.fill * coverage(signed_distance));
}
