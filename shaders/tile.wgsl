/*
version: 1
description: Repeats the picture in a grid, mirrored unless `edge` is `wrap`. It has no rate.
group: Motion
params:
  count: { default: 3, range: [1, 16], help: Copies across and down. }
  scroll: { default: 0, range: [-4, 4], unit: per second, help: Copies that pass to the right each second. }
phases:
  scrolled: { speed: scroll, wrap: 2 }
*/

fn warp(at: vec2f) -> vec2f {
    return at * params.count - vec2f(2.0 * canvas.extent.x * params.scrolled, 0.0);
}
