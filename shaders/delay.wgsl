/*
version: 1
description: >
  A video delay with feedback: the picture repeats at intervals of up to 2 s, and each repeat is rotated, scaled and
  tinted. It keeps the brighter of the picture and the repeat, so brightness cannot build up in a loop. The buffer
  stores up to 60 frames a second at 8 bits, scaled down to fit in 256 MiB.
group: Time
params:
  time: { default: 0.25, range: [0.01, 2], unit: seconds, help: "The delay between repeats, up to `longest`." }
  beats: { default: 0, range: [0, 4], unit: beats, smooth: false, help: The delay in beats. Overrides `time` when above 0. }
  amount: { default: 0.7, range: [0, 1], help: The brightness of the first repeat. }
  feedback: { default: 0.6, range: [0, 0.95], help: The brightness of each repeat relative to the previous one. }
  zoom: { default: 0, range: [-1, 1], unit: doublings, help: Scales each repeat. }
  rotate: { default: 0, range: [-180, 180], unit: degrees, help: Rotates each repeat. }
  tint: { type: color, default: "#ffffff", help: Multiplies the colours of each repeat. }
  longest: { default: 2, range: [0.05, 2], unit: seconds, smooth: false, help: The maximum delay. A shorter one lets the buffer store sharper frames. }
phases:
  # The write position in the ring buffer, from 0 to 1.
  head: { speed: pictures / slots }
values:
  # The frames stored per second, and the ring buffer's length in frames.
  pictures: min(1 / dt, 60)
  slots: ceil(longest * pictures - 0.001) + 1
  # The greatest frame height that fits in 256 MiB.
  rows: min(canvas_height, floor((2 ^ 28 / (4 * slots + 8) / aspect) ^ 0.5) - 1)
  is_scaled: rows < canvas_height
  # The ticks that pass for each one that runs, over about the last second. It is above 1 while the GPU is behind.
  pace: max(1, pace + (ticks - pace) * min(1, ticks * dt))
  # The delay in frames, and the slots to write and read.
  behind: max(1, min(slots - 1, round(pictures / pace * ((beats == 0) * time + beats * 60 / bpm))))
  writing: floor(head * slots + 0.000001) % slots
  reading: (writing + slots - behind) % slots
  cosine: cos(rotate * pi() / 180) * 0.5 ^ zoom
  sine: sin(rotate * pi() / 180) * 0.5 ^ zoom
buffers:
  # The ring buffer, and the delayed frame after its rotation, zoom and tint.
  line: { format: srgb8, height: rows, layers: slots }
  late: { height: rows }
passes:
  - { run: play, into: late }
  - { run: record, into: line, layer: writing }
*/

fn play(at: vec2f, texel: vec2i) -> vec4f {
    let read_at = turn(at, vec2f(params.cosine, -params.sine));
    let inside = coverage(abs(read_at.x) - canvas.extent.x) * coverage(abs(read_at.y) - canvas.extent.y);
    return line(read_at, i32(params.reading)) * params.tint * inside;
}

fn incoming(at: vec2f, texel: vec2i) -> vec4f {
    if params.is_scaled > 0.0 {
        return soften(picture_texture, at, 0.5 * (1.0 / params.rows - canvas.pixel));
    }
    return picture_texel(texel);
}

fn record(at: vec2f, texel: vec2i) -> vec4f {
    let input = incoming(at, texel);
    // 8-bit rounding would keep a faint repeat alive for ever, so subtract about one level each time.
    let delayed = late_texel(texel) * params.feedback;
    return max(input, delayed - vec4f(0.004 * sqrt(delayed.rgb) + 0.0002, 0.002));
}

fn color(light: vec4f, at: vec2f) -> vec4f {
    let delayed = late(at) * params.amount;
    return select(light, max(light, delayed), delayed > vec4f());
}
