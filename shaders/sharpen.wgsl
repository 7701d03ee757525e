/*
version: 1
description: Strengthens detail. In the loop, with `blur`, it grows stripes and spots out of anything.
group: Colour and focus
per_second: true
params:
  amount: { default: 1, range: [0, 60], help: How much of the detail is added again. }
  radius: { default: 0.003, range: [0.0005, 0.05], curve: log, unit: heights, help: The size of the detail. }
*/

fn color(light: vec4f, at: vec2f) -> vec4f {
    let reach = max(params.radius, canvas.pixel);
    let straight = picture(at + vec2f(reach, 0.0)) + picture(at - vec2f(reach, 0.0)) + picture(at + vec2f(0.0, reach)) + picture(at - vec2f(0.0, reach));
    let around = 0.125 * straight + 0.5 * soften(picture_texture, at, reach * sqrt(0.5));
    let sharp = light + (light - around) * (params.amount * params.step);
    // It never lifts light past 1, so a loop stays bounded.
    return clamp(sharp, min(light, vec4f()), max(light, vec4f(1.0)));
}
