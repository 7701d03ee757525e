
// Mixes two pictures of the target's size.

@group(0) @binding(0) var older: texture_2d<f32>;
@group(0) @binding(1) var newer: texture_2d<f32>;
@group(0) @binding(2) var<uniform> share: vec4f;

@fragment
fn main(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let texel = vec2i(position.xy);
    return mix(textureLoad(older, texel, 0), textureLoad(newer, texel, 0), share.x);
}
