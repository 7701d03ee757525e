/*
version: 1
description: Pulls the picture toward a point, or pushes it away.
group: Motion
chain: loop
per_second: true
params:
  strength: { default: 0.2, range: [-2, 2], unit: heights, help: "Positive pulls, negative pushes." }
  radius: { default: 0.3, range: [0.01, 2], unit: heights, help: The distance at which the magnet has half its strength. }
  x: { default: 0, range: [-2, 2], unit: heights, help: Horizontal position of the magnet. }
  y: { default: 0, range: [-2, 2], unit: heights, help: Vertical position of the magnet. }
  twist: { default: 0, range: [-4, 4], help: "Adds a sideways force, so that the picture spirals." }
handle: [x, y]
values:
  pull: strength * step
  sideways: pull * twist
  # Constants of the prelude's `magnet_field`, for the fast path.
  reach: radius * radius
  core: 0.04 * reach
  inward: -pull * reach
  around: -sideways * reach
  # Whether the displacement is small enough for the fast path.
  gentle: sqrt(pull * pull + sideways * sideways) < 0.04 * radius
*/

// Traces the field backward with the midpoint method.
fn warp(at: vec2f) -> vec2f {
    let offset = at - vec2f(params.x, params.y);
    if params.gentle > 0.0 {
        // For a short step, estimate the field at the midpoint from its derivative, which saves a square root.
        let distance_squared = dot(offset, offset);
        let inner = distance_squared + params.core;
        let outer = distance_squared + params.reach;
        let falloff = inverseSqrt(inner * outer * outer);
        let displacement = vec2f(params.inward, params.around) * falloff;
        let falloff_slope = distance_squared * (0.5 * outer + inner) * (falloff * falloff * outer);
        return at - turn(turn(offset, displacement),
            vec2f(1.0 + displacement.x * (falloff_slope - 0.5), -0.5 * displacement.y));
    }
    let force = vec2f(params.pull, params.sideways);
    let midpoint = offset - magnet_field(offset, 0.5 * force, params.radius);
    return at - magnet_field(midpoint, force, params.radius);
}
