/*
version: 1
description: "An oscilloscope: draws the last 21 ms of the audio as a line or around a circle."
group: Sources
params:
  form: { choices: [line, ring], help: "A straight line, or a ring with two mirrored halves." }
  x: { default: 0, range: [-2, 2], unit: heights, help: Horizontal position of the waveform's centre. }
  y: { default: 0, range: [-2, 2], unit: heights, help: Vertical position of the waveform's centre. }
  width: { default: 1.8, range: [0, 4], unit: heights, help: The length of the line. }
  radius: { default: 0.25, range: [0, 1], unit: heights, help: The radius of the ring. }
  height: { default: 0.15, range: [0, 1], unit: heights, help: The waveform's amplitude at full level. }
  thickness: { default: 0.005, range: [0, 0.1], unit: heights, help: The width of the line. }
  color: { type: color, default: "#ffffff", help: The colour of the line. }
*/

// The point of the curve that lies `offset` picture heights along from the pixel. Both ends taper to zero, so that the
// ring closes smoothly.
fn curve_point(along: f32, span: f32, offset: f32) -> vec2f {
    let position = saturate(along + offset / span);
    return vec2f((position - along) * span,
        params.height * waveform(position) * saturate(24.0 * position * (1.0 - position)));
}

fn draw(at: vec2f) -> vec4f {
    let offset = at - vec2f(params.x, params.y);
    let is_ring = params.form == FORM_RING;
    let span = max(select(params.width, PI * length(offset), is_ring), 1e-6);
    let along = select(offset.x / span + 0.5, abs(angle_of(vec2f(-offset.y, offset.x))) / PI, is_ring);
    let pixel = vec2f(0.0, select(offset.y, length(offset) - params.radius, is_ring));
    let half_width = 0.5 * params.thickness + canvas.pixel;
    let middle = curve_point(along, span, 0.0);
    let curve_distance = min(distance_to_line(pixel, curve_point(along, span, -half_width), middle),
        distance_to_line(pixel, middle, curve_point(along, span, half_width)));
    return params.color * stroke(curve_distance, params.thickness);
}
