/*
version: 1
description: Draws an image file. An image of the same size as the canvas is drawn pixel for pixel.
group: Sources
placed: true
params:
  file: { type: image, help: "A PNG, JPEG, WebP, GIF, BMP, TIFF or SVG file." }
*/

fn draw(at: vec2f) -> vec4f {
    return placed(file_texture, at);
}
