// Draws a region of the finished frame into a window, with scaling, rotation and corner pinning (keystone correction).

struct Projection {
    // The homography from window UV to region UV.
    rows: array<vec4f, 3>,
    // The region in the frame's UV coordinates: (left, top, width, height).
    region: vec4f,
}

@group(0) @binding(0) var picture: texture_2d<f32>;
@group(0) @binding(1) var bilinear: sampler;
@group(0) @binding(2) var<uniform> projection: Projection;

struct VertexOutput {
    @builtin(position) position: vec4f,
    @location(0) projected: vec3f,
    @location(1) @interpolate(flat, either) region: vec4f,
}

@vertex fn cover(@builtin(vertex_index) index: u32) -> VertexOutput {
    let uv = vec3f(vec2f(f32(index & 1u), f32(index >> 1u)) * 2.0, 1.0);
    let projected =
        vec3f(dot(projection.rows[0].xyz, uv), dot(projection.rows[1].xyz, uv), dot(projection.rows[2].xyz, uv));
    return VertexOutput(vec4f(uv.x * 2.0 - 1.0, 1.0 - uv.y * 2.0, 0.0, 1.0), projected, projection.region);
}

@fragment fn main(input: VertexOutput) -> @location(0) vec4f {
    let uv = input.projected.xy / input.projected.z;
    let inside = saturate(min(uv, 1.0 - uv) / fwidth(uv) + 0.5);
    let color = textureSampleLevel(picture, bilinear, input.region.xy + uv * input.region.zw, 0.0).rgb;
    return vec4f(select(vec3f(), color * (inside.x * inside.y), input.projected.z > 0.0), 1.0);
}
