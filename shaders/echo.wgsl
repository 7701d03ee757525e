/*
version: 1
description: Blends the picture into a separate, fading buffer. It adds trails to a chain that has no feedback.
group: Time
params:
  amount: { default: 5, range: [0.05, 200], curve: log, unit: per second, help: How fast the buffer blends toward the picture. Lower values give longer trails. }
  half_life: { default: 2, range: [0.02, 60], curve: log, unit: seconds, help: "The time that the buffer takes to fade to half brightness, on top of the blending." }
  dry: { default: 0, range: [0, 1], help: "The level of the unprocessed picture, which shows wherever it is brighter than the trails." }
buffers:
  memory: {}
passes:
  - { run: remember, into: memory }
values:
  # The exact solution over one tick of mix(memory * decay, picture, amount). `stays` weights the memory, and `takes`
  # the picture.
  loss: amount + log(e(), 2) / (half_life * trails)
  stays: e() ^ (-loss * dt)
  takes: (1 - stays) * amount / loss
*/

fn remember(at: vec2f, texel: vec2i) -> vec4f {
    return params.stays * memory_texel(texel) + params.takes * picture_texel(texel);
}

fn color(light: vec4f, at: vec2f) -> vec4f {
    return max(memory(at), light * params.dry);
}
