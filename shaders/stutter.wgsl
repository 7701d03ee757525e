/*
version: 1
description: >
  A beat repeat: from the moment that it is switched on, it records one division of the beat, and then loops it in time.
  Shorten `beats` while it loops for a roll. The buffer is made at the first use, and stores half a second at up to 60
  frames a second and 8 bits, scaled down to fit in 128 MiB. A short loop of a busy picture can make the flash guard act.
group: Time
chain: post
params:
  beats:
    default: 0.5
    range: [0.0625, 2]
    curve: log
    unit: beats
    smooth: false
    help: The length of the loop, rounded to a power of two, and halved until it fits in half a second.
values:
  is_on: enabled * mix > 0
  was_used: max(was_used, is_on)
  # One tick in `every` is stored.
  every: max(1, ceil(1 / 60 / dt - 0.001))
  slots: ceil(0.5 / (every * dt) - 0.001)
  # The greatest frame height that fits in 128 MiB.
  rows: max(1, was_used * min(canvas_height, floor((2 ^ 25 / slots / aspect) ^ 0.5) - 1))
  # The buffer's size as one number, or 0 while off. `sizes` has the last tick's above this tick's, and any change
  # starts a new recording.
  size: is_on * (100 * rows + slots)
  sizes: 10000000 * (sizes % 10000000) + size
  running: is_on * (1 - first) * (sizes == 10000001 * size)
  # The time since the recording began, in ticks that ran and in beats.
  age: running * (age + 1)
  elapsed: running * (elapsed + ticks * dt * bpm / 60)
  # The ticks that passed for each one that was recorded. It is above 1 if the GPU was behind.
  pace: max(1, running * (pace + (age <= slots * every) * (ticks - pace) / max(age, 1)))
  division: 2 ^ min(round(log(2, beats)), floor(log(2, bpm / 120) + 0.000001))
  is_looping: elapsed + 0.000001 >= division
  reading: floor(min(slots - 1, min(age, mod(elapsed + 0.000001, division) * 60 / bpm / dt / pace) / every))
buffers:
  take: { format: srgb8, height: rows, layers: slots }
passes:
  # The whole half second is recorded, so that the loop can also be lengthened.
  - { run: record, into: take, layer: floor(age / every), repeat: (age % every == 0) && (age < slots * every) }
*/

fn record(at: vec2f, texel: vec2i) -> vec4f {
    return soften(picture_texture, at, 0.5 * (1.0 / params.rows - canvas.pixel));
}

fn color(light: vec4f, at: vec2f) -> vec4f {
    if params.is_looping > 0.0 {
        return take(at, i32(params.reading));
    }
    return light;
}
