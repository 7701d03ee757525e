/*
version: 1
description: Composites the layer's picture over the layers beneath it.
params:
  hidden: { default: false, help: "The layer runs and can be read by others, but is not shown." }
*/

// In this stage, `source` reads the layer's finished picture.
fn draw(at: vec2f) -> vec4f {
    return source(at) * (1.0 - params.hidden);
}
