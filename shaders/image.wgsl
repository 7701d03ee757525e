/*
version: 1
description: Draws an image file, or one of a bank of them. An image of the same size as the canvas is drawn pixel for pixel.
group: Sources
placed: true
bank: true
params:
  file: { type: image, help: "A PNG, JPEG, WebP, GIF, BMP, TIFF or SVG file, or a folder or a list of those." }
*/

fn draw(at: vec2f) -> vec4f {
    let light = placed(file_texture, at);
    if params.arrival < 1.0 {
        return mix(placed(outgoing_texture, at), light, params.arrival);
    }
    return light;
}
