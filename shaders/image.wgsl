/*
version: 1
description: Draws an image file. One of the canvas's size maps pixel to pixel.
group: Sources
params:
  file: { type: image, help: "A PNG, JPEG, WebP, GIF, BMP or TIFF file." }
  fit: { choices: [contain, cover, stretch], help: How it is sized to the picture. }
  scale: { default: 1, range: [0, 8], help: Multiplies that size. }
  anchor:
    choices: [top_left, top, top_right, left, center, right, bottom_left, bottom, bottom_right]
    default: center
    help: The part of the picture that it keeps to.
  x: { default: 0, range: [-2, 2], unit: heights, help: Moves it right. }
  y: { default: 0, range: [-2, 2], unit: heights, help: Moves it up. }
  angle: { default: 0, range: [-360, 360], unit: degrees, help: Turns it about its own centre. }
  color: { type: color, default: "#ffffff", help: Multiplies it. }
values:
  side: anchor % 3 - 1
  level: 1 - floor(anchor / 3)
  cosine: cos(angle * pi() / 180)
  sine: sin(angle * pi() / 180)
*/

fn draw(at: vec2f) -> vec4f {
    let pixels = file_size();
    let stretched = canvas.extent / pixels;
    let fitted = select(min(stretched.x, stretched.y), max(stretched.x, stretched.y), params.fit == FIT_COVER);
    let reach = max(pixels * select(vec2f(fitted), stretched, params.fit == FIT_STRETCH) * params.scale, vec2f(1e-9));
    let centre = vec2f(params.side, params.level) * (canvas.extent - reach) + vec2f(params.x, params.y);
    let local = turn(at - centre, vec2f(params.cosine, -params.sine));
    let dense = 0.5 * canvas.pixel * pixels / reach;
    let light = file_uv(local / reach * vec2f(0.5, -0.5) + 0.5, max(log2(max(dense.x, dense.y)) - 0.3, 0.0));
    let inside = coverage(abs(local.x) - reach.x) * coverage(abs(local.y) - reach.y) * saturate(reach.y * canvas.size.y * 2.0);
    return light * params.color * inside;
}
