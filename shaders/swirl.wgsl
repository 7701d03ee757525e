/*
version: 1
description: Turns the picture about a point, most at the point and less with distance.
group: Motion
chain: loop
per_second: true
params:
  amount: { default: 90, range: [-720, 720], unit: degrees, help: "The turn at the centre, counter-clockwise." }
  radius: { default: 0.5, range: [0.01, 2], unit: heights, help: "Here the turn is a third of that, and at twice this it ends." }
  x: { default: 0, range: [-2, 2], unit: heights, help: "Its centre, right of the middle." }
  y: { default: 0, range: [-2, 2], unit: heights, help: "Its centre, above the middle." }
values:
  # The angle at the centre in radians, negated because a warp returns the position to read from.
  back: -amount * step * pi() / 180
  reach: 1 / (2 * radius) ^ 2
  # Whether that angle is small enough for the fast path.
  gentle: abs(back) < 0.25
*/

fn warp(at: vec2f) -> vec2f {
    let centre = vec2f(params.x, params.y);
    let offset = at - centre;
    let falloff = saturate(1.0 - dot(offset, offset) * params.reach);
    let squared = falloff * falloff;
    let angle = params.back * squared * squared;
    var rotation: vec2f;
    if params.gentle > 0.0 {
        // For one tick's rotation, the first terms of the Taylor series are accurate to a few millionths.
        let angle_squared = angle * angle;
        rotation = vec2f(1.0 + angle_squared * (angle_squared * (1.0 / 24.0) - 0.5),
            angle - angle * angle_squared * (1.0 / 6.0));
    } else {
        rotation = heading(angle);
    }
    return centre + turn(offset, rotation);
}
