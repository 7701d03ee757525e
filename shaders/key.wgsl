/*
version: 1
description: "A luma or chroma key: makes dark areas, or areas of one colour, transparent. It applies in full on every tick."
group: Colour and focus
chain: source
params:
  mode: { choices: [luma, chroma], help: "`luma` removes dark areas. `chroma` removes one colour, such as a green screen." }
  color: { type: color, default: "#00ff00", help: The colour that `chroma` removes. }
  threshold: { default: 0.25, range: [0, 1], help: "The key threshold. Areas darker than this (`luma`), or closer than this to the key colour (`chroma`), are removed." }
  softness: { default: 0.1, range: [0, 1], help: "Feathers the key: the width of the transition from transparent to opaque." }
  invert: { default: false, help: "Inverts the key, swapping what is kept and what is removed." }
  spill: { default: 0.5, range: [0, 1], help: "Spill suppression: how much of the key colour's cast `chroma` removes from what is kept." }
*/

// A colour's chromaticity. Ignoring brightness lets the key remove the parts of a green screen that are in shadow.
fn chromaticity(encoded: vec3f) -> vec3f {
    return (encoded - luma(encoded)) / max(brightest(encoded), 0.25);
}

fn color(light: vec4f, at: vec2f) -> vec4f {
    let encoded = to_screen(light.rgb / max(light.a, 1e-4));
    let is_chroma = params.mode == MODE_CHROMA;
    let key_distance = distance(chromaticity(encoded), chromaticity(to_screen(params.color.rgb)));
    let matte =
        saturate((select(luma(encoded), key_distance, is_chroma) - params.threshold) / max(params.softness, 1e-4));
    let despill = select(0.0, params.spill * (1.0 - params.invert) * saturate(1.0 - key_distance), is_chroma);
    return vec4f(mix(light.rgb, vec3f(luma(light.rgb)), despill), light.a) * mix(matte, 1.0 - matte, params.invert);
}
