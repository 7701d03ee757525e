/*
version: 1
description: Twists the picture around a point. The rotation is strongest at that point and falls off with distance.
group: Motion
chain: loop
per_second: true
params:
  amount: { default: 90, range: [-720, 720], unit: degrees, help: The rotation at the swirl's centre. Positive is counter-clockwise. }
  radius: { default: 0.5, range: [0.01, 2], unit: heights, help: The distance at which the rotation falls to a third. It reaches zero at twice this distance. }
  x: { default: 0, range: [-2, 2], unit: heights, help: Horizontal position of the swirl's centre. }
  y: { default: 0, range: [-2, 2], unit: heights, help: Vertical position of the swirl's centre. }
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
