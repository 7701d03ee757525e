/*
version: 1
description: The new scene is added at full brightness before the old one fades, so the middle of the change glows.
params:
  progress: { default: 0, range: [0, 1] }
*/

fn draw(at: vec2f) -> vec4f {
    let shares = saturate(2.0 * vec2f(1.0 - params.progress, params.progress));
    return picture(at) * shares.x + source(at) * shares.y;
}
