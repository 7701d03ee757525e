/*
version: 1
description: Fades trails like `decay`, but the half-life cycles from short to long and back, so the picture clears and fills.
group: Time
chain: loop
per_second: true
params:
  min: { default: 0.15, range: [0.02, 60], curve: log, unit: seconds, help: The half-life at the start of each cycle. }
  max: { default: 3, range: [0.02, 60], curve: log, unit: seconds, help: The half-life in the middle of each cycle. }
  period: { default: 8, range: [0.1, 600], curve: log, unit: seconds, help: The length of a cycle. }
  beats: { default: 0, range: [0, 128], unit: beats, smooth: false, help: The length of a cycle in beats. Overrides `period` when above 0. }
  shape: { choices: [sine, triangle], help: The waveform that the half-life follows. }
  tint: { type: color, default: "#ffffff", help: The colour that trails fade toward. Channels that are darker in this colour fade faster. }
phases:
  timed: { speed: 1 / period }
values:
  # The position in the cycle, from 0 to 1.
  breath: (beats == 0) * timed + (beats > 0) * ((beat / max(beats, 0.001)) % 1)
  # How far the half-life is from `min` toward `max`, on a log scale.
  depth: (shape == 0) * (0.5 - 0.5 * cos(2 * pi() * breath)) + (shape == 1) * (1 - abs(2 * breath - 1))
  keep: 0.5 ^ (step / (min * (max / min) ^ depth * trails))
keeps: keep
*/

fn color(light: vec4f, at: vec2f) -> vec4f {
    return fade(light, params.keep, params.tint);
}
