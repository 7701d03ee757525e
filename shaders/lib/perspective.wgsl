
// Turns a point or a direction as the camera of a `perspective` effect sees it. z points at the viewer.
fn viewed(point: vec3f) -> vec3f {
    let rolled = turn(point.xy, vec2f(params.roll_cosine, params.roll_sine));
    let xz = turn(vec2f(rolled.x, point.z), vec2f(params.pan_cosine, -params.pan_sine));
    let yz = turn(vec2f(rolled.y, xz.y), vec2f(params.tilt_cosine, -params.tilt_sine));
    return vec3f(xz.x, yz);
}

// The vertex at a point in space, in picture heights. Its `data.w` is the factor by which lengths there are scaled.
fn projected(point: vec3f) -> Vertex {
    let seen = viewed(point);
    let depth = select(params.distance - seen.z, 1e-4, abs(params.distance - seen.z) < 1e-4);
    let scale = params.zoom * params.distance / depth;
    return Vertex(seen.xy * scale + vec2f(params.x, params.y), depth, vec4f(), vec4f(vec3f(), scale));
}
