// Converts a finished frame to NV12 for video encoders: rows of limited-range BT.709 luma, followed by half as many
// rows of interleaved Cb and Cr.

@group(0) @binding(0) var picture: texture_2d<f32>;
@group(0) @binding(1) var bilinear: sampler;

const LUMA = vec3f(0.2126, 0.7152, 0.0722);

@fragment fn main(corner: Corner) -> @location(0) vec4f {
    let pixel = corner.position.xy;
    let size = round(pixel / corner.uv * vec2f(1.0, 2.0 / 3.0));
    let is_chroma = pixel.y > size.y;
    let is_cr = fract(0.5 * pixel.x) > 0.5;
    // Chroma is sited on the left pixel of each pair, midway between two rows.
    let position = select(pixel, vec2f(pixel.x - f32(is_cr), 2.0 * (pixel.y - size.y)), is_chroma);
    let offset = vec2f(0.5 * f32(is_chroma), 0.0);
    let color = 0.5 * (textureSampleLevel(picture, bilinear, (position - offset) / size, 0.0)
        + textureSampleLevel(picture, bilinear, (position + offset) / size, 0.0)).rgb;
    let luma = dot(color, LUMA);
    let chroma = select((color.b - luma) / (2.0 - 2.0 * LUMA.b), (color.r - luma) / (2.0 - 2.0 * LUMA.r), is_cr);
    return vec4f(select(16.0 + 219.0 * luma, 128.0 + 224.0 * chroma, is_chroma) / 255.0);
}
