/*
version: 1
description: Adds a glow around bright areas, using a blur pyramid.
group: Colour and focus
per_second: true
coarse_picture: true
params:
  amount: { default: 0.5, range: [0, 4], help: How much glow is added. }
  threshold: { default: 0.1, range: [0, 4], help: The brightness threshold. Areas well below it do not glow. }
  spread: { default: 0.6, range: [0, 1], help: "The size of the glow, from a tight halo at 0 to a wide haze at 1." }
buffers:
  # The pyramid's levels have the same sizes on any canvas, so the glow does too.
  bright: { height: rows }
  down1: { height: 90 }
  down2: { height: 44 }
  down3: { height: 22 }
  down4: { height: 11 }
  up3: { height: 22 }
  up2: { height: 44 }
  glow: { height: "clamp(canvas_height / 4, 90, 180)" }
passes:
  - { run: pick, into: bright }
  - { run: shrink1, into: down1 }
  - { run: shrink2, into: down2 }
  - { run: shrink3, into: down3 }
  - { run: shrink4, into: down4 }
  - { run: grow3, into: up3 }
  - { run: grow2, into: up2 }
  - { run: gather, into: glow }
values:
  rows: max(canvas_height / 4, min(canvas_height, 180), 90)
  quarter_texel: 0.25 / rows
  # One bilinear tap is the mean of two texels each way, so a level of at least half the size needs fewer taps.
  quarters_picture: canvas_height > 2 * rows
  quarters_bright: rows > 180
  # The weight of the next coarser level when upsampling.
  wider: 0.25 + 0.6 * spread
*/

// The bright pass: keeps the colours that are above the threshold, with a soft knee.
fn pick(at: vec2f, texel: vec2i) -> vec4f {
    var input: vec4f;
    if params.quarters_picture > 0.0 {
        let reach = vec2f(params.quarter_texel, -params.quarter_texel);
        input = 0.25 * (picture(at + reach.xx) + picture(at + reach.xy) + picture(at + reach.yx) + picture(at + reach.yy));
    } else {
        input = picture(at);
    }
    input = max(input, vec4f());
    let peak = brightest(input.rgb);
    return input * (peak * peak / (peak * peak + params.threshold * params.threshold + 1e-9));
}

// Downsamples through the pyramid.
fn shrink1(at: vec2f, texel: vec2i) -> vec4f {
    if params.quarters_bright > 0.0 {
        return 0.5 * (soften(bright_texture, at, 0.5 / 90.0) + soften(bright_texture, at, 0.17 / 90.0));
    }
    return soften(bright_texture, at, 0.375 / 90.0);
}
fn shrink2(at: vec2f, texel: vec2i) -> vec4f { return soften(down1_texture, at, 0.4 / 44.0); }
fn shrink3(at: vec2f, texel: vec2i) -> vec4f { return soften(down2_texture, at, 0.4 / 22.0); }
fn shrink4(at: vec2f, texel: vec2i) -> vec4f { return soften(down3_texture, at, 0.4 / 11.0); }

// Upsamples, mixing each level with the blurred coarser one.
fn grow3(at: vec2f, texel: vec2i) -> vec4f { return mix(down3(at), soften(down4_texture, at, 0.6 / 11.0), params.wider); }
fn grow2(at: vec2f, texel: vec2i) -> vec4f { return mix(down2(at), soften(up3_texture, at, 0.6 / 22.0), params.wider); }
fn gather(at: vec2f, texel: vec2i) -> vec4f {
    return mix(soften(down1_texture, at, 0.6 / 90.0), soften(up2_texture, at, 0.6 / 44.0), params.wider);
}

fn color(light: vec4f, at: vec2f) -> vec4f {
    let sum = light + glow(at) * (params.amount * params.step);
    return vec4f(sum.rgb, min(sum.a, 1.0));
}
