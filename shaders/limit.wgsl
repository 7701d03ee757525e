/*
version: 1
description: A brightness limiter that stops runaway feedback in the loop. Brightness below the ceiling is unchanged.
group: Time
chain: loop
per_second: true
params:
  ceiling: { default: 1, range: [0, 16], help: The brightness at which limiting starts. }
  mode: { choices: [soft, hard], help: "`soft` reduces the excess gradually, at `rate`. `hard` clips it at once, and clips negative values too." }
  rate: { default: 8, range: [0.1, 100], curve: log, unit: per second, help: How fast `soft` reduces brightness that is 1 above the ceiling. }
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
