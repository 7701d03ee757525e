
// Runs the flash guard's limiter on one pixel, taking the state of nearby pixels into account.

@group(0) @binding(9) var picture: texture_2d<f32>;
// The previous tick's limiter states. Just after the canvas is resized, this texture's size differs from that of
// `picture`.
@group(0) @binding(10) var pixel_states: texture_2d<u32>;

// The number of neighbours sampled, and the distance to the furthest in picture heights.
const NEIGHBOURS = 12;
const SEARCH_RADIUS = 0.04;

fn load_state(position: vec2f, size: vec2f) -> vec4u {
    return textureLoad(pixel_states, vec2i(position / size * vec2f(textureDimensions(pixel_states))), 0);
}

// The neighbours lie on a golden-angle spiral.
fn neighbour_position(position: vec2f, size: vec2f, neighbour: i32) -> vec2f {
    let radius = max(SEARCH_RADIUS * size.y * f32(neighbour + 1) / f32(NEIGHBOURS), 1.5);
    return clamp(floor(position + radius * heading(2.39996 * f32(neighbour))), vec2f(), size - 1.0) + 0.5;
}

fn next_state(position: vec2f, settings: Settings) -> PixelState {
    let size = vec2f(textureDimensions(picture));
    let encoded = textureLoad(picture, vec2i(position), 0).rgb;
    var bits = load_state(position, size);
    let own = unpack_state(bits);

    // When a moving shape uncovers part of a strobe, those pixels have no flash history and would flash twice before
    // being limited. They copy the state of a locked neighbour of the same colour instead.
    let grey_changed = abs(own.greys.x - grey_of(encoded)) > GREY_TOLERANCE;
    let searches = settings.kind != MOTION && settings.level <= STRICT && !own.is_locked && grey_changed;
    for (var neighbour = select(NEIGHBOURS, 0, searches); neighbour < NEIGHBOURS; neighbour++) {
        let other_position = neighbour_position(position, size, neighbour);
        let other = load_state(other_position, size);
        if unpack_state(other).is_locked
            && all(abs(textureLoad(picture, vec2i(other_position), 0).rgb - encoded) * 255.0 <= vec3f(GREY_TOLERANCE)) {
            bits = other;
            break;
        }
    }

    // With MOTION, blur the limiting strength a little, so that the limited area has no holes or hard edges.
    var mean_strength = 0.0;
    let spreads = settings.kind == MOTION && settings.level > OFF;
    for (var neighbour = select(NEIGHBOURS, 0, spreads); neighbour < NEIGHBOURS; neighbour++) {
        mean_strength +=
            unpack_state(load_state(neighbour_position(position, size, neighbour), size)).strength / f32(NEIGHBOURS);
    }
    return limit_pixel(unpack_state(bits), encoded, settings, smoothstep(0.0, 0.5, mean_strength), position);
}
