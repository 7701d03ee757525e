// Mixes the finished pictures of the scenes in a fade.

override count: u32;

@group(0) @binding(0) var<uniform> weights: vec4f;
@group(0) @binding(1) var first: texture_2d<f32>;
@group(0) @binding(2) var second: texture_2d<f32>;
@group(0) @binding(3) var third: texture_2d<f32>;
@group(0) @binding(4) var fourth: texture_2d<f32>;

struct Weighted {
    @builtin(position) position: vec4f,
    @location(0) @interpolate(flat, either) weights: vec4f,
}

@vertex fn cover(@builtin(vertex_index) index: u32) -> Weighted {
    return Weighted(vec4f(f32(index & 1u) * 4.0 - 1.0, 1.0 - f32(index >> 1u) * 4.0, 0.0, 1.0), weights);
}

// Squares are near enough to light that the middle of a fade is as bright as its ends.
fn light(picture: texture_2d<f32>, texel: vec2i) -> vec3f {
    let encoded = textureLoad(picture, texel, 0).rgb;
    return encoded * encoded;
}

@fragment fn main(corner: Weighted) -> @location(0) vec4f {
    let texel = vec2i(corner.position.xy);
    var sum = corner.weights.x * light(first, texel) + corner.weights.y * light(second, texel);
    if count > 2u {
        sum += corner.weights.z * light(third, texel) + corner.weights.w * light(fourth, texel);
    }
    return vec4f(sqrt(sum), 1.0);
}
