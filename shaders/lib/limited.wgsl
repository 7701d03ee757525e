// Shows the colours that the flash guard's limiter has left in its pixels.

@group(0) @binding(0) var pixels: texture_2d<u32>;

@fragment fn main(corner: Corner) -> @location(0) vec4f {
    let bits = textureLoad(pixels, vec2i(corner.uv * vec2f(textureDimensions(pixels))), 0);
    return vec4f(unpack4x8unorm(bits.w).rgb, 1.0);
}
