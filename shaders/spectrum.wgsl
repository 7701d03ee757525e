/*
version: 1
description: Draws the audio spectrum as bars, in a row or around a circle.
group: Sources
params:
  form: { choices: [bars, radial], help: "`bars` is a row with the bass on the left. `radial` is a mirrored circle with the bass at the bottom." }
  bars: { type: whole, default: 48, range: [4, 256], help: The number of bars. }
  x: { default: 0, range: [-2, 2], unit: heights, help: Horizontal position of the row or circle. }
  y: { default: 0, range: [-2, 2], unit: heights, help: Vertical position of the row or circle. }
  width: { default: 1.5, range: [0, 4], unit: heights, help: The length of the row. }
  radius: { default: 0.2, range: [0, 1], unit: heights, help: The radius of the circle. }
  height: { default: 0.25, range: [0, 1], unit: heights, help: How far a bar extends at full level. }
  rest: { default: 0.006, range: [0, 0.1], unit: heights, help: How far a bar extends in silence. }
  gap: { default: 0.4, range: [0, 1], help: "The gap between bars, as a fraction of their spacing." }
  spin: { default: 0, range: [-720, 720], unit: degrees per second, help: Rotates the circle continuously. }
  palette: { type: palette, default: ice, help: "Colours the bars from bass to treble, using the palette's brighter part." }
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
