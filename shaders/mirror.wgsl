/*
version: 1
description: Reflects one half or quarter of the picture onto the rest. It applies in full on every tick.
group: Motion
linear: true
params:
  keep: { choices: [left, right, top, bottom, top_left, top_right, bottom_left, bottom_right], help: The half or quarter that is kept and reflected. }
  x: { default: 0, range: [-2, 2], unit: heights, help: Horizontal position of the left-right mirror. }
  y: { default: 0, range: [-2, 2], unit: heights, help: Vertical position of the top-bottom mirror. }
values:
  # The signs of x and y in the part that stays, or 0 for an axis that is not mirrored.
  side: (keep == 1) + (keep == 5) + (keep == 7) - (keep == 0) - (keep == 4) - (keep == 6)
  level: (keep == 2) + (keep == 4) + (keep == 5) - (keep == 3) - (keep > 5)
*/

fn warp(at: vec2f) -> vec2f {
    let centre = vec2f(params.x, params.y);
    let signs = vec2f(params.side, params.level);
    return select(centre + signs * abs(at - centre), at, signs == vec2f());
}
