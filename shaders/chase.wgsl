/*
version: 1
description: >
  Treats the channels as three species that spread and hunt each other: green eats red, blue eats green, and red eats
  blue. In the loop their fronts curl into spirals. Colour them with `inks`.
group: Simulations
chain: loop
per_second: true
params:
  speed:
    default: 12
    range: [0, 40]
    help: "How fast the species breed and hunt. At 12, a round takes about a second."
  size:
    default: 0.01
    range: [0.003, 0.05]
    curve: log
    unit: heights
    help: "How far they roam, which sets the size of the spirals."
  appetite:
    default: 1
    range: [0.2, 3]
    help: "How much a hunter eats beyond its needs. More leaves dark gaps between the fronts."
  seed: { default: 0.3, range: [0, 1], help: "How much of each species springs up by itself. At 0, black stays black." }
values:
  rows: min(canvas_height, 2 ^ round(0.5 - log(2, size)))
  # Outside the loop, the default speed is one short hunt.
  turn: min(speed * step * (looped + (1 - looped) / 12), 3)
  roamed: 1 - exp(-turn)
buffers:
  herd: { height: rows }
  soil: { height: 9 }
passes:
  - { run: shrink, into: herd }
  - { run: sow, into: soil }
*/

fn shrink(at: vec2f, texel: vec2i) -> vec4f {
    return saturate(soften(picture_texture, at, 0.4 * params.size));
}

// Each patch of ground favours another species. Spirals start where three patches meet.
fn sow(at: vec2f, texel: vec2i) -> vec4f {
    let favour = vec3f(random_pair(seed_of(texel)), random(seed_of(texel)));
    return vec4f(favour * favour * favour * (0.01 * params.seed * params.seed), 0.0);
}

// The rates of growth in the May-Leonard model: all compete for room, gain by their prey and lose to their hunter.
fn growth(species: vec3f) -> vec3f {
    return 1.0 - dot(species, vec3f(1.0)) + species.brg - (1.0 + params.appetite) * species.gbr;
}

fn color(light: vec4f, at: vec2f) -> vec4f {
    let species = mix(saturate(light.rgb), soften(herd_texture, at, 0.85 * params.size).rgb, params.roamed)
        + soil(at).rgb * params.turn;
    // The midpoint rule keeps the spirals alike at any tick rate.
    let halfway = saturate(species * exp(0.5 * params.turn * growth(species)));
    let hunted = saturate(species * exp(params.turn * growth(halfway)));
    return vec4f(hunted, max(light.a, brightest(hunted)));
}
