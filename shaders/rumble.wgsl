/*
version: 1
description: Shakes the picture with an RGB split, in which red and blue move in opposite directions. A trigger or a hit in the music starts a pulse of shaking.
group: Motion
per_second: true
linear: true
params:
  amount: { default: 0.012, range: [0, 1], unit: heights, help: How far red and blue move at the peak of a pulse. }
  shake: { default: 0.3, range: [0, 2], help: "How far the whole picture moves, relative to `amount`." }
  speed: { default: 9, range: [0, 30], unit: per second, help: Shakes per second. }
  fall: { default: 0.25, range: [0.02, 4], curve: log, unit: seconds, help: The half-life of a pulse. }
  rest: { default: 0.1, range: [0, 1], help: "The strength of the shake between pulses, relative to the peak." }
  onsets: { default: true, help: Whether each hit (onset) in the music restarts the pulse. }
  pulse: { type: trigger, fire: onset * onsets, help: Restarts the pulse. }
phases:
  fast: { speed: speed }
  slow: { speed: 0.73 * speed }
values:
  # The amplitude, which decays from a pulse toward `rest`.
  reach: amount * step * (rest + (1 - rest) * 0.5 ^ (pulse_age / fall))
  across: reach * cos(2 * pi() * fast)
  upward: reach * sin(2 * pi() * slow)
*/

fn color(light: vec4f, at: vec2f) -> vec4f {
    let offset = vec2f(params.across, params.upward);
    let shaken = at + params.shake * offset.yx;
    let red = picture(shaken - offset);
    let green = picture(shaken);
    let blue = picture(shaken + offset);
    return vec4f(red.r, green.g, blue.b, (red.a + green.a + blue.a) / 3.0);
}
