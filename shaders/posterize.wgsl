/*
version: 1
description: Reduces each colour channel to a few levels, or to a bit depth. It applies in full on every tick.
group: Colour and focus
params:
  levels: { type: whole, default: 5, range: [2, 64], help: The number of levels per channel. }
  bits: { type: whole, default: 0, range: [0, 8], help: The bit depth per channel. Overrides `levels` when above 0. }
  dither: { default: 0, range: [0, 1], help: "The amount of ordered (Bayer) dithering, which breaks up banding." }
  grain: { default: 0.004, range: [0.0005, 0.05], curve: log, unit: heights, help: The size of the dither pattern's dots. }
values:
  # The number of steps: one less than the number of levels.
  stairs: (bits == 0) * levels + (bits > 0) * 2 ^ bits - 1
*/

fn color(light: vec4f, at: vec2f) -> vec4f {
    // A 4×4 Bayer matrix interleaves the bits of x xor y and y.
    let cell = vec2i(floor(at / max(params.grain, canvas.pixel)));
    let x_xor_y = cell.x ^ cell.y;
    let rank = f32(((x_xor_y & 1) << 3u) | ((cell.y & 1) << 2u) | (x_xor_y & 2) | ((cell.y & 2) >> 1u));
    let rounding_offset = 0.5 + params.dither * (rank - 7.5) / 16.0;
    return vec4f(from_srgb(floor(to_screen(light.rgb) * params.stairs + rounding_offset) / params.stairs), light.a);
}
