// Downsamples a finished frame for the preview. Four bilinear taps keep thin lines from breaking up.

@group(0) @binding(0) var picture: texture_2d<f32>;
@group(0) @binding(1) var bilinear: sampler;

fn tap(uv: vec2f) -> vec4f {
    return textureSampleLevel(picture, bilinear, uv, 0.0);
}

@fragment fn main(corner: Corner) -> @location(0) vec4f {
    let offset = 0.25 * fwidth(corner.uv);
    let flipped = vec2f(offset.x, -offset.y);
    return 0.25 * (tap(corner.uv + offset) + tap(corner.uv - offset) + tap(corner.uv + flipped)
        + tap(corner.uv - flipped));
}
