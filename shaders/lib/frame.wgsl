// Converts a decoded video frame (RGBA, planar or blocks) to linear light with premultiplied alpha.

// The pixel layout: 1 is packed, with four bytes per pixel; 2 is planar, with one byte per sample; 3 is planar, with
// two bytes per sample; 4 is blocks of RGBA; 5 is blocks of YCoCg.
override kind: u32;
// Whether the frame has another transfer function or other primaries than sRGB.
override is_wide: bool;

const HLG = 1.0;
const PQ = 2.0;
// The nits of HDR's reference white (ITU-R BT.2408), which becomes 1.
const WHITE_NITS = 203.0;
// HDR's highlights are compressed from this level up.
const KNEE = 0.8;

struct Conversion {
    // The colour conversion is `matrix * samples + offset`.
    matrix: mat4x4f,
    offset: vec4f,
    // Maps a UV coordinate in the frame to one in a chroma plane or in the blocks: scale in xy, offset in zw.
    chroma_transform: vec4f,
    // From the frame's primaries to those of sRGB.
    primaries: mat3x3f,
    transfer: f32,
    premultiplied: f32,
    // How many pixels of blocks lie across one pixel of the target.
    reduction: f32,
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
    @location(6) @interpolate(flat, either) premultiplied: f32,
}

@vertex fn cover(@builtin(vertex_index) index: u32) -> VertexOutput {
    let uv = vec2f(f32(index & 1u), f32(index >> 1u)) * 2.0;
    let uvs = vec4f(uv, uv * conversion.chroma_transform.xy + conversion.chroma_transform.zw);
    let matrix = conversion.matrix;
    return VertexOutput(vec4f(uv.x * 2.0 - 1.0, 1.0 - uv.y * 2.0, 0.0, 1.0), uvs, matrix[0], matrix[1],
        matrix[2], conversion.offset, matrix[3].a, conversion.premultiplied);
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

fn sample_block(uv: vec2f) -> vec4f {
    let texel = textureSampleLevel(plane0, bilinear, uv, 0.0);
    if kind == 4u {
        return texel;
    }
    let chroma = (texel.rg - 128.0 / 255.0) / (texel.b * 255.0 / 8.0 + 1.0);
    let color = texel.a + vec3f(chroma.x - chroma.y, chroma.y, -chroma.x - chroma.y);
    return vec4f(color, textureSampleLevel(plane1, bilinear, uv, 0.0).r);
}

// The mean of the pixels under one pixel of the target, weighted by their alpha. One sample covers two pixels each way.
fn sample_blocks(uv: vec2f, alpha_scale: f32, premultiplied: f32) -> vec4f {
    let count = min(floor(conversion.reduction / 2.0), 4.0);
    if count < 2.0 {
        return sample_block(uv);
    }
    let step = conversion.reduction / count / vec2f(textureDimensions(plane0));
    var sum = vec4f();
    var weights = 1e-6;
    for (var y = 0.0; y < count; y += 1.0) {
        for (var x = 0.0; x < count; x += 1.0) {
            let texel = sample_block(uv + (vec2f(x, y) + 0.5 - 0.5 * count) * step);
            let weight = select(1.0, texel.a, alpha_scale > premultiplied);
            sum += vec4f(texel.rgb * weight, texel.a);
            weights += weight;
        }
    }
    return sum / vec4f(vec3f(weights), count * count);
}

// The nits that a display of 1000 nits shows. ITU-R BT.2100 applies the system gamma of 1.2 to luminance, as cameras
// assume, and FFmpeg's zscale writes files that assume it on each channel. The two differ in the saturation of strong
// colours, and a file does not say which it is, so half of the gamma goes to each.
fn decode_hlg(encoded: vec3f) -> vec3f {
    let scene = select((exp((encoded - 0.55991073) / 0.17883277) + 0.28466892) / 12.0, encoded * encoded / 3.0,
        encoded <= vec3f(0.5));
    return 1000.0 * scene * pow(max(scene * dot(scene, vec3f(0.2627, 0.6780, 0.0593)), vec3f(1e-12)), vec3f(0.1));
}

// In nits (SMPTE ST 2084).
fn decode_pq(encoded: vec3f) -> vec3f {
    let power = pow(max(encoded, vec3f(1e-9)), vec3f(1.0 / 78.84375));
    return 10000.0 * pow(max(power - 0.8359375, vec3f(1e-9)) / (18.8515625 - 18.6875 * power), vec3f(1.0 / 0.1593017578));
}

// To linear sRGB from 0 to 1. Scaling all channels alike keeps the hue of a highlight.
fn decode_wide(encoded: vec3f) -> vec3f {
    if conversion.transfer != HLG && conversion.transfer != PQ {
        return saturate(conversion.primaries * decode_srgb(encoded));
    }
    let nits = select(decode_pq(encoded), decode_hlg(encoded), conversion.transfer == HLG);
    let light = max(conversion.primaries * nits / WHITE_NITS, vec3f());
    let peak = max(max(light.r, light.g), max(light.b, KNEE));
    let excess = peak - KNEE;
    return light * (KNEE + excess / (1.0 + excess / (1.0 - KNEE))) / peak;
}

@fragment fn main(input: VertexOutput) -> @location(0) vec4f {
    var samples: vec4f;
    if kind == 1u {
        samples = textureSampleLevel(plane0, bilinear, input.uv.xy, 0.0);
    } else if kind >= 4u {
        samples = sample_blocks(input.uv.zw, input.alpha_scale, input.premultiplied);
    } else {
        samples = vec4f(sample_plane(plane0, input.uv.xy), sample_plane(plane1, input.uv.zw),
            sample_plane(plane2, input.uv.zw), sample_plane(plane3, input.uv.xy));
    }
    let encoded = saturate(samples.x * input.column0 + samples.y * input.column1 + samples.z * input.column2
        + input.offset).rgb;
    let alpha = saturate(samples.w * input.alpha_scale + input.offset.a);
    // A premultiplied glow may be brighter than its alpha.
    let cover = max(alpha, input.premultiplied * max(encoded.r, max(encoded.g, encoded.b)));
    let straight = encoded / mix(1.0, max(cover, 1e-6), input.premultiplied);
    if is_wide {
        return vec4f(decode_wide(straight) * cover, alpha);
    }
    return vec4f(decode_srgb(straight) * cover, alpha);
}
