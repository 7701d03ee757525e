/*
version: 1
description: "A polar coordinate warp: wraps the picture around its centre, or unrolls it. It applies in full on every tick."
group: Motion
params:
  mode:
    choices: [wrap, unroll, tunnel]
    help: "`wrap` puts the bottom edge at the centre, `unroll` does the reverse, and `tunnel` maps the picture onto the inside of a tube."
  radius: { default: 0.7, range: [0.05, 2], unit: heights, help: The radius of the circle that the picture's top edge maps to. }
  repeats: { default: 1, type: whole, range: [1, 16], help: "The number of copies around the circle. With an even number, mirrored copies meet without a seam." }
  spin: { default: 0, range: [-720, 720], unit: degrees per second, help: Rotates the picture continuously around the circle. }
  travel: { default: 0, range: [-4, 4], unit: per second, help: "The flight speed in `tunnel` mode, in copies of the picture per second." }
phases:
  spun: { speed: spin / 360 }
  flown: { speed: travel, wrap: 2 }
*/

fn warp(at: vec2f) -> vec2f {
    let angular =
        (2.0 * fract(angle_of(vec2f(-at.y, -at.x)) / TAU + params.spun) * params.repeats - 1.0) * canvas.extent.x;
    let radial = max(length(at) / params.radius, 1e-3);
    let wrapped = vec2f(angular, select(radial - 0.5, 0.5 / radial + params.flown, params.mode == MODE_TUNNEL));
    let direction = heading(TAU * ((0.5 * at.x / canvas.extent.x + 0.5) / params.repeats - params.spun));
    return select(wrapped, -direction.yx * (at.y + 0.5) * params.radius, params.mode == MODE_UNROLL);
}
