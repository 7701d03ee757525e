/*
version: 1
description: Fills the picture with one colour.
group: Sources
params:
  color: { type: color, default: "#ffffff", help: The fill colour. }
*/

fn draw(at: vec2f) -> vec4f {
    return params.color;
}
