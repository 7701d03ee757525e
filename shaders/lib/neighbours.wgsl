
// Takes a pixel of the picture through the flash guard's limiter, with what its neighbours have to say.

@group(0) @binding(9) var picture: texture_2d<f32>;
// It has another size just after the canvas has changed its own.
@group(0) @binding(10) var pixels: texture_2d<u32>;

// How many neighbours are asked, and how far off the last is, in picture heights.
const NEIGHBOURS = 12;
const REACH = 0.04;

fn pixel_at(place: vec2f, size: vec2f) -> vec4u {
    return textureLoad(pixels, vec2i(place / size * vec2f(textureDimensions(pixels))), 0);
}

// The neighbours lie on a spiral that turns by the golden angle.
fn neighbour_of(place: vec2f, size: vec2f, neighbour: i32) -> vec2f {
    let away = max(REACH * size.y * f32(neighbour + 1) / f32(NEIGHBOURS), 1.5);
    return clamp(floor(place + away * heading(2.39996 * f32(neighbour))), vec2f(), size - 1.0) + 0.5;
}

fn next_pixel(place: vec2f, setting: Setting) -> Pixel {
    let size = vec2f(textureDimensions(picture));
    let encoded = textureLoad(picture, vec2i(place), 0).rgb;
    var bits = pixel_at(place, size);
    let own = unpacked(bits);

    // What a shape uncovers of a strobe has no past, and would flash twice before it was limited. It goes on as a steady
    // neighbour of its own colour does.
    let has_changed = abs(own.greys.x - grey_of(encoded)) > ALIKE;
    let asks = setting.kind != MOTION && setting.level <= STRICT && !own.is_steady && has_changed;
    for (var neighbour = select(NEIGHBOURS, 0, asks); neighbour < NEIGHBOURS; neighbour++) {
        let there = neighbour_of(place, size, neighbour);
        let other = pixel_at(there, size);
        if unpacked(other).is_steady && all(abs(textureLoad(picture, vec2i(there), 0).rgb - encoded) * 255.0 <= vec3f(ALIKE)) {
            bits = other;
            break;
        }
    }

    // Under motion the limit spreads a little, which leaves it no holes and no hard edge.
    var around = 0.0;
    let spreads = setting.kind == MOTION && setting.level > OFF;
    for (var neighbour = select(NEIGHBOURS, 0, spreads); neighbour < NEIGHBOURS; neighbour++) {
        around += unpacked(pixel_at(neighbour_of(place, size, neighbour), size)).strength / f32(NEIGHBOURS);
    }
    return limited(unpacked(bits), encoded, setting, smoothstep(0.0, 0.5, around), place);
}
