/*
version: 1
description: The outline of a regular polygon or a star, drawn swept over the tick.
group: Sources
params:
  x: { default: 0, range: [-2, 2], unit: heights, help: "Its centre, right of the middle." }
  y: { default: 0, range: [-2, 2], unit: heights, help: "Its centre, above the middle." }
  sides: { type: whole, default: 3, range: [3, 32], help: "How many sides, or points of a star." }
  radius: { default: 0.25, range: [0, 2], unit: heights, help: From the centre to a corner. }
  thickness: { default: 0.008, range: [0, 0.5], unit: heights, help: The width of the line. }
  color: { type: color, default: "#ffffff", help: Its colour. }
  star: { default: 0, range: [0, 1], help: Pulls the middle of each side in. }
  fill: { default: 0, range: [0, 1], help: How solid its inside is. }
  angle: { default: 0, range: [-360, 360], unit: degrees, help: Turns it. At 0 a corner points up. }
  spin: { default: 0, range: [-720, 720], unit: degrees per second, help: Keeps it turning. }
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
