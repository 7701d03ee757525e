// Converts a decoded video frame (RGBA or planar) to linear light with premultiplied alpha.

// The pixel layout: 1 is packed, with four bytes per pixel; 2 is planar, with one byte per sample; 3 is planar, with
// two bytes per sample.
override kind: u32;

struct Conversion {
    // The colour conversion is `matrix * samples + offset`.
    matrix: mat4x4f,
    offset: vec4f,
    // Maps a UV coordinate in the frame to one in a chroma plane: scale in xy, offset in zw.
    chroma_transform: vec4f,
}

@group(0) @binding(0) var<uniform> conversion: Conversion;
@group(0) @binding(1) var bilinear: sampler;
@group(0) @binding(2) var plane0: texture_2d<f32>;
@group(0) @binding(3) var plane1: texture_2d<f32>;
@group(0) @binding(4) var plane2: texture_2d<f32>;
@group(0) @binding(5) var plane3: texture_2d<f32>;

struct VertexOutput {
    @builtin(position) position: vec4f,
    @location(0) uv: vec4f,
    @location(1) @interpolate(flat, either) column0: vec4f,
    @location(2) @interpolate(flat, either) column1: vec4f,
    @location(3) @interpolate(flat, either) column2: vec4f,
    @location(4) @interpolate(flat, either) offset: vec4f,
    @location(5) @interpolate(flat, either) alpha_scale: f32,
}

@vertex fn cover(@builtin(vertex_index) index: u32) -> VertexOutput {
    let uv = vec2f(f32(index & 1u), f32(index >> 1u)) * 2.0;
    let uvs = vec4f(uv, uv * conversion.chroma_transform.xy + conversion.chroma_transform.zw);
    let matrix = conversion.matrix;
    return VertexOutput(vec4f(uv.x * 2.0 - 1.0, 1.0 - uv.y * 2.0, 0.0, 1.0), uvs, matrix[0], matrix[1],
        matrix[2], conversion.offset, matrix[3].a);
}

// Reads a little-endian 16-bit sample from two 8-bit channels, scaled so that 255 is 1.
fn load_u16(plane: texture_2d<f32>, texel: vec2i) -> f32 {
    return dot(textureLoad(plane, clamp(texel, vec2i(), vec2i(textureDimensions(plane)) - 1), 0).rg, vec2f(1.0, 256.0));
}

fn sample_plane(plane: texture_2d<f32>, uv: vec2f) -> f32 {
    if kind < 3u {
        return textureSampleLevel(plane, bilinear, uv, 0.0).r;
    }
    // Hardware filtering may round the high byte, so join the two bytes first and interpolate here.
    let position = uv * vec2f(textureDimensions(plane)) - 0.5;
    let texel = vec2i(floor(position));
    let f = fract(position);
    return mix(mix(load_u16(plane, texel), load_u16(plane, texel + vec2i(1, 0)), f.x),
        mix(load_u16(plane, texel + vec2i(0, 1)), load_u16(plane, texel + 1), f.x), f.y);
}

@fragment fn main(input: VertexOutput) -> @location(0) vec4f {
    var samples: vec4f;
    if kind == 1u {
        samples = textureSampleLevel(plane0, bilinear, input.uv.xy, 0.0);
    } else {
        samples = vec4f(sample_plane(plane0, input.uv.xy), sample_plane(plane1, input.uv.zw),
            sample_plane(plane2, input.uv.zw), sample_plane(plane3, input.uv.xy));
    }
    let encoded = saturate(samples.x * input.column0 + samples.y * input.column1 + samples.z * input.column2
        + input.offset).rgb;
    let alpha = saturate(samples.w * input.alpha_scale + input.offset.a);
    return vec4f(decode_srgb(encoded) * alpha, alpha);
}
