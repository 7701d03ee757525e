/*
version: 1
description: Gives the picture the hues of a palette, and keeps its light and shade.
params:
  palette: { type: palette }
*/

fn color(light: vec4f, at: vec2f) -> vec4f {
    let rgb = saturate(light.rgb);
    let value = brightest(rgb);
    let encoded = sqrt(rgb);
    // Warm colours move up the palette and cool ones down, so that two hues of one brightness stay apart.
    let warmth = dot(encoded, vec3f(0.5, -0.1, -0.4));
    let level = sqrt(mix(luma(rgb), value, 0.3));
    let chosen = palette(saturate(0.04 + 0.92 * level + 0.45 * warmth));
    // The palette's black has no hue, and takes that of the colour after it.
    let beside = palette(0.25);
    let hue = chosen.rgb + 0.002 * beside.rgb / max(brightest(beside.rgb), 1e-4) + 1e-6;
    // Between keeping the largest channel, which shows the palette's exact colours, and keeping the luminance.
    let gain = sqrt(value / brightest(hue) * min(luma(rgb) / luma(hue), value / brightest(hue)));
    return vec4f(mix(light.rgb, hue * gain, chosen.a), light.a);
}
