/*
version: 1
description: Draws text in any script, which you can change over OSC during the show. Text too wide for the picture shrinks to fit.
group: Sources
lettering: true
params:
  text: { type: text, default: AFTERIMAGE, help: The text to show. }
  font: { type: font, default: sans, help: "`sans`, `mono`, the family name of an installed font, or a TTF or OTF file." }
  size: { default: 0.2, range: [0, 2], unit: heights, help: The total height of all lines of text. }
  anchor:
    choices: [top_left, top, top_right, left, center, right, bottom_left, bottom, bottom_right]
    default: center
    help: "The edge, corner or centre of the picture that the text is aligned to."
  x: { default: 0, range: [-2, 2], unit: heights, help: Moves the text right. }
  y: { default: 0, range: [-2, 2], unit: heights, help: Moves the text up. }
  angle: { default: 0, range: [-360, 360], unit: degrees, help: Rotates the text. }
  color: { type: color, default: "#ffffff", help: The colour of the letters. Emoji keep their own. }
  outline_color: { type: color, default: "#000000", help: The colour of the outline. }
  backing: { type: color, default: "#00000000", help: The colour of a box behind the text. }
  padding: { default: 0.02, range: [0, 0.5], unit: heights, help: "The space around the text, inside its box and from the edge that it is anchored to." }
values:
  side: anchor % 3 - 1
  level: 1 - floor(anchor / 3)
  cosine: cos(angle * pi() / 180)
  sine: sin(angle * pi() / 180)
*/

// `local` is in the image's pixels from its centre. Beyond its edge the image is transparent.
fn sample_centred(image: texture_2d<f32>, local: vec2f, level: f32) -> vec4f {
    let uv = local / vec2f(textureDimensions(image));
    return textureSampleLevel(image, clamping, uv * vec2f(1.0, -1.0) + 0.5, level) * f32(all(abs(uv) < vec2f(0.5)));
}

fn lettering(glyphs: texture_2d<f32>, shapes: texture_2d<f32>, at: vec2f) -> vec4f {
    let pixels = vec2f(textureDimensions(glyphs));
    let texel_size = max(min(params.size / pixels.y, 1.9 * canvas.extent.x / pixels.x), 1e-9);
    let half_box = 0.5 * pixels * texel_size + params.padding;
    let centre = vec2f(params.side, params.level) * (canvas.extent - half_box) + vec2f(params.x, params.y);
    let local = turn(at - centre, vec2f(params.cosine, -params.sine));
    let level = max(log2(canvas.pixel / texel_size) - 0.3, 0.0);
    let glyph = sample_centred(glyphs, local / texel_size, level);
    let shape = sample_centred(shapes, local / texel_size, level);

    let tint = mix(params.color, vec4f(params.color.a), saturate(shape.r / max(glyph.a, 1e-4)));
    let letters = glyph * tint + params.outline_color * max(shape.a - glyph.a, 0.0);
    // Text without a glyph is one pixel, and has no box.
    let in_box = coverage(abs(local.x) - half_box.x) * coverage(abs(local.y) - half_box.y) * f32(pixels.y > 1.0);
    return letters + params.backing * in_box * (1.0 - letters.a);
}

fn draw(at: vec2f) -> vec4f {
    let light = lettering(text_texture, masks_texture, at);
    if params.arrival < 1.0 {
        return mix(lettering(outgoing_texture, outgoing_masks_texture, at), light, params.arrival);
    }
    return light;
}
