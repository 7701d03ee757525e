/*
version: 1
description: Blurs the picture evenly, using a blur pyramid. In the loop, it diffuses the trails.
group: Colour and focus
per_second: true
params:
  radius: { default: 0.01, range: [0, 0.1], unit: heights, help: "The blur radius, as a standard deviation." }
values:
  # The variance to add, in pixels squared. Downsampling to level n and back blurs with a variance of 4^n - 1, and
  # variances add.
  wanted: step * (radius * canvas_height) ^ 2
  # The weight of each level, mixed into the finer one, that gives this variance.
  share1: max(0, min(1, wanted / 3))
  share2: max(0, min(1, (wanted - 3) / 12))
  share3: max(0, min(1, (wanted - 15) / 48))
  share4: max(0, min(1, (wanted - 63) / 192))
  share5: max(0, min(1, (wanted - 255) / 768))
  share6: max(0, min(1, (wanted - 1023) / 3072))
  share7: max(0, min(1, (wanted - 4095) / 12288))
  share8: max(0, min(1, (wanted - 16383) / 49152))
buffers:
  down1: { height: canvas_height / 2 }
  down2: { height: canvas_height / 4 }
  down3: { height: canvas_height / 8 }
  down4: { height: canvas_height / 16 }
  down5: { height: canvas_height / 32 }
  down6: { height: canvas_height / 64 }
  down7: { height: canvas_height / 128 }
  down8: { height: canvas_height / 256 }
passes:
  - { run: shrink1, into: down1 }
  - { run: shrink2, into: down2, repeat: share2 > 0 }
  - { run: shrink3, into: down3, repeat: share3 > 0 }
  - { run: shrink4, into: down4, repeat: share4 > 0 }
  - { run: shrink5, into: down5, repeat: share5 > 0 }
  - { run: shrink6, into: down6, repeat: share6 > 0 }
  - { run: shrink7, into: down7, repeat: share7 > 0 }
  - { run: shrink8, into: down8, repeat: share8 > 0 }
  - { run: grow7, into: down7, repeat: share8 > 0 }
  - { run: grow6, into: down6, repeat: share7 > 0 }
  - { run: grow5, into: down5, repeat: share6 > 0 }
  - { run: grow4, into: down4, repeat: share5 > 0 }
  - { run: grow3, into: down3, repeat: share4 > 0 }
  - { run: grow2, into: down2, repeat: share3 > 0 }
  - { run: grow1, into: down1, repeat: share2 > 0 }
*/

// Downsamples through the pyramid.
fn shrink1(at: vec2f, texel: vec2i) -> vec4f { return soften(picture_texture, at, canvas.pixel); }
fn shrink2(at: vec2f, texel: vec2i) -> vec4f { return soften(down1_texture, at, canvas.pixel * 2.0); }
fn shrink3(at: vec2f, texel: vec2i) -> vec4f { return soften(down2_texture, at, canvas.pixel * 4.0); }
fn shrink4(at: vec2f, texel: vec2i) -> vec4f { return soften(down3_texture, at, canvas.pixel * 8.0); }
fn shrink5(at: vec2f, texel: vec2i) -> vec4f { return soften(down4_texture, at, canvas.pixel * 16.0); }
fn shrink6(at: vec2f, texel: vec2i) -> vec4f { return soften(down5_texture, at, canvas.pixel * 32.0); }
fn shrink7(at: vec2f, texel: vec2i) -> vec4f { return soften(down6_texture, at, canvas.pixel * 64.0); }
fn shrink8(at: vec2f, texel: vec2i) -> vec4f { return soften(down7_texture, at, canvas.pixel * 128.0); }

// Upsamples, mixing each level with the blurred coarser one.
fn grow7(at: vec2f, texel: vec2i) -> vec4f { return mix(down7_texel(texel), soften(down8_texture, at, canvas.pixel * 128.0), params.share8); }
fn grow6(at: vec2f, texel: vec2i) -> vec4f { return mix(down6_texel(texel), soften(down7_texture, at, canvas.pixel * 64.0), params.share7); }
fn grow5(at: vec2f, texel: vec2i) -> vec4f { return mix(down5_texel(texel), soften(down6_texture, at, canvas.pixel * 32.0), params.share6); }
fn grow4(at: vec2f, texel: vec2i) -> vec4f { return mix(down4_texel(texel), soften(down5_texture, at, canvas.pixel * 16.0), params.share5); }
fn grow3(at: vec2f, texel: vec2i) -> vec4f { return mix(down3_texel(texel), soften(down4_texture, at, canvas.pixel * 8.0), params.share4); }
fn grow2(at: vec2f, texel: vec2i) -> vec4f { return mix(down2_texel(texel), soften(down3_texture, at, canvas.pixel * 4.0), params.share3); }
fn grow1(at: vec2f, texel: vec2i) -> vec4f { return mix(down1_texel(texel), soften(down2_texture, at, canvas.pixel * 2.0), params.share2); }

fn color(light: vec4f, at: vec2f) -> vec4f {
    return mix(light, soften(down1_texture, at, canvas.pixel), params.share1);
}
