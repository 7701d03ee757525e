// The test pattern: squares and circles to check geometry, a border for cropping, a grey ramp for black level, and an F
// for orientation.

fn line_coverage(line_distance: f32, pixel: f32) -> f32 {
    return saturate(1.5 - abs(line_distance) / pixel);
}

fn in_rect(at: vec2f, low: vec2f, high: vec2f) -> bool {
    return all(at >= low) && all(at < high);
}

@fragment fn main(corner: Corner) -> @location(0) vec4f {
    // Find the canvas size. The derivative is imprecise. The quotient is exact, except in the flash guard's probe,
    // where the viewport does not start at the target's origin.
    let estimate = 1.0 / fwidth(corner.uv);
    let exact = corner.position.xy / corner.uv;
    let size = round(select(estimate, exact, abs(exact - estimate) < 0.01 * estimate));
    // From here on, lengths are in grid squares. The picture is ten squares high.
    let pixel = 10.0 / size.y;
    let extent = 0.5 * size * pixel;
    let at = (floor(corner.uv * size) + 0.5 - 0.5 * size) * vec2f(pixel, -pixel);
    var color = vec3f(select(0.1, 0.16, fract(0.5 * dot(floor(at), vec2f(1.0))) > 0.25));

    let grid = abs(at - round(at));
    color = mix(color, vec3f(0.55), line_coverage(min(grid.x, grid.y), pixel));
    color = mix(color, vec3f(0.55), line_coverage(dot(abs(at), normalize(vec2f(extent.y, -extent.x))), pixel));
    color = mix(color, vec3f(1.0), line_coverage(min(abs(length(at) - 4.5), min(abs(at.x), abs(at.y))), pixel));

    // Corner markers: red, green, blue and yellow, clockwise from the top left.
    let side = at > vec2f();
    let marker = select(select(vec3f(1.0, 1.0, 0.0), vec3f(0.2, 0.4, 1.0), side.x),
        select(vec3f(1.0, 0.0, 0.0), vec3f(0.0, 1.0, 0.0), side.x), side.y);
    let from_corner = distance(abs(at), extent - 1.0);
    color = mix(color, marker, max(line_coverage(from_corner - 0.9, pixel), saturate((0.4 - from_corner) / pixel)));

    let column = u32(max(at.x + 3.0, 0.0) * 2.0);
    let bar = vec3f((vec3u(0x23u, 0x0eu, 0x38u) >> vec3u(column / 2u)) & vec3u(1u));
    color = select(color, bar, in_rect(at, vec2f(-3.0, -2.0), vec2f(3.0, -1.0)));
    color = select(color, vec3f(f32(column * column) / 121.0), in_rect(at, vec2f(-3.0, -3.0), vec2f(3.0, -2.0)));
    let letter = in_rect(at, vec2f(-0.8, 1.0), vec2f(-0.4, 3.4)) || in_rect(at, vec2f(-0.8, 3.0), vec2f(0.8, 3.4))
        || in_rect(at, vec2f(-0.8, 2.0), vec2f(0.5, 2.4));
    let border = any(abs(at) > extent - 2.0 * pixel);
    return vec4f(select(color, vec3f(1.0), letter || border), 1.0);
}
