/*
version: 1
description: >
  Pixel sorting: in each line, every run of pixels between two brightnesses sorts itself from dark to bright. The sort
  goes on while the picture moves, by swapping neighbours (odd-even transposition).
group: Simulations
chain: post
params:
  direction: { choices: [down, up, right, left], help: The way in which bright pixels travel. }
  low: { default: 0.2, range: [0, 1], help: Pixels darker than this stay where they are. }
  high: { default: 1, range: [0, 1], help: Pixels brighter than this stay where they are. }
  length: { default: 0.4, range: [0.02, 4], curve: log, unit: heights, help: The usual length of an unbroken run. }
  slide: { default: 0.05, range: [-1, 1], unit: heights per second, help: How fast the breaks between runs travel. }
  rate: { default: 90, range: [0, 600], unit: per second, help: "Sorting steps per second, each of up to two cells." }
  grid:
    type: whole
    default: 270
    range: [16, 1080]
    unit: cells
    help: "The vertical resolution of the sort, up to the canvas's height."
steps: rate
previous: [arrangement]
phases:
  slid: { speed: slide / length, wrap: 64 }
values:
  rows: min(grid, canvas_height)
  columns: clamp(round(rows * aspect), 1, 8192)
  upright: direction < 2
  lines: upright * columns + (1 - upright) * rows
  cells: columns + rows - lines
  # The order is valid only for the grid and the direction in which it was made.
  arrangement: direction + 4 * (rows + columns)
buffers:
  # Each pixel's sort key: where its run starts, plus its brightness. Sorting a whole line by this key sorts each run
  # and leaves the other pixels in place, so pixels also find their way home when the runs change.
  keys: { holds: f32, count: rows * columns }
  # For each cell, the key of the pixel that it holds, and where in the line that pixel comes from. Lines are rows.
  order: { width: cells, height: lines, format: rg32f }
passes:
  - { run: find_runs, threads: lines }
  - { run: update_keys, into: order }
  - { repeat: steps, passes: [{ run: swap_even, into: order }, { run: swap_odd, into: order }] }
*/

// Places in a line are stored as fractions of this.
const LONGEST = 8192.0;

// Converts (along the line, across the lines), both from 0 to 1, to UV coordinates.
fn oriented(place: vec2f) -> vec2f {
    let along = select(place.x, 1.0 - place.x, params.direction % 2.0 == 1.0);
    return select(vec2f(along, place.y), vec2f(place.y, along), params.upright > 0.0);
}

fn pixel_at(cell: f32, line: f32) -> vec4f {
    return picture_uv(oriented((vec2f(cell, line) + 0.5) / vec2f(params.cells, params.lines)), 0.0);
}

fn is_sorted(level: f32) -> bool {
    return (level >= params.low) & (level <= params.high);
}

fn find_runs(line: u32) {
    if line >= u32(params.lines) {
        return;
    }
    // Each line has its breaks in other places, further apart or closer, and sliding at one of two speeds.
    let dice = random_pair(line);
    let pitch = (0.6 + dice.x) / (params.length * params.rows);
    let offset = dice.y - fract(params.slid * select(0.75, 1.25, random(line) < 0.5));
    var start = 0.0;
    for (var cell = 0.0; cell < params.cells; cell += 1.0) {
        let level = luma(to_screen(pixel_at(cell, f32(line)).rgb));
        let moves = is_sorted(saturate(level));
        start = select(start, cell, !moves | (fract(cell * pitch + offset) < pitch));
        keys[u32(cell) * u32(params.lines) + line] = (start + 0.9 * level) / LONGEST;
        start += f32(!moves);
    }
}

fn update_keys(at: vec2f, texel: vec2i) -> vec4f {
    let restarts = (params.first > 0.0) | (params.arrangement != params.previous_arrangement);
    let home = select(order_texel(texel).g, f32(texel.x) / LONGEST, restarts);
    return vec4f(keys[u32(home * LONGEST) * u32(params.lines) + u32(texel.y)], home, 0.0, 0.0);
}

// Both cells of a pair make the same comparison. At the end of a line, a cell is paired with itself.
fn swap(texel: vec2i, parity: i32) -> vec4f {
    let side = 1 - 2 * ((texel.x + parity) & 1);
    let own = order_texel(texel);
    let other = order_texel(texel + vec2i(side, 0));
    let excess = select(own.r - other.r, own.g - other.g, own.r == other.r);
    return select(own, other, excess * f32(side) > 0.0);
}

fn swap_even(at: vec2f, texel: vec2i) -> vec4f { return swap(texel, 0); }
fn swap_odd(at: vec2f, texel: vec2i) -> vec4f { return swap(texel, 1); }

fn color(light: vec4f, at: vec2f) -> vec4f {
    let uv = select(to_uv(at), to_uv(at).yx, params.upright > 0.0);
    let along = select(uv.x, 1.0 - uv.x, params.direction % 2.0 == 1.0);
    let cell = floor(vec2f(along, uv.y) * vec2f(params.cells, params.lines));
    let home = order_texel(vec2i(cell)).g * LONGEST;
    // What is not sorted keeps the canvas's resolution.
    let has_moved = (home != cell.x) & is_sorted(saturate(luma(to_screen(light.rgb))));
    return select(light, pixel_at(home, cell.y), has_moved);
}
