/*
version: 1
description: Inverts the colours as displayed (sRGB), giving an opaque negative. It applies in full on every tick, so in the loop it strobes.
group: Colour and focus
params:
  keep_hue: { default: false, help: "Inverts only the lightness, and keeps the hue." }
*/

fn color(light: vec4f, at: vec2f) -> vec4f {
    let encoded = to_screen(light.rgb);
    let same_hue = encoded + 1.0 - brightest(encoded) - min(encoded.r, min(encoded.g, encoded.b));
    return vec4f(from_srgb(saturate(mix(1.0 - encoded, same_hue, params.keep_hue))), 1.0);
}
