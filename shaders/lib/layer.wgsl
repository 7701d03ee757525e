/*
version: 1
description: Composites the layer's picture over the layers beneath it.
*/

// In this stage, `source` reads the layer's finished picture.
fn draw(at: vec2f) -> vec4f {
    return source(at);
}
