// Converts the inputs and output of an ISF stage. ISF shaders use sRGB values from 0 to 1, straight alpha, and images
// whose first row is at the bottom.

fn encode(light: vec4f, texel: vec2i) -> vec4f {
    // Additive light can exceed its alpha, which straight alpha cannot represent, so raise the alpha to match.
    let alpha = max(saturate(max(light.a, brightest(light.rgb))), params.over_black);
    // Invisibly faint pixels lose their colour. Otherwise a shader that ignores alpha would keep a trail for ever.
    let encoded = vec4f(to_srgb(saturate(light.rgb / max(alpha, 1e-4))), alpha);
    // Storing as half floats may round down. In the loop that would accumulate into a decay, so round stochastically.
    // Elsewhere, scale up slightly so that white stays exactly 1.
    return saturate(select(encoded * 1.0002, round_stochastically(encoded, texel), params.looped > 0.0));
}

fn flip_y(texel: vec2i) -> vec2i {
    return vec2i(texel.x, i32(canvas.size.y) - 1 - texel.y);
}

fn encode_picture(at: vec2f, texel: vec2i) -> vec4f {
    return encode(picture_texel(flip_y(texel)), texel);
}

fn encode_source(at: vec2f, texel: vec2i) -> vec4f {
    return encode(source_texel(flip_y(texel)), texel);
}

// Converts the shader's output back to linear light with premultiplied alpha.
fn decoded(at: vec2f) -> vec4f {
    let encoded = saturate(shown(vec2f(at.x, -at.y)));
    return vec4f(from_srgb(encoded.rgb), 1.0) * encoded.a;
}

// The range of `count` values that the column at `texel` covers. `at` is the texel's centre, which gives the image's
// width.
fn column_range(at: vec2f, texel: vec2i, count: f32) -> vec2u {
    let width = to_uv(at).x / (f32(texel.x) + 0.5) * count;
    let first = u32(f32(texel.x) * width + 0.001);
    return vec2u(first, clamp(u32(f32(texel.x + 1) * width + 0.001), first + 1u, u32(count)));
}

// Fills an `audio` input. Each column holds the peak sample in its range. An image of one column holds the peak
// amplitude.
fn hear_wave(at: vec2f, texel: vec2i) -> vec4f {
    let span = column_range(at, texel, 256.0);
    var peak = 0.0;
    for (var n = span.x; n < span.y; n++) {
        let point = sound.points[n / 4u][n % 4u];
        peak = select(peak, point, abs(point) > abs(peak));
    }
    return vec4f(vec3f(0.5 + 0.5 * select(peak, abs(peak), span.y - span.x == 256u)), 1.0);
}

// Fills an `audioFFT` input. Each column holds the loudest bin in its range.
fn hear_bins(at: vec2f, texel: vec2i) -> vec4f {
    let span = column_range(at, texel, 256.0);
    var loudest = 0.0;
    for (var n = span.x; n < span.y; n++) {
        loudest = max(loudest, sound.bins[n / 4u][n % 4u]);
    }
    return vec4f(vec3f(loudest), 1.0);
}
