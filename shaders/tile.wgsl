/*
version: 1
description: Repeats the picture in a grid, mirrored unless `edge` is `wrap`. It applies in full on every tick.
group: Motion
params:
  count: { default: 3, range: [1, 16], help: The number of tiles across and down. }
  square: { default: false, help: "Repeats only the picture's central square, mirrored." }
  scroll: { default: 0, range: [-4, 4], unit: per second, help: "The scroll speed to the right, in tiles per second." }
phases:
  scrolled: { speed: scroll, wrap: 2 }
*/

fn warp(at: vec2f) -> vec2f {
    let width = mix(2.0 * canvas.extent.x, 1.0, params.square);
    let tiled = at * params.count - vec2f(width * params.scrolled, 0.0);
    return vec2f(mix(tiled.x, 0.5 - abs(2.0 * fract(0.5 * tiled.x + 0.25) - 1.0), params.square), tiled.y);
}
