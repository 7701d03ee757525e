/*
version: 1
description: Draws a row of tines through the picture, as a marbler combs floating ink into scallops and feathers.
group: Motion
chain: post
per_second: true
params:
  amount: { default: 0.08, range: [-1, 1], unit: heights, help: How far a tine pulls the picture. }
  spacing: { default: 0.12, range: [0.01, 2], curve: log, unit: heights, help: The distance between tines. }
  sharpness: { default: 0.5, range: [0, 1], help: "From round scallops at 0, to thin spikes at 1." }
  alternate: { default: false, help: "Pulls every second tine the other way, which makes feathers." }
  angle: { default: 90, range: [-360, 360], unit: degrees, help: "The direction of the pull. At 90, it is upward." }
  speed: { default: 0, range: [-4, 4], unit: per second, help: "Slides the comb sideways, in tines per second." }
phases:
  slid: { speed: speed, wrap: 2 }
values:
  cosine: cos(angle * pi() / 180)
  sine: sin(angle * pi() / 180)
  power: 2 + 6 * sharpness
*/

fn warp(at: vec2f) -> vec2f {
    let direction = vec2f(params.cosine, params.sine);
    let place = dot(at, vec2f(direction.y, -direction.x)) / params.spacing - params.slid;
    let tine = round(place);
    let pull = pow(max(1.0 - 2.0 * abs(place - tine), 1e-6), params.power);
    // Taking off the mean pull keeps the picture as a whole in its place.
    let balanced = mix(pull - 1.0 / (params.power + 1.0), pull * (1.0 - 4.0 * fract(0.5 * tine)), params.alternate);
    return at - direction * (balanced * params.amount * params.step);
}
