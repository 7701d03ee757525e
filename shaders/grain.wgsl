/*
version: 1
description: >
  Film grain, which leaves the mean brightness as it is. In the loop it builds up as a random walk, to `amount` and
  `jitter` after one second, and gives `sharpen` and the like something to grow texture from.
group: Colour and focus
chain: post
per_second: true
params:
  amount: { default: 0.15, range: [0, 2], help: The strength of the grain. }
  size: { default: 0.002, range: [0.0005, 0.1], curve: log, unit: heights, help: The size of a grain. Grain finer than a pixel is fainter. }
  rate: { default: 24, range: [0, 120], unit: per second, help: "How often the grain changes. At 0 it stands still like paper, and does nothing in the loop." }
  jitter: { default: 0, range: [0, 0.1], unit: heights, help: "How far each grain moves the picture, which roughens edges." }
  colour: { default: 0, range: [0, 1], help: How much the grain differs between the colour channels. }
  shadows: { default: 0, range: [0, 1], help: "How much grain shows in pure black, which it lightens." }
steps: rate
values:
  frame: mod(frame + steps, 65536)
  cell: max(size, 1 / canvas_height)
  # The variances of a random walk's steps add up, so each goes with the root of its time. `step / dt` is `mix`.
  stride: (1 - looped + looped * sqrt(steps / max(rate, 1)) * step / dt) * size / cell
*/

// Four random numbers from -1 to 1.
fn speck(cell: vec2i, seed: u32) -> vec4f {
    return 2.0 * unpack4x8unorm(seed_of(cell + vec2i(i32(seed & 0xffffu), i32(seed >> 16u)))) - 1.0;
}

// Four channels of value noise, on a lattice that is tilted and moved in each frame so that no grid shows.
fn grains(at: vec2f) -> vec4f {
    let seed = hash(u32(params.frame) + 1u);
    let lattice = turn(at, vec2f(0.8, 0.6)) / params.cell + random_pair(seed);
    let cell = vec2i(floor(lattice));
    let far = fract(lattice);
    // Weights whose squares add up to 1 give the same variance between lattice points as on them.
    let x = normalize(vec2f(1.0 - far.x, far.x));
    let y = normalize(vec2f(1.0 - far.y, far.y));
    return y.x * (x.x * speck(cell, seed) + x.y * speck(cell + vec2i(1, 0), seed))
        + y.y * (x.x * speck(cell + vec2i(0, 1), seed) + x.y * speck(cell + 1, seed));
}

fn color(light: vec4f, at: vec2f) -> vec4f {
    if params.stride == 0.0 {
        return light;
    }
    let values = grains(at) * params.stride;
    var moved = light;
    if params.jitter > 0.0 {
        moved = picture(at + 1.7 * params.jitter * values.xy);
    }
    let push = params.amount * mix(values.www, values.xyz, params.colour);
    // The swing is even to the eye, and is limited to the room on both sides, since clipping would shift the mean.
    let level = saturate(moved.rgb);
    let room = min(level, 1.0 - level);
    let swing = clamp(push * sqrt(level * (1.0 - level)), -room, room);
    let grained = moved.rgb + swing + params.shadows * saturate(push * push * sign(push)) * (1.0 - level - swing);
    return vec4f(grained, max(moved.a, min(moved.a + brightest(grained - moved.rgb), saturate(brightest(grained)))));
}
