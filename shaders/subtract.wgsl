/*
version: 1
description: >
  A subtractive fade: takes a fixed amount off the brightness as the eye sees it. Trails end at a hard front, where
  `decay` leaves a haze. It can also fade toward a light ground.
group: Time
chain: loop
per_second: true
params:
  amount: { default: 0.5, range: [0.01, 20], curve: log, help: "The brightness taken off. At 0.5, white is gone after two seconds." }
  ground: { type: color, default: "#00000000", help: The colour that the picture fades to. }
  keep_hue: { default: true, help: "Fades the channels in proportion. When off, the weakest ends first, so colours deepen as they fade." }
values:
  drop: amount * step / max(trails, 0.0001)
*/

fn color(light: vec4f, at: vec2f) -> vec4f {
    // The square root is close to sRGB, and its round trip adds no error for a loop to build on.
    let ground = sqrt(params.ground);
    let excess = sqrt(max(light, vec4f())) - ground;
    let shares = abs(excess.rgb) / max(brightest(abs(excess.rgb)), 1e-6);
    let drop = params.drop * vec4f(mix(vec3f(1.0), shares, params.keep_hue), 1.0);
    let level = ground + excess - clamp(excess, -drop, drop);
    return level * level;
}
