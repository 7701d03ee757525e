/*
version: 1
description: Draws text, which you can change over OSC during the show. Each line is centred, and text too wide for the picture shrinks to fit.
group: Sources
params:
  text: { type: text, default: AFTERIMAGE, help: The text to show. }
  font: { type: font, default: sans, help: "`sans`, `mono`, the family name of an installed font, or a TTF or OTF file." }
  size: { default: 0.2, range: [0, 2], unit: heights, help: The total height of all lines of text. }
  x: { default: 0, range: [-2, 2], unit: heights, help: Horizontal position of the text's centre. }
  y: { default: 0, range: [-2, 2], unit: heights, help: Vertical position of the text's centre. }
  angle: { default: 0, range: [-360, 360], unit: degrees, help: Rotates the text. }
  color: { type: color, default: "#ffffff", help: The colour of the text. }
values:
  cosine: cos(angle * pi() / 180)
  sine: sin(angle * pi() / 180)
*/

fn draw(at: vec2f) -> vec4f {
    let pixels = text_size();
    let texel_size = max(min(params.size / pixels.y, 1.9 * canvas.extent.x / pixels.x), 1e-9);
    let local = turn(at - vec2f(params.x, params.y), vec2f(params.cosine, -params.sine)) / (pixels * texel_size);
    let alpha = text_uv(local * vec2f(1.0, -1.0) + 0.5, max(log2(canvas.pixel / texel_size) - 0.3, 0.0)).a;
    return params.color * select(0.0, alpha, all(abs(local) < vec2f(0.5)));
}
