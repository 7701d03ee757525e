/*
version: 1
description: Draws another layer's picture, after its `post`. A layer below is read as of this tick, and any other as of the last, so layers can feed each other.
group: Sources
params:
  from: { type: layer, help: "The name of one of the scene's `layers`." }
  gain: { default: 1, range: [0, 8], help: Multiplies the layer's brightness. }
*/

fn draw(at: vec2f) -> vec4f {
    return from(at) * vec4f(vec3f(params.gain), 1.0);
}
