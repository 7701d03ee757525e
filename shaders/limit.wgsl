/*
version: 1
description: Keeps light in the loop from running away, and leaves what is under the ceiling alone.
group: Time
chain: loop
per_second: true
params:
  ceiling: { default: 1, range: [0, 16], help: The light at which it starts to act. }
  mode: { choices: [soft, hard], help: "`soft` drains the excess at `rate`; `hard` cuts it off at once, and negative light too." }
  rate: { default: 8, range: [0.1, 100], curve: log, unit: per second, help: How fast `soft` drains an excess of 1. }
values:
  drain: rate * step
  # The strength of the hard clamp. In the loop, `mix` acts through `step`, which the hard clamp does not use.
  cut: 1 + looped * (mix - 1)
*/

fn color(light: vec4f, at: vec2f) -> vec4f {
    let peak = brightest(abs(light.rgb));
    let excess = 0.5 * (peak - params.ceiling + abs(peak - params.ceiling));
    let drained = params.drain * excess;
    let soft = light.rgb * (1.0 - drained * excess / ((1.0 + drained) * peak + 1e-20));
    let hard = mix(light.rgb, clamp(light.rgb, vec3f(), vec3f(params.ceiling)), params.cut);
    return vec4f(select(soft, hard, params.mode == MODE_HARD), light.a);
}
