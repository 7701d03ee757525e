/*
version: 1
description: Makes dark parts, or those of one colour, transparent. It has no rate and acts once per tick.
group: Colour and focus
chain: source
params:
  mode: { choices: [luma, chroma], help: Removes by darkness or by colour. }
  color: { type: color, default: "#00ff00", help: The colour that `chroma` removes. }
  threshold: { default: 0.25, range: [0, 1], help: "What is darker than this, or nearer to the colour, is removed." }
  softness: { default: 0.1, range: [0, 1], help: The width of the step. }
  invert: { default: false, help: Keeps what it would remove. }
  spill: { default: 0.5, range: [0, 1], help: How much of the colour's cast `chroma` drains from what stays. }
*/

// The colour without its brightness, so that a screen in shadow is keyed too.
fn tone(shown: vec3f) -> vec3f {
    return (shown - luma(shown)) / max(brightest(shown), 0.25);
}

fn color(light: vec4f, at: vec2f) -> vec4f {
    let shown = to_screen(light.rgb / max(light.a, 1e-4));
    let by_color = params.mode == MODE_CHROMA;
    let apart = distance(tone(shown), tone(to_screen(params.color.rgb)));
    let kept = saturate((select(luma(shown), apart, by_color) - params.threshold) / max(params.softness, 1e-4));
    let tinge = select(0.0, params.spill * (1.0 - params.invert) * saturate(1.0 - apart), by_color);
    return vec4f(mix(light.rgb, vec3f(luma(light.rgb)), tinge), light.a) * mix(kept, 1.0 - kept, params.invert);
}
