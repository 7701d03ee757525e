/*
version: 1
description: Words, which OSC can change during the show. Each line is centred, and text too wide for the picture shrinks to fit.
group: Sources
params:
  text: { type: text, default: AFTERIMAGE, help: What it says. }
  font: { type: font, default: sans, help: "`sans`, `mono`, the family name of an installed font, or a TTF or OTF file." }
  size: { default: 0.2, range: [0, 2], unit: heights, help: The height of all its lines together. }
  x: { default: 0, range: [-2, 2], unit: heights, help: "Its centre, right of the middle." }
  y: { default: 0, range: [-2, 2], unit: heights, help: "Its centre, above the middle." }
  angle: { default: 0, range: [-360, 360], unit: degrees, help: Turns it. }
  color: { type: color, default: "#ffffff", help: Its colour. }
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
