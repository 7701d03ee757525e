/*
version: 1
description: >
  Datamosh: holds a picture and drags it along with the motion of the live one, like a video that has lost its key
  frames. The motion is measured by optical flow (pyramidal Lucas-Kanade).
group: Time
chain: post
params:
  amount: { default: 1, range: [-8, 8], help: "How far the held picture is dragged. At 1, it keeps pace." }
  blocks: { default: 0.03, range: [0, 0.25], unit: heights, help: The size of the blocks that move as one. 0 is fluid. }
  bleed: { default: 0.4, range: [0, 20], unit: per second, help: How fast the live picture seeps into the held one. }
  patches: { default: 0.2, range: [0, 10], unit: per second, help: How often each block is replaced by the live one. }
  refresh: { type: trigger, help: "Holds the live picture afresh, like a key frame." }
  guide: { type: image, default: picture, help: The picture whose motion does the dragging. }
values:
  seep: max(first, refresh, 1 - e() ^ (-bleed * dt))
  chance: (blocks > 0) * (1 - e() ^ (-patches * dt))
  # Evenly spread sequences, with which a move of a fraction of a pixel becomes a whole one in that share of ticks.
  round_x: (round_x + 0.7548777) % 1
  round_y: (round_y + 0.5698403) % 1
buffers:
  grey: { height: 144 }
  # The pyramid. Each texel has the brightness now, its slope, and the brightness a tick ago.
  fine: { height: 96 }
  medium: { height: 48 }
  coarse: { height: 20 }
  # The motion in this tick, in picture heights, from the first guess to the last.
  guess: { height: 14 }
  better: { height: 28 }
  motion: { height: 56 }
  held: {}
passes:
  - { run: look, into: grey }
  - { run: shrink_fine, into: fine }
  - { run: shrink_medium, into: medium }
  - { run: shrink_coarse, into: coarse }
  - { run: track_coarse, into: guess }
  - { run: track_medium, into: better }
  - { run: track_fine, into: motion }
  - { run: carry, into: held }
*/

fn look(at: vec2f, texel: vec2i) -> vec4f {
    return vec4f(luma(to_screen(soften(guide_texture, at, 0.4 / 144.0).rgb)));
}

fn tap(level: texture_2d<f32>, at: vec2f) -> vec4f {
    return textureSampleLevel(level, clamping, to_uv(at), 0.0);
}

// Four diagonal taps give both a blur and its slope.
fn shrink(finer: texture_2d<f32>, at: vec2f, reach: f32, before: f32) -> vec4f {
    let across = vec2f(reach, -reach);
    let taps = vec4f(tap(finer, at + reach).r, tap(finer, at + across).r, tap(finer, at - across).r,
        tap(finer, at - reach).r);
    let now = dot(taps, vec4f(0.25));
    let slope = (taps.x - taps.w + vec2f(1.0, -1.0) * (taps.y - taps.z)) / (4.0 * reach);
    return vec4f(now, slope, mix(before, now, params.first));
}

fn shrink_fine(at: vec2f, texel: vec2i) -> vec4f { return shrink(grey_texture, at, 0.005, fine_texel(texel).r); }
fn shrink_medium(at: vec2f, texel: vec2i) -> vec4f { return shrink(fine_texture, at, 0.011, medium_texel(texel).r); }
fn shrink_coarse(at: vec2f, texel: vec2i) -> vec4f { return shrink(medium_texture, at, 0.025, coarse_texel(texel).r); }

// One Lucas-Kanade step: corrects `moved` by the least-squares shift that explains what still differs in a window.
fn track(level: texture_2d<f32>, at: vec2f, spacing: f32, moved: vec2f) -> vec4f {
    // The diagonal starts above zero, so that a flat area keeps the coarser level's motion.
    var tensor = vec3f(0.0003, 0.0003, 0.0) / (spacing * spacing);
    var mismatch = vec2f();
    for (var n = 0; n < 9; n++) {
        let place = at + vec2f(f32(n % 3 - 1), f32(n / 3 - 1)) * spacing;
        let now = tap(level, place);
        tensor += now.yzy * now.yzz;
        mismatch += now.yz * (tap(level, place - moved).a - now.r);
    }
    let correction = (tensor.yx * mismatch - tensor.z * mismatch.yx) / (tensor.x * tensor.y - tensor.z * tensor.z);
    // A slope says nothing about what lies further off than this, as after a cut.
    return vec4f(moved + correction * min(1.0, spacing / (length(correction) + 1e-9)), 0.0, 0.0);
}

fn track_coarse(at: vec2f, texel: vec2i) -> vec4f { return track(coarse_texture, at, 0.07, vec2f()); }
fn track_medium(at: vec2f, texel: vec2i) -> vec4f {
    return track(medium_texture, at, 0.034, soften(guess_texture, at, 0.03).xy);
}
fn track_fine(at: vec2f, texel: vec2i) -> vec4f {
    return track(fine_texture, at, 0.017, soften(better_texture, at, 0.015).xy);
}

// Moves by whole pixels, because interpolating on every tick would soon blur the held picture away.
fn carry(at: vec2f, texel: vec2i) -> vec4f {
    let size = max(params.blocks, canvas.pixel);
    let block = floor(at / size);
    let moved = motion((block + 0.5) * size).xy * params.amount * canvas.size.y;
    let pixels = floor(vec2f(-moved.x, moved.y) + vec2f(params.round_x, params.round_y));
    let is_patched = random(seed_of(vec2i(block)) + canvas.seed) < params.chance;
    return mix(held_texel(texel + vec2i(pixels)), picture(at), select(params.seep, 1.0, is_patched));
}

fn color(light: vec4f, at: vec2f) -> vec4f {
    return held(at);
}
