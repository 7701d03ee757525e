/*
version: 1
description: Bends the picture around its centre, or unrolls it. It has no rate.
group: Motion
params:
  mode:
    choices: [wrap, unroll, tunnel]
    help: "`wrap` puts the bottom edge at the centre, `unroll` undoes that, `tunnel` lays the picture on a tube's wall."
  radius: { default: 0.7, range: [0.05, 2], unit: heights, help: Where the top edge lies. }
  repeats: { default: 1, type: whole, range: [1, 16], help: "Copies around the circle. With an even number, mirrored copies meet without a seam." }
  spin: { default: 0, range: [-720, 720], unit: degrees per second, help: Keeps it turning. }
  travel: { default: 0, range: [-4, 4], unit: per second, help: "In `tunnel`, the pictures flown through each second." }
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
