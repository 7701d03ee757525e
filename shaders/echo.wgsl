/*
version: 1
description: A memory of its own, which fades and is blended toward the picture. It gives trails to a chain that has none.
group: Time
params:
  amount: { default: 5, range: [0.05, 200], curve: log, unit: per second, help: How fast the memory takes on the picture. }
  half_life: { default: 2, range: [0.02, 60], curve: log, unit: seconds, help: The memory also fades by half in this time. }
  dry: { default: 0, range: [0, 1], help: How much of the picture shows at once where it is brighter. }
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
