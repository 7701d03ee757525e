/*
version: 1
description: Fades the picture, so that trails end.
group: Time
chain: loop
per_second: true
params:
  half_life: { default: 0.5, range: [0.02, 60], curve: log, unit: seconds, help: The time that trails take to fade to half brightness. }
  tint: { type: color, default: "#ffffff", help: The colour that trails fade toward. Channels that are darker in this colour fade faster. }
values:
  keep: 0.5 ^ (step / (half_life * trails))
keeps: keep
*/

fn color(light: vec4f, at: vec2f) -> vec4f {
    return fade(light, params.keep, params.tint);
}
