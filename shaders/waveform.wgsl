/*
version: 1
description: The last 21 ms of the sound, as a line or around a circle.
group: Sources
params:
  form: { choices: [line, ring], help: "Straight, or mirrored around a circle." }
  x: { default: 0, range: [-2, 2], unit: heights, help: "Its middle, right of the middle." }
  y: { default: 0, range: [-2, 2], unit: heights, help: "Its middle, above the middle." }
  width: { default: 1.8, range: [0, 4], unit: heights, help: The length of the line. }
  radius: { default: 0.25, range: [0, 1], unit: heights, help: The size of the circle. }
  height: { default: 0.15, range: [0, 1], unit: heights, help: How far the loudest sound swings it. }
  thickness: { default: 0.005, range: [0, 0.1], unit: heights, help: The width of the line. }
  color: { type: color, default: "#ffffff", help: Its colour. }
*/

// The point of the curve that lies `beside` the pixel. The ends are pinned, so that the ring closes smoothly.
fn point(along: f32, span: f32, beside: f32) -> vec2f {
    let place = saturate(along + beside / span);
    return vec2f((place - along) * span, params.height * waveform(place) * saturate(24.0 * place * (1.0 - place)));
}

fn draw(at: vec2f) -> vec4f {
    let offset = at - vec2f(params.x, params.y);
    let closed = params.form == FORM_RING;
    let span = max(select(params.width, PI * length(offset), closed), 1e-6);
    let along = select(offset.x / span + 0.5, abs(angle_of(vec2f(-offset.y, offset.x))) / PI, closed);
    let pixel = vec2f(0.0, select(offset.y, length(offset) - params.radius, closed));
    let reach = 0.5 * params.thickness + canvas.pixel;
    let middle = point(along, span, 0.0);
    let away = min(distance_to_line(pixel, point(along, span, -reach), middle), distance_to_line(pixel, middle, point(along, span, reach)));
    return params.color * stroke(away, params.thickness);
}
