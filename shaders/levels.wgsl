/*
version: 1
description: Sets the black point, the white point, the gamma and the gain, in linear light.
group: Colour and focus
per_second: true
params:
  black: { default: 0, range: [0, 1], help: "The black point: the input level that becomes black." }
  white: { default: 1, range: [0, 4], help: "The white point: the input level that becomes 1." }
  gamma: { default: 1, range: [0.2, 5], curve: log, help: "Above 1 lifts the shadows, below 1 deepens them." }
  gain: { default: 1, range: [0, 8], help: Multiplies the result. }
values:
  lowered: black * step
  stretch: max(white - black, 0.001) ^ (0 - step)
  power: gamma ^ (0 - step)
  boost: gain ^ step
*/

fn color(light: vec4f, at: vec2f) -> vec4f {
    let normalised = clamp((light.rgb - params.lowered) * params.stretch, vec3f(), vec3f(4096.0));
    let curved = select(pow(normalised, vec3f(params.power)), normalised,
        vec3<bool>(params.power == 1.0) | (normalised == vec3f()));
    return vec4f(min(curved * params.boost, vec3f(4096.0)), light.a);
}
