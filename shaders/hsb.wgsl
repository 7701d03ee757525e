/*
version: 1
description: >
  Shifts and scales hue, saturation and brightness, like an analogue video synthesiser. A value that leaves its range
  stops there (`clamp`), comes back in at the other end (`wrap`) or turns round (`fold`). In the loop, `wrap` makes
  hard bands that travel, while `fold` holds a value at the end of its range, as `clamp` does.
group: Colour and focus
chain: loop
per_second: true
params:
  hue: { default: 60, range: [-720, 720], unit: degrees, help: Shifts the hue. 120 turns red into green. }
  hue_scale: { default: 1, range: [0.06, 16], curve: log, help: "Spreads hues away from `centre`, or gathers them." }
  hue_edge: { choices: [clamp, wrap, fold], default: wrap, help: What a hue does at the ends of `span`. }
  centre: { default: 0, range: [-360, 360], unit: degrees, help: "The hue in the middle of `span`. 0 is red." }
  span: { default: 360, range: [1, 360], unit: degrees, help: The range of hues allowed. Narrow it for a scheme. }
  saturation: { default: 0, range: [-4, 4], help: Is added to the saturation. Greys take the hue of `centre`. }
  saturation_scale: { default: 1, range: [0.06, 16], curve: log, help: Multiplies the saturation. }
  saturation_edge: { choices: [clamp, wrap, fold], help: What the saturation does at grey and at full colour. }
  brightness: { default: 0, range: [-4, 4], help: Is added to the brightness. Transparent areas stay empty. }
  brightness_scale: { default: 1, range: [0.06, 16], curve: log, help: Multiplies the brightness. }
  brightness_edge: { choices: [clamp, wrap, fold], help: What the brightness does at black and at full. }
values:
  # Hues are measured in turns from `middle`.
  middle: centre / 360
  width: span / 360
  hue_gain: hue_scale ^ step
  saturation_gain: saturation_scale ^ step
  brightness_gain: brightness_scale ^ step
*/

// Brings a value back between 0 and 1. A value that is already there, even at an end, is left alone.
fn confine(value: f32, edge: f32) -> f32 {
    let wrapped = select(fract(value), saturate(value), abs(value - 0.5) < 0.50001);
    let folded = 1.0 - abs(1.0 - 2.0 * fract(0.5 * value));
    return select(select(saturate(value), wrapped, edge == HUE_EDGE_WRAP), folded, edge == HUE_EDGE_FOLD);
}

// The hue in turns from red, on the colour hexagon.
fn hue_of(rgb: vec3f, top: f32, chroma: f32) -> f32 {
    let sixths = (rgb.gbr - rgb.brg) / max(chroma, 1e-6) + vec3f(0.0, 2.0, 4.0);
    return select(select(sixths.b, sixths.g, top == rgb.g), sixths.r, top == rgb.r) / 6.0;
}

fn color(light: vec4f, at: vec2f) -> vec4f {
    // The exact sRGB curve, since a loop would accumulate the error of a cheaper one.
    let encoded = to_srgb(saturate(light.rgb));
    let top = brightest(encoded);
    let chroma = top + brightest(-encoded);
    let from_middle = select(0.0, fract(hue_of(encoded, top, chroma) - params.middle + 0.5) - 0.5, chroma > 1e-4);
    // The loop blurs the two ends of `span` into hues outside it. If those wrapped too, the seam would churn to grey.
    let limit = mix(0.5, 0.5 * params.width, params.looped);
    let turned = clamp(from_middle, -limit, limit) * params.hue_gain + params.hue * params.step / 360.0;
    let tone = params.middle + params.width * (confine(turned / params.width + 0.5, params.hue_edge) - 0.5);
    let purity = confine(chroma / max(top, 1e-6) * params.saturation_gain + params.saturation * params.step,
        params.saturation_edge);
    // Without this, an empty picture would rise and wrap all at once.
    let presence = saturate(50.0 * max(light.a, brightest(light.rgb)));
    let level = confine(top * params.brightness_gain + params.brightness * params.step, params.brightness_edge);
    let pure = saturate(abs(6.0 * fract(tone + vec3f(0.0, 2.0, 1.0) / 3.0) - 3.0) - 1.0);
    let rgb = from_srgb(mix(top, level, presence) * mix(vec3f(1.0), pure, purity));
    return vec4f(rgb, saturate(max(light.a, brightest(rgb))));
}
