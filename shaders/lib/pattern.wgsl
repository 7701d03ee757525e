// The test pattern: squares and circles for shape, a rim for cropping, steps for black level, and an F for the way up.

fn line(away: f32, pixel: f32) -> f32 {
    return saturate(1.5 - abs(away) / pixel);
}

fn within(at: vec2f, low: vec2f, high: vec2f) -> bool {
    return all(at >= low) && all(at < high);
}

@fragment fn main(corner: Corner) -> @location(0) vec4f {
    // The derivative is rough. The quotient is exact, but not in the flash guard's probe, where the picture lies off the corner.
    let rough = 1.0 / fwidth(corner.uv);
    let exact = corner.position.xy / corner.uv;
    let size = round(select(rough, exact, abs(exact - rough) < 0.01 * rough));
    // In squares, of which the height has ten.
    let pixel = 10.0 / size.y;
    let extent = 0.5 * size * pixel;
    let at = (floor(corner.uv * size) + 0.5 - 0.5 * size) * vec2f(pixel, -pixel);
    var shown = vec3f(select(0.1, 0.16, fract(0.5 * dot(floor(at), vec2f(1.0))) > 0.25));

    let grid = abs(at - round(at));
    shown = mix(shown, vec3f(0.55), line(min(grid.x, grid.y), pixel));
    shown = mix(shown, vec3f(0.55), line(dot(abs(at), normalize(vec2f(extent.y, -extent.x))), pixel));
    shown = mix(shown, vec3f(1.0), line(min(abs(length(at) - 4.5), min(abs(at.x), abs(at.y))), pixel));

    // Red, green, blue and yellow go clockwise from the top left.
    let side = at > vec2f();
    let mark = select(select(vec3f(1.0, 1.0, 0.0), vec3f(0.2, 0.4, 1.0), side.x), select(vec3f(1.0, 0.0, 0.0), vec3f(0.0, 1.0, 0.0), side.x), side.y);
    let from_corner = distance(abs(at), extent - 1.0);
    shown = mix(shown, mark, max(line(from_corner - 0.9, pixel), saturate((0.4 - from_corner) / pixel)));

    let column = u32(max(at.x + 3.0, 0.0) * 2.0);
    let bar = vec3f((vec3u(0x23u, 0x0eu, 0x38u) >> vec3u(column / 2u)) & vec3u(1u));
    shown = select(shown, bar, within(at, vec2f(-3.0, -2.0), vec2f(3.0, -1.0)));
    shown = select(shown, vec3f(f32(column * column) / 121.0), within(at, vec2f(-3.0, -3.0), vec2f(3.0, -2.0)));
    let letter = within(at, vec2f(-0.8, 1.0), vec2f(-0.4, 3.4)) || within(at, vec2f(-0.8, 3.0), vec2f(0.8, 3.4)) || within(at, vec2f(-0.8, 2.0), vec2f(0.5, 2.4));
    let rim = any(abs(at) > extent - 2.0 * pixel);
    return vec4f(select(shown, vec3f(1.0), letter || rim), 1.0);
}
