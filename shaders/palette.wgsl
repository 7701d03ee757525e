/*
version: 1
description: A gradient map, which colours the picture by its brightness. It applies in full on every tick.
group: Colour and focus
params:
  palette: { type: palette, default: ember, help: "A palette name, or a list of 2 to 16 colours from dark to bright." }
  repeats: { default: 1, range: [0.25, 16], curve: log, help: How many times the palette repeats from black to white. Every second repeat is reversed. }
  offset: { default: 0, range: [0, 2], help: The position in the palette that black maps to. }
  speed: { default: 0, range: [-4, 4], unit: per second, help: Cycles the colours. }
  keep_black: { default: false, help: "Keeps black areas black, whatever the palette." }
phases:
  cycled: { speed: speed, wrap: 2 }
*/

fn color(light: vec4f, at: vec2f) -> vec4f {
    let level = brightness(light);
    let position = 1.0 - abs(1.0 - 2.0 * fract(0.5 * (level * params.repeats + params.offset + params.cycled)));
    let mapped = palette(position).rgb * mix(1.0, smoothstep(0.0, 0.3, level), params.keep_black);
    return vec4f(mapped, max(light.a, brightest(mapped)));
}
