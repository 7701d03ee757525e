/*
version: 1
description: >
  Filters an image repeatedly with a 5×5 convolution kernel, so stripes grow at the frequencies that the kernel
  amplifies. It works on sRGB values, and the edges wrap. Based on v buckenham's r_g_b.
group: Simulations
chain: source
editor: fir
takes_paint: true
params:
  kernel:
    type: numbers
    count: 25
    help: "25 weights, top row first, or a preset. The centre weight is adjusted so that they add up to 1. `random` generates them from `seed`."
    presets:
      current: [[-0.02, -0.04, -0.05, -0.03, -0.01], [-0.03, 0.12, 0.21, 0.08, -0.05], [-0.03, 0.23, 0.48, 0.13, -0.07], [-0.03, 0.1, 0.15, 0.08, -0.05], [-0.01, -0.04, -0.06, -0.04, -0.02]]
      coral: [[-0.02, -0.04, -0.05, -0.04, -0.02], [-0.04, 0.1, 0.18, 0.1, -0.04], [-0.05, 0.18, 0.48, 0.18, -0.05], [-0.04, 0.1, 0.18, 0.1, -0.04], [-0.02, -0.04, -0.05, -0.04, -0.02]]
      dunes: [[0, -0.04, -0.1, -0.04, 0], [0.02, 0.08, 0.26, 0.08, 0], [0.03, 0.08, 0.44, 0.08, 0.03], [0, 0.05, 0.14, 0.05, 0.02], [0, -0.04, -0.1, -0.04, 0]]
      weave: [[-0.09, 0, 0.02, 0, -0.07], [0, 0.17, 0.06, 0.1, 0], [0.02, 0.06, 0.52, 0.06, 0.02], [0, 0.08, 0.06, 0.13, 0], [-0.08, 0, 0.02, 0, -0.08]]
      melt: [[0, 0, 0.02, 0, 0], [0, 0.06, 0.2, 0.06, 0], [0, 0.08, 0.5, 0.08, 0], [0, 0, 0, 0, 0], [0, 0, 0, 0, 0]]
      random: [0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0]
  spacing: { default: 10, range: [0, 128], unit: pixels, help: "The distance between the kernel's taps (sample points), in grid cells." }
  jitter: { default: 0.05, range: [0, 1], help: Random variation of `spacing` from pixel to pixel. }
  persistence: { default: 0, range: [-1, 1], help: How much of the unfiltered image is kept in each step. }
  contrast: { default: 1, range: [0, 8], help: "The kernel's contrast. Scales each weight's difference from the average, 1/25." }
  drift: { default: 1, range: [-4, 4], help: "Scales the kernel's asymmetry, which makes patterns travel." }
  rate: { default: 20, range: [0, 600], unit: per second, help: Simulation steps per second. }
  paused: { default: false, help: Pauses the simulation. }
  single_step: { type: trigger, help: Advances the simulation by one step. }
  feed: { choices: [once, always], default: always, help: "`once` uses the picture only at the start. `always` also composites it over the image, by its alpha, after each step." }
  start: { choices: [picture, noise, stripes, dots], help: "The starting image. With `feed` set to `always`, `dots` are redrawn after each step too." }
  ground: { type: color, default: "#000000", help: The background colour under the picture at the start. }
  stripes_x: { default: 0.02, range: [-0.5, 0.5], unit: cycles per pixel, smooth: false, help: The horizontal frequency of the starting `stripes`. Positive is to the right. }
  stripes_y: { default: 0, range: [-0.5, 0.5], unit: cycles per pixel, smooth: false, help: The vertical frequency of the starting `stripes`. Positive is downward. }
  bit_depth: { choices: [8, 16, 32], default: 32, help: The bits per channel that the image keeps between steps. }
  seed: { type: whole, default: 1, range: [0, 9999], help: The random seed for the `random` kernels and the starting `noise`. }
  morph: { default: 20, range: [0, 600], unit: seconds, help: The time that one `random` kernel takes to morph into the next. 0 stops the morphing. }
  grid: { type: whole, default: 0, range: [0, 2160], unit: cells, help: "The simulation's vertical resolution, up to the canvas's height. 0 uses the canvas's height." }
  colorize: { default: 0, range: [0, 1], help: How much the palette replaces the image's own colours. }
  palette: { type: palette, default: dusk, help: "The colours for `colorize`, from dark to bright." }
steps: rate * (1 - paused) + single_step / dt
phases:
  morphed: { speed: "(morph > 0) / max(morph, 0.01)", wrap: 1024 }
values:
  rows: min(canvas_height, grid + (grid == 0) * canvas_height)
  # Preset 5 is `random`.
  is_random: kernel == 5
  # The largest code value at the bit depth, or 0 for no quantisation.
  stairs: (bit_depth == 0) * 255 + (bit_depth == 1) * 65535
buffers:
  # Two texels per kernel row: its first four weights, then its fifth.
  weights: { width: 2, height: 5, format: rgba32f }
  image: { height: rows, format: rgba32f, edge: wrap }
  shown: { height: rows }
passes:
  - { run: weigh, into: weights }
  - { run: begin, into: image, repeat: first }
  - { run: advance, into: image, repeat: steps }
  # Between steps too, or a stroke would have gaps.
  - { run: take_paint, into: image, repeat: touched || (painting && paused && feed == 1) }
  - { run: show, into: shown }
*/

