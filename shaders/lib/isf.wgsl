// The edges of an ISF stage. Inside them colours are sRGB from 0 to 1, alpha is straight and the first row is the bottom.

fn encode(light: vec4f, texel: vec2i) -> vec4f {
    // Added light may be brighter than its alpha, which straight alpha cannot say.
    let alpha = max(saturate(max(light.a, brightest(light.rgb))), params.over_black);
    // Light too faint to show keeps no colour, or a shader that ignores alpha would never let a trail end.
    let encoded = vec4f(to_srgb(saturate(light.rgb / max(alpha, 1e-4))), alpha);
    // Storing may round down. A loop would add that up to a decay, and elsewhere white would not be 1.
    return saturate(select(encoded * 1.0002, settle(encoded, texel), params.looped > 0.0));
}

fn upright(texel: vec2i) -> vec2i {
    return vec2i(texel.x, i32(canvas.size.y) - 1 - texel.y);
}

fn encode_picture(at: vec2f, texel: vec2i) -> vec4f {
    return encode(picture_texel(upright(texel)), texel);
}

fn encode_source(at: vec2f, texel: vec2i) -> vec4f {
    return encode(source_texel(upright(texel)), texel);
}

fn decoded(at: vec2f) -> vec4f {
    let encoded = saturate(shown(vec2f(at.x, -at.y)));
    return vec4f(from_srgb(encoded.rgb), 1.0) * encoded.a;
}

// Which of `count` values the column at `texel` covers, in an image whose centres lie at `at`.
fn covered(at: vec2f, texel: vec2i, count: f32) -> vec2u {
    let width = to_uv(at).x / (f32(texel.x) + 0.5) * count;
    let first = u32(f32(texel.x) * width + 0.001);
    return vec2u(first, clamp(u32(f32(texel.x + 1) * width + 0.001), first + 1u, u32(count)));
}

// A column holds the largest swing that it covers, and a single column holds the volume.
fn hear_wave(at: vec2f, texel: vec2i) -> vec4f {
    let span = covered(at, texel, 256.0);
    var swing = 0.0;
    for (var n = span.x; n < span.y; n++) {
        let point = sound.points[n / 4u][n % 4u];
        swing = select(swing, point, abs(point) > abs(swing));
    }
    return vec4f(vec3f(0.5 + 0.5 * select(swing, abs(swing), span.y - span.x == 256u)), 1.0);
}

fn hear_bins(at: vec2f, texel: vec2i) -> vec4f {
    let span = covered(at, texel, 256.0);
    var loudest = 0.0;
    for (var n = span.x; n < span.y; n++) {
        loudest = max(loudest, sound.bins[n / 4u][n % 4u]);
    }
    return vec4f(vec3f(loudest), 1.0);
}
