/*
version: 1
description: Sharpens the picture with an unsharp mask. In the loop, with `blur`, it grows stripes and spots from any picture.
group: Colour and focus
per_second: true
params:
  amount: { default: 1, range: [0, 60], help: The strength of the sharpening. }
  radius: { default: 0.003, range: [0.0005, 0.05], curve: log, unit: heights, help: The size of the detail that is sharpened. }
*/

// An unsharp mask.
fn color(light: vec4f, at: vec2f) -> vec4f {
    let radius = max(params.radius, canvas.pixel);
    let axis_taps = picture(at + vec2f(radius, 0.0)) + picture(at - vec2f(radius, 0.0))
        + picture(at + vec2f(0.0, radius)) + picture(at - vec2f(0.0, radius));
    let blurred = 0.125 * axis_taps + 0.5 * soften(picture_texture, at, radius * sqrt(0.5));
    let sharpened = light + (light - blurred) * (params.amount * params.step);
    // Never raise a value past 1, so that a loop stays bounded.
    return clamp(sharpened, min(light, vec4f()), max(light, vec4f(1.0)));
}
