// The vertex shader of all of a MilkDrop preset's draws.

struct Corner {
    @builtin(position) position: vec4f,
    @location(0) color: vec4f,
    @location(1) uv: vec4f,
    @location(2) extra: vec2f,
}

@vertex
fn place(@location(0) position: vec2f, @location(1) color: vec4f, @location(2) uv: vec4f, @location(3) extra: vec2f) -> Corner {
    return Corner(vec4f(position, 0.0, 1.0), color, uv, extra);
}
