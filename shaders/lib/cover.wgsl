// The vertex shader for a fullscreen triangle.

struct Corner {
    @builtin(position) position: vec4f,
    @location(0) uv: vec2f,
}

@vertex fn cover(@builtin(vertex_index) index: u32) -> Corner {
    var corner: Corner;
    corner.uv = vec2f(f32(index & 1u), f32(index >> 1u)) * 2.0;
    corner.position = vec4f(corner.uv.x * 2.0 - 1.0, 1.0 - corner.uv.y * 2.0, 0.0, 1.0);
    return corner;
}
