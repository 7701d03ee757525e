/*
version: 1
description: Grows frost-like branches by diffusion-limited aggregation (DLA). Random walkers freeze when they touch the picture's bright areas or an existing branch.
group: Simulations
chain: source
params:
  grid: { type: whole, default: 360, range: [16, 1080], unit: cells, help: "The simulation's vertical resolution, up to the canvas's height." }
  rate: { default: 60, range: [0, 480], unit: per second, help: Simulation steps per second. A walker makes eight moves in each step. }
  density: { default: 0.1, range: [0.005, 0.4], curve: log, help: "Walkers per cell. More walkers give faster, bushier growth." }
  feed: { choices: [once, always], default: always, help: "Whether the picture's bright areas seed growth only at the start, or on every tick." }
  life: { default: 12, range: [0.5, 600], curve: log, unit: seconds, help: How long a frozen cell lasts. Branches grow from it during the first 30% of that time. }
  pull: { default: 0, range: [-1, 1], help: Pulls walkers toward the picture's centre. Negative pushes them away. }
  twist: { default: 0, range: [-1, 1], help: Makes walkers circle the picture's centre. }
  palette: { type: palette, default: ice, help: "The colours, from old growth to new." }
steps: rate
values:
  rows: min(grid, canvas_height)
  columns: max(1, round(rows * aspect))
  count: round(rows * columns * density)
  # The fraction of its life that a frozen cell loses per step.
  wear: 1 / (life * max(rate, 1))
buffers:
  # Each walker's position in cells (xy), whether it is active (z), and its step count (w).
  walkers: { holds: vec4f, count: "2 ^ ceil(log(2, max(count, 64)))" }
  touched: { holds: atomic, count: rows * columns }
  # For each cell: the fraction of its life that is left, and its proximity to the nearest frozen cell.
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

// Proximity is 1 in a young frozen cell, and is multiplied by this for each cell of distance.
const PROXIMITY_FALLOFF = 0.9;

// Freezes the cells where the picture is bright.
fn sow(at: vec2f, texel: vec2i) -> vec4f {
    return select(frost_texel(texel), vec4f(1.0), brightness(soften(picture_texture, at, 0.25 / params.rows)) > 0.5);
}

// Moves one walker. Walkers only mark cells in `touched`, and never read those marks, so the result does not depend on
// thread order.
fn walk(index: u32) {
    if index >= u32(params.count) {
        return;
    }
    let size = vec2f(params.columns, params.rows);
    var walker = walkers[index];
    walker.w = (walker.w + 1.0) % 1048576.0;
    var seed = hash(hash(index) + u32(walker.w));
    // Every 32 steps, a walker respawns at a random position, and stays inactive if that is near frozen cells. So only
    // the tips catch walkers, and open areas keep their walker density as the frost spreads.
    if (index + u32(walker.w)) % 32u == 0u {
        let position = random_pair(seed) * size;
        walker = vec4f(position, f32(frost_texel(vec2i(position)).g < 0.4), walker.w);
    }
    let inward = (0.5 * size - walker.xy) / (distance(0.5 * size, walker.xy) + 1.0);
    let bias = 0.3 * turn(inward, vec2f(params.pull, params.twist));
    var stride = 1.0;
    for (var moves = 0; moves < 8 && walker.z > 0.0; moves++) {
        seed = hash(seed);
        let position = walker.xy + stride * (2.0 * random_pair(seed) - 1.0 + bias);
        let inside = all(position >= vec2f()) && all(position < size);
        let proximity = frost_texel(vec2i(position)).g;
        let touches = inside && proximity > PROXIMITY_FALLOFF - 0.01;
        stride = clamp(4.0 * (1.0 - proximity), 1.0, 3.0);
        if touches {
            atomicStore(&touched[u32(position.y) * u32(size.x) + u32(position.x)], 1u);
        }
        walker = vec4f(position, f32(inside && !touches), walker.w);
    }
    walkers[index] = walker;
}

// Freezes the cells that walkers touched, ages the frozen cells, and spreads proximity by one cell.
fn freeze(at: vec2f, texel: vec2i) -> vec4f {
    let old_life = frost_texel(texel).r;
    let was_touched = atomicExchange(&touched[texel.y * i32(params.columns) + texel.x], 0u) > 0u;
    let life_left = select(max(old_life - params.wear, 0.0), 1.0, was_touched && old_life == 0.0);
    let x_proximity = max(frost_texel(texel + vec2i(1, 0)).g, frost_texel(texel - vec2i(1, 0)).g);
    let y_proximity = max(frost_texel(texel + vec2i(0, 1)).g, frost_texel(texel - vec2i(0, 1)).g);
    // Old cells keep walkers from respawning nearby, but catch none. Otherwise the last old cells would seed specks
    // everywhere.
    let own_proximity = select(0.8 * sign(life_left), 1.0, life_left > 0.7);
    return vec4f(life_left, max(PROXIMITY_FALLOFF * max(x_proximity, y_proximity), own_proximity), 0.0, 0.0);
}

fn show(at: vec2f, texel: vec2i) -> vec4f {
    let life_left = frost_texel(texel).r;
    return glowing(palette(0.6 * sqrt(life_left) + 0.4 * pow(max(life_left, 1e-4), 12.0)).rgb
        * saturate(8.0 * life_left));
}

fn color(light: vec4f, at: vec2f) -> vec4f {
    return shown(at);
}
