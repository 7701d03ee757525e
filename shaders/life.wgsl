/*
version: 1
description: Conway's Game of Life, or any other birth and survival rule, on a grid whose edges wrap. Cells are born where the picture is bright.
group: Simulations
chain: source
params:
  cell_size: { type: whole, default: 6, range: [1, 128], unit: pixels, help: The size of a cell. }
  rows: { type: whole, default: 0, range: [0, 2160], unit: cells, help: "The number of rows, which makes the grid look the same on any canvas. Overrides `cell_size` when above 0." }
  rate: { default: 12, range: [0, 600], unit: per second, help: Generations per second. }
  feed: { choices: [once, always], default: always, help: "Whether the picture adds live cells only at the start, or on every tick." }
  rule: { type: letters, count: 24, default: B3/S23, help: The neighbour counts at which a cell is born (B) and survives (S). }
  preset:
    help: Sets `rule`.
    sets:
      conway: { rule: B3/S23 }
      highlife: { rule: B36/S23 }
      day_and_night: { rule: B3678/S34678 }
      maze: { rule: B3/S12345 }
      coral: { rule: B3/S45678 }
      amoeba: { rule: B357/S1358 }
      anneal: { rule: B4678/S35678 }
  threshold: { default: 0.5, range: [0, 1], help: The brightness above which the picture adds live cells. }
  soup: { default: 0, range: [0, 1], help: "The fraction of cells that start alive, chosen at random." }
  ageing: { default: 0, range: [0, 1], help: How far a live cell's colour moves toward the start of the palette as it ages. }
  afterglow: { default: 0, range: [0, 200], unit: generations, help: How long a dead cell glows. }
  gap: { default: 0, range: [0, 1], help: "The gap between cells, as a fraction of their size. Above 0, cells are round." }
  palette: { type: palette, default: mono, help: "The colours, from dead cells to newborn ones." }
steps: rate
values:
  # The size of a cell, in pixels.
  pixels: (rows == 0) * cell_size + (rows > 0) * max(1, canvas_height / max(rows, 1))
buffers:
  # The rule, as bit masks of neighbour counts: for birth, and for survival.
  counts: { width: 1, height: 1, format: rg32f }
  # For each cell: whether it is alive, and 1 plus the generations since that changed (0 if it never has).
  cells: { width: ceil(canvas_width / pixels - 0.001), height: ceil(canvas_height / pixels - 0.001), format: rg32f, edge: wrap }
passes:
  - { run: read_rule, into: counts }
  - { run: sow, into: cells, repeat: first || feed }
  - { run: generation, into: cells, repeat: steps }
*/

// Parses the rule into its two bit masks. Digits are birth counts until an S or a slash, and again after a B.
fn read_rule(at: vec2f, texel: vec2i) -> vec4f {
    var bits = vec2u();
    var survival = false;
    for (var n = 0; n < 24; n++) {
        // ASCII, in lower case: 115 is s, 47 is /, 98 is b, and 48 to 56 are the digits 0 to 8.
        let letter = u32(params.rule[n / 4][n % 4]) | 32u;
        survival = (survival | (letter == 115u) | (letter == 47u)) & (letter != 98u);
        let bit = select(0u, 1u << (letter & 15u), (letter >= 48u) & (letter <= 56u));
        bits |= select(vec2u(bit, 0u), vec2u(0u, bit), survival);
    }
    return vec4f(vec2f(bits), 0.0, 0.0);
}

// Adds live cells where the picture is bright, and at random in the first tick.
fn sow(at: vec2f, texel: vec2i) -> vec4f {
    let is_bright = brightness(picture_uv((vec2f(texel) + 0.5) * params.pixels / canvas.size, 0.0)) > params.threshold;
    let is_soup = random(seed_of(texel) + canvas.seed) < params.soup * params.first;
    return select(cells_texel(texel), vec4f(1.0), is_bright | is_soup);
}

fn generation(at: vec2f, texel: vec2i) -> vec4f {
    let cell = cells_texel(texel);
    var neighbours = -cell.r;
    for (var n = 0; n < 9; n++) {
        neighbours += cells_texel(texel + vec2i(n % 3 - 1, n / 3 - 1)).r;
    }
    let rule = counts_texel(vec2i());
    let alive = f32((u32(mix(rule.r, rule.g, cell.r)) >> u32(neighbours)) & 1u);
    return vec4f(alive, select(1.0, cell.g + sign(cell.g), alive == cell.r), 0.0, 0.0);
}

fn color(light: vec4f, at: vec2f) -> vec4f {
    let grid_position = to_uv(at) * canvas.size / params.pixels;
    let cell = cells_texel(vec2i(floor(grid_position)));
    let alive_shade = 1.0 - params.ageing * (1.0 - 1.0 / (0.9 + 0.1 * max(cell.g, 1.0)));
    let dead_shade = 0.55 * sign(cell.g) * saturate(1.0 - cell.g / max(params.afterglow, 1e-3));
    let dot_coverage = saturate((0.5 * (1.0 - params.gap) - length(fract(grid_position) - 0.5)) * params.pixels + 0.5);
    return glowing(palette(mix(dead_shade, alive_shade, cell.r)).rgb * select(1.0, dot_coverage, params.gap > 0.0));
}
