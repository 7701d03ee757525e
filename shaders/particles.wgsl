/*
version: 1
description: A particle swarm, emitted from the picture's bright areas and moved by curl noise and two magnets. It is coloured by density.
group: Simulations
chain: source
params:
  count: { type: whole, default: 100000, range: [1000, 1000000], curve: log, help: The number of particles. }
  life: { default: 3, range: [0.1, 30], curve: log, unit: seconds, help: The average lifetime of a particle. }
  rate: { default: 60, range: [10, 240], unit: per second, help: Simulation steps per second. }
  feed: { choices: [once, always], default: always, help: "Whether the emitting areas are read from the picture only at the start, or on every tick." }
  speed: { default: 0.02, range: [0, 2], unit: heights per second, help: The maximum launch speed of a particle. }
  inertia: { default: 0.3, range: [0.01, 8], curve: log, unit: seconds, help: "How long particles take to respond to the flow, wind and magnets." }
  flow: { default: 0.15, range: [-2, 2], unit: heights per second, help: The strength of the curl noise. }
  scale: { default: 2.5, range: [0.2, 16], curve: log, help: About how many eddies fit in the picture's height. }
  lift: { default: 0, range: [-2, 2], unit: heights per second, help: The speed of an upward wind. Negative blows downward. }
  pull: { default: 0, range: [-2, 2], unit: heights per second, help: "The strength of the first magnet. Positive pulls, negative pushes." }
  x: { default: 0, range: [-2, 2], unit: heights, help: Horizontal position of the first magnet. }
  y: { default: 0, range: [-2, 2], unit: heights, help: Vertical position of the first magnet. }
  pull2: { default: 0, range: [-2, 2], unit: heights per second, help: "The strength of the second magnet. Positive pulls, negative pushes." }
  x2: { default: 0, range: [-2, 2], unit: heights, help: Horizontal position of the second magnet. }
  y2: { default: 0, range: [-2, 2], unit: heights, help: Vertical position of the second magnet. }
  radius: { default: 0.4, range: [0.01, 2], unit: heights, help: The distance at which a magnet has half its strength. }
  twist: { default: 0, range: [-4, 4], help: Adds a sideways force to the magnets. }
  gain: { default: 1, range: [0, 8], help: How bright the swarm is. }
  palette: { type: palette, default: ice, help: "The colours, from sparse areas to dense ones." }
  grid: { type: whole, default: 1080, range: [16, 2160], unit: cells, help: "The vertical resolution at which particles are drawn, up to the canvas's height." }
steps: rate
phases:
  time: { speed: 0.12, wrap: 256 }
values:
  rows: min(grid, canvas_height)
  columns: max(1, round(rows * aspect))
  # The length of a step in seconds, and how far a particle's velocity approaches the field's in one step.
  lapse: 1 / rate
  follow: 1 - e() ^ (-lapse / inertia)
  # The arrays' capacity is a power of two, so that modulating `count` seldom resizes them.
  room: 2 ^ ceil(log(2, count))
  exposure: gain * rows * columns / (count * 256)
buffers:
  # Each particle's position (xy) and velocity (zw).
  bodies: { holds: vec4f, count: room }
  # The fraction of each particle's life that is left.
  lives: { holds: f32, count: room }
  # The particle density in each cell, the spawn probability, and the velocity field.
  tally: { holds: atomic, count: rows * columns }
  nursery: { height: "min(canvas_height, 270)" }
  wind: { height: 72 }
  swarm: { width: columns, height: rows }
passes:
  - { run: look, into: nursery, repeat: first || feed }
  - { run: blow, into: wind }
  - { run: fly, threads: count, repeat: steps }
  - { run: splat, threads: count }
  - { run: gather, into: swarm }
*/

// Stores the picture's brightness as the spawn probability.
fn look(at: vec2f, texel: vec2i) -> vec4f {
    return vec4f(saturate(brightest(soften(picture_texture, at, 0.25 / 270.0).rgb)));
}

// Computes the velocity field: curl noise, the two magnets and lift.
fn blow(at: vec2f, texel: vec2i) -> vec4f {
    let force = vec2f(1.0, params.twist);
    let magnets = magnet_field(at - vec2f(params.x, params.y), params.pull * force, params.radius)
        + magnet_field(at - vec2f(params.x2, params.y2), params.pull2 * force, params.radius);
    return vec4f(params.flow * curl(vec3f(at * params.scale + 0.37, params.time)) + magnets + vec2f(0.0, params.lift),
        0.0, 0.0);
}

// Moves and ages one particle.
fn fly(index: u32) {
    if index >= u32(params.count) {
        return;
    }
    var particle = bodies[index];
    var life_left = lives[index] - params.lapse / (params.life * (0.5 + random(index)));
    let velocity = mix(particle.zw, wind(particle.xy).xy, params.follow);
    particle = vec4f(particle.xy + velocity * params.lapse, velocity);
    life_left = select(0.0, life_left, all(abs(particle.xy) < canvas.extent + 0.1));
    // Respawn a dead particle by rejection sampling: try random positions until one is bright enough.
    var seed = hash(index) + canvas.seed;
    for (var tries = 0; tries < 4 && life_left <= 0.0; tries++) {
        seed = hash(seed);
        let position = from_uv(random_pair(seed));
        if nursery(position).r > random(seed) {
            let launch = random_pair(seed + 1u);
            particle = vec4f(position, heading(TAU * launch.x) * params.speed * sqrt(launch.y));
            life_left = 1.0;
        }
    }
    bodies[index] = particle;
    lives[index] = max(life_left, 0.0);
}

// Adds one particle to the four nearest cells, with bilinear weights. It fades in and out over its life.
fn splat(index: u32) {
    let life_left = lives[index];
    if index >= u32(params.count) || life_left <= 0.0 {
        return;
    }
    let size = vec2f(params.columns, params.rows);
    let position = to_uv(bodies[index].xy) * size - 0.5;
    let weight = 256.0 * saturate(2.0 * life_left) * saturate(8.0 * (1.0 - life_left));
    for (var corner = 0; corner < 4; corner++) {
        let cell = floor(position) + vec2f(f32(corner & 1), f32(corner >> 1u));
        let overlap = 1.0 - abs(position - cell);
        if all(cell >= vec2f()) && all(cell < size) {
            atomicAdd(&tally[u32(cell.y) * u32(size.x) + u32(cell.x)], u32(weight * overlap.x * overlap.y + 0.5));
        }
    }
}

// Converts the density to colours, and clears it for the next tick.
fn gather(at: vec2f, texel: vec2i) -> vec4f {
    let density = f32(atomicExchange(&tally[texel.y * i32(params.columns) + texel.x], 0u)) * params.exposure;
    return glowing(palette(sqrt(density / (density + 12.0))).rgb);
}

fn color(light: vec4f, at: vec2f) -> vec4f {
    return swarm(at);
}
