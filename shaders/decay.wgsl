/*
version: 1
description: Fades the picture, so that trails end.
group: Time
chain: loop
per_second: true
params:
  half_life: { default: 0.5, range: [0.02, 60], curve: log, unit: seconds, help: Light halves in this time. }
  tint: { type: color, default: "#ffffff", help: "Channels that are darker in this colour fade sooner, so trails turn toward it." }
values:
  keep: 0.5 ^ (step / (half_life * trails))
keeps: keep
*/

fn color(light: vec4f, at: vec2f) -> vec4f {
    return fade(light, params.keep, params.tint);
}
