/*
version: 1
description: >
  Slit-scan: each place shows the picture from another time, so that whatever moves is bent and stretched. With `by`
  set to `flat`, it is a frame delay that replaces the picture. The buffer stores up to 60 frames a second at 8 bits,
  scaled down to fit in 256 MiB.
group: Time
chain: post
params:
  by:
    choices: [rows, columns, radius, map, flat]
    help: "Where the past is: toward the bottom, to both sides, away from a point, where `map` is bright, or all over."
  time: { default: 1, range: [0, 8], unit: seconds, help: "The delay of the oldest place, up to `longest`." }
  beats: { default: 0, range: [0, 16], unit: beats, smooth: false, help: The delay in beats. Overrides `time` above 0. }
  reverse: { default: false, help: Swaps the newest place and the oldest. }
  map: { type: image, help: "With `by` set to `map`: black shows the present, and white the oldest picture." }
  x: { default: 0, range: [-2, 2], unit: heights, help: Horizontal position of the present in `columns` and `radius`. }
  y: { default: 0, range: [-2, 2], unit: heights, help: Vertical position of the present in `rows` and `radius`. }
  bands: { type: whole, default: 0, range: [0, 64], help: Cuts the delay into this many hard strips. 0 is smooth. }
  split: { default: 0, range: [0, 1], help: "Shows green and red sooner than blue, which fringes motion with colour." }
  longest:
    default: 2
    range: [0.05, 8]
    unit: seconds
    smooth: false
    help: The maximum delay. A shorter one lets the buffer store sharper frames.
values:
  # One tick in `every` is stored. The two spare slots are for the frame being written and for interpolation.
  every: max(1, ceil(max(1 / 60, longest / 240) / dt - 0.001))
  slots: ceil(longest / (every * dt) - 0.001) + 2
  # The greatest frame height that fits in 256 MiB.
  rows: min(canvas_height, floor((2 ^ 26 / slots / aspect) ^ 0.5) - 1)
  is_scaled: rows < canvas_height
  # The last tick's `slots` in the thousands, and this tick's below them. A buffer of a new length starts empty.
  lengths: 1000 * (lengths % 1000) + slots
  running: (1 - first) * (lengths == 1001 * slots)
  # The position in the ring buffer, and how much of the past it holds so far, both in ticks.
  head: running * mod(head + 1, slots * every)
  stored: running * min(stored + 1, (slots - 2) * every)
  # The newest frame from before this tick: its slot, and its age in ticks.
  newest: mod(floor((head - 1) / every), slots)
  newest_age: mod(head - 1, every) + 1
  # The ticks that pass for each one that runs, over about the last second. It is above 1 while the GPU is behind.
  pace: max(1, pace + (ticks - pace) * min(1, ticks * dt))
  # The delay in ticks. Until the buffer has filled, the whole sweep is fitted into what there is.
  deepest: min(stored, min(longest, (beats == 0) * time + beats * 60 / bpm) / dt / pace)
buffers:
  past: { format: srgb8, height: rows, layers: slots }
passes:
  - { run: record, into: past, layer: floor(head / every), repeat: head % every == 0 }
*/

fn incoming(at: vec2f, texel: vec2i) -> vec4f {
    if params.is_scaled > 0.0 {
        return soften(picture_texture, at, 0.5 * (1.0 / params.rows - canvas.pixel));
    }
    return picture_texel(texel);
}

fn record(at: vec2f, texel: vec2i) -> vec4f {
    let input = incoming(at, texel);
    // Dither, or rounding to 8 bits would stall a slow decay in the loop.
    let dither = (random(seed_of(texel) + canvas.seed) - 0.5) / 260.0;
    return vec4f(from_srgb(to_screen(input.rgb) + dither), input.a + dither);
}

// How far into the past a place looks, from 0 to 1.
fn depth(at: vec2f) -> f32 {
    let offset = at - vec2f(params.x, params.y);
    var share = 0.5 - offset.y;
    share = select(share, abs(offset.x) / canvas.extent.x, params.by == BY_COLUMNS);
    share = select(share, length(offset) / length(canvas.extent), params.by == BY_RADIUS);
    if params.by == BY_MAP {
        share = brightness(map(at));
    }
    share = saturate(select(share, 1.0 - share, params.reverse > 0.0));
    share = select(share, saturate(floor(share * params.bands) / max(params.bands - 1.0, 1.0)), params.bands > 0.0);
    return select(share, 1.0, params.by == BY_FLAT);
}

fn frame(at: vec2f, behind: f32) -> vec4f {
    return past(at, i32(params.newest - behind + select(0.0, params.slots, behind > params.newest)));
}

// The picture of `age` ticks ago, interpolated between the two nearest frames. The present stays at full quality.
fn recall(light: vec4f, at: vec2f, age: f32) -> vec4f {
    let behind = max(age - params.newest_age, 0.0) / params.every;
    let recorded = mix(frame(at, floor(behind)), frame(at, floor(behind) + 1.0), fract(behind));
    return mix(light, recorded, saturate(age / params.newest_age));
}

fn color(light: vec4f, at: vec2f) -> vec4f {
    let age = depth(at) * params.deepest;
    let oldest = recall(light, at, age);
    if params.split == 0.0 {
        return oldest;
    }
    let middle = recall(light, at, age * (1.0 - 0.5 * params.split));
    let youngest = recall(light, at, age * (1.0 - params.split));
    return vec4f(youngest.r, middle.g, oldest.b, max(oldest.a, max(middle.a, youngest.a)));
}
