/*
version: 1
description: Diffusion-limited aggregation. Walkers wander until they touch the picture's bright parts, or what has grown from them, and freeze there.
group: Simulations
chain: source
params:
  grid: { type: whole, default: 360, range: [16, 1080], unit: cells, help: "The grid's height, at most the canvas's." }
  rate: { default: 60, range: [0, 480], unit: per second, help: Steps a second. In each a walker makes eight moves. }
  density: { default: 0.1, range: [0.005, 0.4], curve: log, help: Walkers for each cell. More grow faster and bushier. }
  feed: { choices: [once, always], default: always, help: When the picture's bright parts become seeds. }
  life: { default: 12, range: [0.5, 600], curve: log, unit: seconds, help: How long a frozen cell lasts. It catches walkers for the first third of that. }
  pull: { default: 0, range: [-1, 1], help: Draws walkers toward the middle. }
  twist: { default: 0, range: [-1, 1], help: Sends them around it. }
  palette: { type: palette, default: ice, help: From old to new. }
steps: rate
values:
  rows: min(grid, canvas_height)
  columns: max(1, round(rows * aspect))
  count: round(rows * columns * density)
  wear: 1 / (life * max(rate, 1))
buffers:
  # A place in cells, whether the walker is on the grid, and the steps that it has made.
  walkers: { holds: vec4f, count: "2 ^ ceil(log(2, max(count, 64)))" }
  touched: { holds: atomic, count: rows * columns }
  # The share of its life that a cell has left, and how near the nearest frozen one is.
  frost: { width: columns, height: rows, format: rg32f }
  shown: { width: columns, height: rows }
passes:
  - { run: sow, into: frost, repeat: first || feed }
  - repeat: steps
    passes:
      - { run: walk, threads: count }
      - { run: freeze, into: frost }
  - { run: show, into: shown }
*/

// Nearness is 1 in a young cell, and falls by this factor with each cell from it.
const FALL = 0.9;

fn sow(at: vec2f, texel: vec2i) -> vec4f {
    return select(frost_texel(texel), vec4f(1.0), brightness(soften(picture_texture, at, 0.25 / params.rows)) > 0.5);
}

// Walkers only mark cells, and read none that this pass changes, so their order cannot matter.
fn walk(index: u32) {
    if index >= u32(params.count) {
        return;
    }
    let size = vec2f(params.columns, params.rows);
    var walker = walkers[index];
    walker.w = (walker.w + 1.0) % 1048576.0;
    var seed = hash(hash(index) + u32(walker.w));
    // Now and then each is dropped somewhere new, and sits out its turn if that is near the frost.
    // So only the tips can catch walkers, and open ground keeps its density as the frost spreads.
    if (index + u32(walker.w)) % 32u == 0u {
        let place = random_pair(seed) * size;
        walker = vec4f(place, f32(frost_texel(vec2i(place)).g < 0.4), walker.w);
    }
    let inward = (0.5 * size - walker.xy) / (distance(0.5 * size, walker.xy) + 1.0);
    let wind = 0.3 * turn(inward, vec2f(params.pull, params.twist));
    var stride = 1.0;
    for (var moves = 0; moves < 8 && walker.z > 0.0; moves++) {
        seed = hash(seed);
        let place = walker.xy + stride * (2.0 * random_pair(seed) - 1.0 + wind);
        let inside = all(place >= vec2f()) && all(place < size);
        let near = frost_texel(vec2i(place)).g;
        let touches = inside && near > FALL - 0.01;
        stride = clamp(4.0 * (1.0 - near), 1.0, 3.0);
        if touches {
            atomicStore(&touched[u32(place.y) * u32(size.x) + u32(place.x)], 1u);
        }
        walker = vec4f(place, f32(inside && !touches), walker.w);
    }
    walkers[index] = walker;
}

fn freeze(at: vec2f, texel: vec2i) -> vec4f {
    let here = frost_texel(texel).r;
    let caught = atomicExchange(&touched[texel.y * i32(params.columns) + texel.x], 0u) > 0u;
    let left = select(max(here - params.wear, 0.0), 1.0, caught && here == 0.0);
    let across = max(frost_texel(texel + vec2i(1, 0)).g, frost_texel(texel - vec2i(1, 0)).g);
    let down = max(frost_texel(texel + vec2i(0, 1)).g, frost_texel(texel - vec2i(0, 1)).g);
    // Old cells keep walkers away but catch none, or the last of them would seed specks everywhere.
    let own = select(0.8 * sign(left), 1.0, left > 0.7);
    return vec4f(left, max(FALL * max(across, down), own), 0.0, 0.0);
}

fn show(at: vec2f, texel: vec2i) -> vec4f {
    let left = frost_texel(texel).r;
    return glowing(palette(0.6 * sqrt(left) + 0.4 * pow(max(left, 1e-4), 12.0)).rgb * saturate(8.0 * left));
}

fn color(light: vec4f, at: vec2f) -> vec4f {
    return shown(at);
}
