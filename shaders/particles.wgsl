/*
version: 1
description: A swarm that is born where the picture is bright and moved by curl noise and two magnets. It is coloured by how densely it flies.
group: Simulations
chain: source
params:
  count: { type: whole, default: 100000, range: [1000, 1000000], curve: log, help: How many particles. }
  life: { default: 3, range: [0.1, 30], curve: log, unit: seconds, help: About how long each lives. }
  rate: { default: 60, range: [10, 240], unit: per second, help: Steps a second. }
  feed: { choices: [once, always], default: always, help: When it looks at the picture for places of birth. }
  speed: { default: 0.02, range: [0, 2], unit: heights per second, help: How fast they leave their place of birth. }
  inertia: { default: 0.3, range: [0.01, 8], curve: log, unit: seconds, help: How long they take to follow what moves them. }
  flow: { default: 0.15, range: [-2, 2], unit: heights per second, help: The strength of the curl noise. }
  scale: { default: 2.5, range: [0.2, 16], curve: log, help: About how many eddies fit in the picture's height. }
  lift: { default: 0, range: [-2, 2], unit: heights per second, help: A wind upward. }
  pull: { default: 0, range: [-2, 2], unit: heights per second, help: The first magnet. Negative pushes. }
  x: { default: 0, range: [-2, 2], unit: heights, help: "The first magnet, right of the middle." }
  y: { default: 0, range: [-2, 2], unit: heights, help: "The first magnet, above the middle." }
  pull2: { default: 0, range: [-2, 2], unit: heights per second, help: The second magnet. }
  x2: { default: 0, range: [-2, 2], unit: heights, help: "The second magnet, right of the middle." }
  y2: { default: 0, range: [-2, 2], unit: heights, help: "The second magnet, above the middle." }
  radius: { default: 0.4, range: [0.01, 2], unit: heights, help: Where a magnet has half its strength. }
  twist: { default: 0, range: [-4, 4], help: Adds a sideways force to the magnets. }
  gain: { default: 1, range: [0, 8], help: How bright the swarm is. }
  palette: { type: palette, default: ice, help: From sparse to dense. }
  grid: { type: whole, default: 1080, range: [16, 2160], unit: cells, help: "The height of the grid that they are drawn on, at most the canvas's." }
steps: rate
phases:
  time: { speed: 0.12, wrap: 256 }
values:
  rows: min(grid, canvas_height)
  columns: max(1, round(rows * aspect))
  lapse: 1 / rate
  follow: 1 - e() ^ (-lapse / inertia)
  # The arrays double as needed, so that a modulated count seldom resizes them.
  room: 2 ^ ceil(log(2, count))
  exposure: gain * rows * columns / (count * 256)
buffers:
  # A place and a velocity.
  bodies: { holds: vec4f, count: room }
  # The share of its life that each has left.
  lives: { holds: f32, count: room }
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

fn look(at: vec2f, texel: vec2i) -> vec4f {
    return vec4f(saturate(brightest(soften(picture_texture, at, 0.25 / 270.0).rgb)));
}

fn blow(at: vec2f, texel: vec2i) -> vec4f {
    let force = vec2f(1.0, params.twist);
    let magnets = magnet_field(at - vec2f(params.x, params.y), params.pull * force, params.radius)
        + magnet_field(at - vec2f(params.x2, params.y2), params.pull2 * force, params.radius);
    return vec4f(params.flow * curl(vec3f(at * params.scale + 0.37, params.time)) + magnets + vec2f(0.0, params.lift), 0.0, 0.0);
}

fn fly(index: u32) {
    if index >= u32(params.count) {
        return;
    }
    var body = bodies[index];
    var left = lives[index] - params.lapse / (params.life * (0.5 + random(index)));
    let velocity = mix(body.zw, wind(body.xy).xy, params.follow);
    body = vec4f(body.xy + velocity * params.lapse, velocity);
    left = select(0.0, left, all(abs(body.xy) < canvas.extent + 0.1));
    // One that has died tries places by chance until it finds a bright one.
    var seed = hash(index) + canvas.seed;
    for (var tries = 0; tries < 4 && left <= 0.0; tries++) {
        seed = hash(seed);
        let place = from_uv(random_pair(seed));
        if nursery(place).r > random(seed) {
            let launch = random_pair(seed + 1u);
            body = vec4f(place, heading(TAU * launch.x) * params.speed * sqrt(launch.y));
            left = 1.0;
        }
    }
    bodies[index] = body;
    lives[index] = max(left, 0.0);
}

fn splat(index: u32) {
    let left = lives[index];
    if index >= u32(params.count) || left <= 0.0 {
        return;
    }
    let size = vec2f(params.columns, params.rows);
    let place = to_uv(bodies[index].xy) * size - 0.5;
    let weight = 256.0 * saturate(2.0 * left) * saturate(8.0 * (1.0 - left));
    for (var corner = 0; corner < 4; corner++) {
        let cell = floor(place) + vec2f(f32(corner & 1), f32(corner >> 1u));
        let share = 1.0 - abs(place - cell);
        if all(cell >= vec2f()) && all(cell < size) {
            atomicAdd(&tally[u32(cell.y) * u32(size.x) + u32(cell.x)], u32(weight * share.x * share.y + 0.5));
        }
    }
}

fn gather(at: vec2f, texel: vec2i) -> vec4f {
    let density = f32(atomicExchange(&tally[texel.y * i32(params.columns) + texel.x], 0u)) * params.exposure;
    return glowing(palette(sqrt(density / (density + 12.0))).rgb);
}

fn color(light: vec4f, at: vec2f) -> vec4f {
    return swarm(at);
}
