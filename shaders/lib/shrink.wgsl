// Scales a finished picture down for the preview. Four reads keep thin lines from breaking up.

@group(0) @binding(0) var picture: texture_2d<f32>;
@group(0) @binding(1) var bilinear: sampler;

fn read(uv: vec2f) -> vec4f {
    return textureSampleLevel(picture, bilinear, uv, 0.0);
}

@fragment fn main(corner: Corner) -> @location(0) vec4f {
    let reach = 0.25 * fwidth(corner.uv);
    let across = vec2f(reach.x, -reach.y);
    return 0.25 * (read(corner.uv + reach) + read(corner.uv - reach) + read(corner.uv + across) + read(corner.uv - across));
}
