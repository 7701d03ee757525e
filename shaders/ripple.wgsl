/*
version: 1
description: Water ripples that refract and light the picture, and bounce off its edges. They start where the picture changes, from a triggered drop, or from rain.
group: Simulations
params:
  grid: { type: whole, default: 270, range: [16, 1080], unit: cells, help: "The simulation's vertical resolution, up to the canvas's height." }
  rate: { default: 120, range: [0, 960], unit: per second, help: Simulation steps per second. }
  tension: { default: 0.3, range: [0.01, 0.5], help: "Sets the wave speed, which is the square root of this value in cells per step." }
  half_life: { default: 1.5, range: [0.05, 60], curve: log, unit: seconds, help: The time that waves take to fall to half their height. }
  feed: { choices: [once, always, never], default: always, help: "Whether changes in the picture disturb the water only at the start, on every tick, or never." }
  stir: { default: 0.5, range: [0, 4], help: How strongly changes in the picture disturb the water. }
  drop: { type: trigger, help: Makes a drop fall at `x` and `y`. }
  x: { default: 0, range: [-2, 2], unit: heights, help: Horizontal position of the triggered drop. }
  y: { default: 0, range: [-2, 2], unit: heights, help: Vertical position of the triggered drop. }
  size: { default: 0.025, range: [0.004, 0.2], curve: log, unit: heights, help: The radius of a drop. }
  rain: { default: 0, range: [0, 30], unit: per second, help: "Raindrops per second, at random times and positions." }
  refraction: { default: 0.3, range: [0, 2], help: How much the waves distort the picture. }
  shine: { default: 1, range: [0, 8], help: The brightness of the highlights on the waves. }
  palette: { type: palette, default: ice, help: "The colours of the highlights, from faint to bright." }
steps: rate
values:
  rows: min(grid, canvas_height)
  damping: 0.25 ^ (1 / (half_life * max(rate, 1)))
  stirred: stir * ((feed == 1) + (feed == 0) * first)
buffers:
  # The water's height, its height one step ago, and the picture's brightness one tick ago.
  water: { height: rows, format: rgba32f }
  surface: { height: rows }
passes:
  - { run: disturb, into: water }
  - { run: advance, into: water, repeat: steps }
  - { run: measure, into: surface }
*/

// The change in height that a drop causes.
fn splash(at: vec2f, centre: vec2f) -> f32 {
    let radius = distance(at, centre) / max(params.size, 2.0 / params.rows);
    // A dent with a raised rim (a Ricker wavelet) displaces no water in total, so it oscillates.
    return (2.0 * radius * radius - 1.0) * exp(-2.0 * radius * radius);
}

// Adds drops, and the change in the picture's brightness.
fn disturb(at: vec2f, texel: vec2i) -> vec4f {
    let cell = water_texel(texel);
    let level = brightness(soften(picture_texture, at, 0.5 / params.rows));
    let raining = f32(random(canvas.seed) < params.rain * canvas.dt);
    let drops =
        params.drop * splash(at, vec2f(params.x, params.y)) + raining * splash(at, from_uv(random_pair(canvas.seed)));
    return vec4f(cell.rg + 2.0 * drops - params.stirred * (level - cell.b), level, 0.0);
}

// The heights to the right, left, above and below. A read beyond a wall returns the cell at the wall, which makes waves
// reflect.
fn neighbours(texel: vec2i) -> vec4f {
    return vec4f(water_texel(texel + vec2i(1, 0)).r, water_texel(texel - vec2i(1, 0)).r,
        water_texel(texel - vec2i(0, 1)).r, water_texel(texel + vec2i(0, 1)).r);
}

// One step of the damped wave equation.
fn advance(at: vec2f, texel: vec2i) -> vec4f {
    let cell = water_texel(texel);
    let laplacian = dot(neighbours(texel), vec4f(1.0)) - 4.0 * cell.r;
    return vec4f(clamp((2.0 * cell.r - cell.g + params.tension * laplacian) * params.damping, -8.0, 8.0), cell.rb, 0.0);
}

// Stores the surface's slope, scaled so that it is the same on any grid.
fn measure(at: vec2f, texel: vec2i) -> vec4f {
    let heights = neighbours(texel);
    return vec4f((heights.xz - heights.yw) * params.rows / 270.0, 0.0, 0.0);
}

fn color(light: vec4f, at: vec2f) -> vec4f {
    let slope = surface(at).xy;
    let facing = dot(slope, vec2f(0.5, -0.85));
    let glint = params.shine * max(9.0 * facing + 1.5 * length(slope), 0.0);
    let refracted = picture(at + 0.25 * params.refraction * slope);
    let highlight = palette(glint / (1.0 + 0.7 * glint)).rgb;
    return vec4f(refracted.rgb * clamp(1.0 + 4.0 * params.shine * facing, 0.3, 2.0) + highlight,
        max(refracted.a, brightest(highlight)));
}
