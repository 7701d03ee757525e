// Scales a texture to the target with one bilinear sample.

@group(0) @binding(0) var picture: texture_2d<f32>;
@group(0) @binding(1) var bilinear: sampler;

@fragment fn main(corner: Corner) -> @location(0) vec4f {
    return textureSampleLevel(picture, bilinear, corner.uv, 0.0);
}
