/*
version: 1
description: Each scene is pushed aside by the other's light while they dissolve.
params:
  progress: { default: 0, range: [0, 1] }
  amount: { default: 0.16, range: [-1, 1], unit: heights, help: How far the brightest light pushes. }
  angle: { default: 90, range: [-360, 360], unit: degrees, help: The direction of the push. }
  softness: { default: 0.025, range: [0, 0.1], unit: heights, help: Smooths the light that pushes. }
values:
  push_x: amount * cos(angle * pi() / 180)
  push_y: amount * sin(angle * pi() / 180)
*/

fn mirrored(at: vec2f) -> vec2f {
    return sign(at) * (canvas.extent - abs(canvas.extent - abs(at)));
}

fn draw(at: vec2f) -> vec4f {
    let push = vec2f(params.push_x, params.push_y);
    let old_light = brightness(soften(picture_texture, at, params.softness));
    let new_light = brightness(soften(source_texture, at, params.softness));
    let old = picture(mirrored(at - push * (new_light * params.progress)));
    let next = source(mirrored(at + push * (old_light * (1.0 - params.progress))));
    return mix(old, next, smoothstep(0.15, 0.85, params.progress));
}