// Weight `n` of a random kernel: a Gaussian plus noise. The Gaussian keeps the finest detail from strobing, and the
// noise decides which frequencies grow.
fn random_weight(n: i32, kernel_index: u32) -> f32 {
    let tap = vec2f(f32(n % 5 - 2), f32(n / 5 - 2));
    let gaussian = exp(-0.45 * dot(tap, tap));
    return 0.33 * gaussian - 0.05 + 0.1 * (random(hash(u32(params.seed) * 1024u + kernel_index % 1024u) + u32(n))
        - 0.5);
}

// Weight `n` before contrast and drift: from the `kernel` parameter, or morphing between two random kernels.
fn base_weight(n: i32) -> f32 {
    let kernel_index = u32(params.morphed);
    let morphed_weight = mix(random_weight(n, kernel_index), random_weight(n, kernel_index + 1u),
        smoothstep(0.0, 1.0, fract(params.morphed)));
    return mix(params.kernel[n / 4][n % 4], morphed_weight, params.is_random);
}

// Weight `n` after `contrast`, and after `drift` has scaled the kernel's antisymmetric part.
fn final_weight(n: i32) -> f32 {
    let symmetric = 0.5 * (base_weight(n) + base_weight(24 - n));
    return 0.04 + params.contrast * (symmetric - 0.04 + params.drift * (base_weight(n) - symmetric));
}

// Fills `weights`. The centre weight is chosen so that the kernel sums to 1.
fn weigh(at: vec2f, texel: vec2i) -> vec4f {
    var centre = 1.0;
    for (var n = 0; n < 12; n++) {
        centre -= final_weight(n) + final_weight(24 - n);
    }
    let n = texel.y * 5 + texel.x * 4;
    return vec4f(final_weight(n), final_weight(min(n + 1, 24)), select(final_weight(min(n + 2, 24)), centre, n == 10),
        final_weight(min(n + 3, 24)));
}

// Composites linear light over sRGB values.
fn composite(under: vec3f, over: vec4f) -> vec3f {
    return mix(under, saturate(to_srgb(over.rgb / max(over.a, 1e-6))), saturate(over.a));
}

// Composites the picture over `under`, and then the three dots if `start` is `dots`.
fn stamp(under: vec3f, at: vec2f) -> vec3f {
    let stamped = composite(under, picture(at));
    // The red, green and blue dots lie at 1/6, 1/2 and 5/6 of the long axis.
    let is_landscape = canvas.extent.x >= 0.5;
    let local = select(-at.yx, at, is_landscape);
    let dot_offsets = local.x - max(canvas.extent.x, 0.5) * vec3f(-2.0, 0.0, 2.0) / 3.0;
    let dots = step(dot_offsets * dot_offsets + local.y * local.y, vec3f(pow(0.12 * min(canvas.extent.x, 0.5), 2.0)));
    return select(stamped, dots, params.start == START_DOTS && any(dots > vec3f()));
}

// Clamps a value and rounds it to the bit depth.
fn quantise(value: vec3f) -> vec4f {
    let clamped = saturate(value);
    return vec4f(select(clamped, round(clamped * params.stairs) / params.stairs, params.stairs > 0.0), 1.0);
}

// Draws the starting image.
fn begin(at: vec2f, texel: vec2i) -> vec4f {
    let seed = seed_of(texel) + u32(params.seed);
    var background = to_srgb(params.ground.rgb);
    background = select(background, vec3f(random(seed + 1u), random(seed + 2u), random(seed + 3u)),
        params.start == START_NOISE);
    background = select(background, vec3f(0.5
        + 0.1 * heading(TAU * fract(dot(vec2f(texel), vec2f(params.stripes_x, params.stripes_y)))).x),
        params.start == START_STRIPES);
    background = select(background, vec3f(0.05), params.start == START_DOTS);
    let is_pattern = params.start == START_NOISE || params.start == START_STRIPES;
    return quantise(select(stamp(background, at), background, is_pattern));
}

fn row_tap(texel: vec2i, x_offset: i32) -> vec3f {
    return image_texel(texel + vec2i(x_offset, 0)).rgb;
}

// One step: convolves the image with the kernel.
fn advance(at: vec2f, texel: vec2i) -> vec4f {
    let spacing = params.spacing * (1.0 + params.jitter * (2.0 * random(seed_of(texel)) - 1.0));
    var sum = vec3f();
    let tap_offsets = vec2i(round(spacing * vec2f(1.0, 2.0)));
    for (var row = 0; row < 5; row++) {
        let row_centre = texel + vec2i(0, i32(round(spacing * f32(row - 2))));
        let weight = weights_texel(vec2i(0, row));
        sum += weight.x * row_tap(row_centre, -tap_offsets.y) + weight.y * row_tap(row_centre, -tap_offsets.x)
            + weight.z * row_tap(row_centre, 0)
            + weight.w * row_tap(row_centre, tap_offsets.x)
                + weights_texel(vec2i(1, row)).x * row_tap(row_centre, tap_offsets.y);
    }
    let next = saturate(mix(sum, image_texel(texel).rgb, params.persistence));
    return quantise(select(next, stamp(next, at), params.feed == FEED_ALWAYS));
}

fn take_paint(at: vec2f, texel: vec2i) -> vec4f {
    return quantise(composite(image_texel(texel).rgb, paint(at)));
}

fn show(at: vec2f, texel: vec2i) -> vec4f {
    let value = image_texel(texel).rgb;
    return vec4f(mix(from_srgb(value), palette(dot(value, vec3f(0.5, 0.3, 0.2))).rgb, params.colorize), 1.0);
}

fn color(light: vec4f, at: vec2f) -> vec4f {
    return shown(at);
}
