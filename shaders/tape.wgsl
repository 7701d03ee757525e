/*
version: 1
description: >
  A worn VHS tape: colour that bleeds to the right, ringing edges, wobble, a band of tracking noise, dropouts, and the
  tear at the bottom where the heads switch. It applies in full on every tick.
group: Colour and focus
chain: post
params:
  bleed: { default: 0.03, range: [0, 0.3], unit: heights, help: How far colour smears to the right. }
  ringing: { default: 0.5, range: [0, 2], help: The strength of the light and dark echo beside each edge. }
  wobble: { default: 0.003, range: [0, 0.1], unit: heights, help: How far the lines wander sideways. }
  tracking: { default: 0.3, range: [0, 1], help: The height and violence of the band of tracking noise. }
  roll: { default: 0.07, range: [-2, 2], unit: per second, help: How often that band travels down the picture. }
  switching: { default: 0.025, range: [0, 0.2], unit: heights, help: The height of the tear at the bottom. }
  dropouts: { default: 0.2, range: [0, 1], help: "How many white streaks there are, where the tape has lost its coat." }
  snow: { default: 0.25, range: [0, 1], help: The amount of noise in brightness and colour. }
phases:
  # The noise changes 30 times a second at any tick rate.
  frame: { speed: 30, wrap: 960 }
  time: { speed: 1, wrap: 256 }
  rolled: { speed: roll }
buffers:
  # For each line of the tape: its sideways shift, its damage, and where its dropout starts and how long that is.
  faults: { width: 1, height: 240 }
  # Tape records colour at a fraction of the resolution of brightness.
  tint: { width: ceil(90 * aspect), height: 120 }
passes:
  - { run: wear, into: faults }
  - { run: smear, into: tint }
*/

const LINES = 240.0;

fn seed_for(line: i32) -> u32 {
    return seed_of(vec2i(line, i32(params.frame)));
}

// Noise from -1 to 1 that is smooth along a line, and unrelated to the next line's.
fn hiss(along: f32, seed: u32) -> f32 {
    let cell = seed + bitcast<u32>(i32(floor(along)));
    return 2.0 * mix(random(cell), random(cell + 1u), fract(along)) - 1.0;
}

fn wear(at: vec2f, texel: vec2i) -> vec4f {
    let seed = seed_for(texel.y);
    let dice = random_pair(seed);
    let wander = noise(vec3f(0.3, at.y * 2.5, params.time)) + 0.4 * noise(vec3f(7.7, at.y * 14.0, params.time * 3.0));
    // The band starts in the picture, and leaves it before it comes round again.
    let from_band = (at.y - 0.7 + 1.4 * fract(params.rolled + 0.3)) / (0.01 + 0.09 * params.tracking);
    let band = exp(-from_band * from_band) * sqrt(params.tracking);
    let tear = saturate((params.switching - 0.5 - at.y) / max(params.switching, 1e-4));
    let shift = params.wobble * (wander + 0.3 * (dice.x - 0.5)) + band * (0.05 * from_band + 0.05 * dice.x)
        + sqrt(tear) * (0.03 + 0.025 * dice.x);
    let damage = max(band * dice.y, 0.5 * tear * dice.y);
    let has_dropout = random(seed + 1u) < 0.02 * params.dropouts * params.dropouts + 0.35 * damage;
    let dropout = random_pair(seed + 2u);
    let reach = f32(has_dropout) * (0.02 + 0.3 * dropout.y * dropout.y * dropout.y);
    return vec4f(shift, damage, (2.0 * dropout.x - 1.0) * canvas.extent.x, reach);
}

fn smear(at: vec2f, texel: vec2i) -> vec4f {
    var sum = vec3f();
    for (var tap = 0.0; tap < 6.0; tap += 1.0) {
        sum += (6.0 - tap) / 21.0 * to_screen(picture(at - vec2f(tap * params.bleed / 5.0, 0.0)).rgb);
    }
    let seed = seed_for(texel.y + 1000);
    let blotch = vec3f(hiss(at.x * 9.0, seed), 0.0, hiss(at.x * 9.0, hash(seed)));
    let noisy = sum + 0.3 * params.snow * blotch * sqrt(sum) * (1.0 - sum);
    return vec4f(noisy - luma(noisy), 0.0);
}

fn color(light: vec4f, at: vec2f) -> vec4f {
    let line = i32((0.5 - at.y) * LINES);
    let fault = faults_texel(vec2i(0, line));
    let read_at = at - vec2f(fault.x, 0.0);
    let direct = 0.5 * (picture(read_at + vec2f(0.0012, 0.0)) + picture(read_at - vec2f(0.0012, 0.0)));
    let level = luma(to_screen(direct.rgb));
    let echoed = luma(to_screen(picture(read_at - vec2f(0.008, 0.0)).rgb));

    let grain = hiss(at.x * 110.0, seed_for(line));
    let along = (at.x - fault.z) / max(fault.w, 1e-4);
    let streak = select(0.0, saturate((1.0 - along) * (1.0 + 0.7 * grain)), (along > 0.0) & (along < 1.0));
    // The noise dies away toward black, which stays black, and toward white, where it would count as flashing.
    let noisy = level + 0.6 * params.ringing * (level - echoed)
        + grain * (0.25 * params.snow * sqrt(level) * (1.0 - level) + 0.45 * fault.y * fault.y);
    let rgb = from_srgb(mix(saturate(noisy + tint(read_at).rgb * (1.0 - fault.y)), vec3f(0.92), streak));
    return vec4f(rgb, saturate(max(direct.a, brightest(rgb))));
}
