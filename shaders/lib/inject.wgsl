/*
version: 1
description: Composites the source into the history, after the loop.
params:
  mode:
    choices: [max, mix, over, add]
    help: "`max` keeps the brighter of source and history, `mix` fades toward the source, `over` covers the history by the source's alpha, and `add` builds up to `gain` times the source."
  gain: { default: 1, range: [0, 8], help: Multiplies the source's brightness. }
  rate: { default: 4, range: [0.01, 1000], curve: log, unit: per second, help: How fast the history fades toward the source in `mix` mode. }
values:
  # The fraction of the way to the source that `mix` moves in one tick.
  approach: 1 - looped * e() ^ (-rate * dt)
  # The weights of the history and of the source. `kept` is the fraction of light that the loop's decay keeps, so in
  # `add` mode a still source converges to `gain`.
  history_share: 1 - (mode == 1) * approach
  cover: mode == 2
  fresh_share: gain * ((mode == 0) + (mode == 1) * approach + cover + (mode == 3) * (1 - kept))
*/

fn inject(history: vec4f, incoming: vec4f) -> vec4f {
    let scaled = incoming * params.fresh_share;
    // Where the source is empty, `max` must keep negative values. Clamping the undershoot of Catmull-Rom sampling would
    // add energy to the loop.
    let brighter = select(history, scaled, (scaled > vec4f()) & (scaled > history));
    let mixed = history * (params.history_share - params.cover * saturate(incoming.a)) + scaled;
    let light = select(mixed, brighter, params.mode == MODE_MAX);
    return vec4f(light.rgb, min(light.a, 1.0));
}
