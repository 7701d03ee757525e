/*
version: 1
description: The sound's spectrum, as bars in a row or around a circle.
group: Sources
params:
  form: { choices: [bars, radial], help: "A row with the bass at the left, or a mirrored circle with the bass at the bottom." }
  bars: { type: whole, default: 48, range: [4, 256], help: How many bars. }
  x: { default: 0, range: [-2, 2], unit: heights, help: "The middle of the row or circle, right of the middle." }
  y: { default: 0, range: [-2, 2], unit: heights, help: "The middle of the row or circle, above the middle." }
  width: { default: 1.5, range: [0, 4], unit: heights, help: The length of the row. }
  radius: { default: 0.2, range: [0, 1], unit: heights, help: The size of the circle. }
  height: { default: 0.25, range: [0, 1], unit: heights, help: How far the loudest bar reaches. }
  rest: { default: 0.006, range: [0, 0.1], unit: heights, help: How far a bar reaches in silence. }
  gap: { default: 0.4, range: [0, 1], help: The share of the room between the bars. }
  spin: { default: 0, range: [-720, 720], unit: degrees per second, help: Keeps the circle turning. }
  palette: { type: palette, default: ice, help: "Its brighter part colours the bars, from bass to treble." }
phases:
  spun: { speed: spin / 360 }
*/

fn draw(at: vec2f) -> vec4f {
    let offset = at - vec2f(params.x, params.y);
    let is_radial = params.form == FORM_RADIAL;
    let around_circle = abs(2.0 * fract(angle_of(vec2f(offset.y, -offset.x)) / TAU - params.spun) - 1.0);
    let along = select(offset.x / max(params.width, 1e-6) + 0.5, around_circle, is_radial);
    let span = select(params.width, PI * length(offset), is_radial);
    let from_base = select(abs(offset.y), length(offset) - params.radius, is_radial);
    let bar = clamp(floor(along * params.bars), 0.0, params.bars - 1.0) + 0.5;
    let pitch = bar / params.bars;
    let bar_height = params.rest + params.height * spectrum(pitch);
    let inside = stroke((along - pitch) * span, (1.0 - params.gap) * span / params.bars)
        * select(stroke(from_base, 2.0 * bar_height), stroke(from_base - 0.5 * bar_height, bar_height), is_radial);
    return palette(0.4 + 0.6 * pitch) * inside;
}
