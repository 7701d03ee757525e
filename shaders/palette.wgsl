/*
version: 1
description: A gradient map, which colours the picture by its brightness. It has no rate and acts once per tick.
group: Colour and focus
params:
  palette: { type: palette, default: ember, help: "A name, or a list of 2 to 16 colours, from dark to bright." }
  repeats: { default: 1, range: [0.25, 16], curve: log, help: "How often it is run through, there and back, from black to white." }
  offset: { default: 0, range: [0, 2], help: Where in it black starts. }
  speed: { default: 0, range: [-4, 4], unit: per second, help: Cycles the colours. }
  keep_black: { default: false, help: Leaves black black whatever the palette does. }
phases:
  cycled: { speed: speed, wrap: 2 }
*/

fn color(light: vec4f, at: vec2f) -> vec4f {
    let level = brightness(light);
    let position = 1.0 - abs(1.0 - 2.0 * fract(0.5 * (level * params.repeats + params.offset + params.cycled)));
    let mapped = palette(position).rgb * mix(1.0, smoothstep(0.0, 0.3, level), params.keep_black);
    return vec4f(mapped, max(light.a, brightest(mapped)));
}
