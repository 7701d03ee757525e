/*
version: 1
description: Draws this tick's source again. In `post`, it puts the clean source on top of its trails.
group: Sources
chain: post
linear: true
params:
  gain: { default: 1, range: [0, 8], help: Multiplies the source's brightness. }
*/

fn draw(at: vec2f) -> vec4f {
    return source(at) * vec4f(vec3f(params.gain), 1.0);
}
