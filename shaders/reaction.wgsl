/*
version: 1
description: Gray-Scott reaction-diffusion. Two chemicals, A and B, grow spots, stripes, spirals and labyrinths from the picture's bright areas.
group: Simulations
chain: source
params:
  preset:
    help: Sets `feed_rate` and `kill_rate`.
    sets:
      labyrinths: { feed_rate: 0.029, kill_rate: 0.057 }
      spots: { feed_rate: 0.03, kill_rate: 0.062 }
      stripes: { feed_rate: 0.046, kill_rate: 0.063 }
      spirals: { feed_rate: 0.016, kill_rate: 0.048 }
      coral: { feed_rate: 0.0545, kill_rate: 0.062 }
  feed_rate: { default: 0.029, range: [0, 0.1], help: How fast chemical A is replenished. }
  kill_rate: { default: 0.057, range: [0.03, 0.075], help: How fast chemical B is removed. }
  diffusion: { default: 0.7, range: [0.2, 1], help: "How fast chemical A spreads, which sets the pattern's size. B spreads half as fast." }
  grid: { type: whole, default: 216, range: [16, 1080], unit: cells, help: "The simulation's vertical resolution, up to the canvas's height. The grid's edges wrap." }
  rate: { default: 480, range: [0, 3600], unit: per second, help: Simulation steps per second. }
  feed: { choices: [once, always], default: always, help: "Whether the picture's bright areas add chemical B only at the start, or on every tick." }
  seeds: { default: 0, range: [0, 1], help: The density of random spots of chemical B at the start. }
  wander: { default: 0, range: [0, 0.02], help: "Raises `kill_rate` by up to this much in drifting patches, so that the pattern dies back and regrows." }
  relief: { default: 0.5, range: [0, 2], help: "The strength of the side lighting, which embosses the pattern." }
  palette: { type: palette, default: lagoon, help: "The colours, from a low concentration of chemical B to a high one." }
steps: rate
phases:
  time: { speed: rate / 6000, wrap: 256 }
values:
  rows: min(grid, canvas_height)
buffers:
  # The concentrations of A and B.
  dish: { height: rows, format: rg32f, edge: wrap }
  weather: { height: 24 }
  surface: { height: rows }
passes:
  - { run: forecast, into: weather }
  - { run: sow, into: dish, repeat: first || feed }
  - { run: react, into: dish, repeat: steps }
  - { run: measure, into: surface }
*/

// Fills `weather` with the drifting patches in which `wander` raises the kill rate.
fn forecast(at: vec2f, texel: vec2i) -> vec4f {
    return vec4f(smoothstep(-0.1, 0.45, noise(vec3f(at * 1.6 + 0.37, params.time))));
}

// Adds B where the picture is bright. In the first tick, also fills the grid with A and adds random seeds.
fn sow(at: vec2f, texel: vec2i) -> vec4f {
    let before = mix(dish_texel(texel).rg, vec2f(1.0, 0.0), params.first);
    let is_random_seed = random(seed_of(texel / 5) + canvas.seed) < 0.1 * params.seeds * params.first;
    let is_seeded = is_random_seed | (brightness(soften(picture_texture, at, 0.25 / params.rows)) > 0.5);
    return vec4f(before.x, select(before.y, max(before.y, 0.5), is_seeded), 0.0, 0.0);
}

// The sum of two opposite neighbours.
fn neighbour_pair(texel: vec2i, offset: vec2i) -> vec2f {
    return dish_texel(texel + offset).rg + dish_texel(texel - offset).rg;
}

// One step of the Gray-Scott model.
fn react(at: vec2f, texel: vec2i) -> vec4f {
    let centre = dish_texel(texel).rg;
    let laplacian = 0.2 * (neighbour_pair(texel, vec2i(1, 0)) + neighbour_pair(texel, vec2i(0, 1)))
        + 0.05 * (neighbour_pair(texel, vec2i(1, 1)) + neighbour_pair(texel, vec2i(1, -1))) - centre;
    let converted = centre.x * centre.y * centre.y;
    let kill = params.kill_rate + params.wander * weather(at).r;
    let change =
        vec2f(params.feed_rate * (1.0 - centre.x) - converted, converted - (params.feed_rate + kill) * centre.y);
    return vec4f(saturate(centre + params.diffusion * vec2f(1.0, 0.5) * laplacian + change), 0.0, 0.0);
}

// Stores B and its diagonal slope, for the relief lighting.
fn measure(at: vec2f, texel: vec2i) -> vec4f {
    return vec4f(dish_texel(texel).g, dish_texel(texel + 1).g - dish_texel(texel - 1).g, 0.0, 0.0);
}

fn color(light: vec4f, at: vec2f) -> vec4f {
    // Four taps about half a cell apart hide the grid when it is enlarged.
    let value_and_slope = soften(surface_texture, at, 0.3 / params.rows);
    let level = smoothstep(0.08, 0.36, value_and_slope.x);
    return glowing(palette(level * (0.7 + 2.5 * params.relief * value_and_slope.y)).rgb);
}
