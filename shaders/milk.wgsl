/*
version: 1
description: Plays a MilkDrop preset, or one of a folder of them. The incoming picture can be fed into its loop.
group: Sources
bank: true
params:
  file: { type: presets, help: "A `.milk` file, or a folder or a list of those. Without it, the built-in presets play." }
  resolution: { default: 1, range: [0.1, 1], smooth: false, help: "The size of the preset's picture, against the canvas's. A smaller one has bolder lines, and costs less." }
  see_through: { default: false, help: "Makes the dark parts transparent, so that what lies beneath shows." }
values:
  columns: max(floor(canvas_width * resolution + 0.5), 1)
  rows: max(floor(canvas_height * resolution + 0.5), 1)
buffers:
  shown: { format: rgba8, width: columns, height: rows }
  fed: { format: rgba8, width: columns, height: rows }
passes:
  - { run: encode, into: fed, repeat: feed > 0 }
*/

// Presets work on sRGB values. Additive light can exceed its alpha, which is raised to match.
fn encode(at: vec2f, texel: vec2i) -> vec4f {
    let light = picture(at);
    let alpha = saturate(max(light.a, brightest(light.rgb)));
    return vec4f(to_screen(light.rgb / max(alpha, 1e-4)), 1.0) * alpha;
}

fn draw(at: vec2f) -> vec4f {
    // The buffer is transparent until a preset has drawn into it.
    let encoded = shown(at);
    let light = decode_srgb(encoded.rgb);
    return vec4f(light, select(encoded.a, brightest(light), params.see_through > 0.0));
}
