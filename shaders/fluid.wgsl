/*
version: 1
description: An incompressible fluid simulation that the picture stirs and dyes. Each step applies advection, diffusion, vorticity confinement and pressure projection.
group: Simulations
chain: source
params:
  grid: { type: whole, default: 108, range: [16, 540], unit: cells, help: "The vertical resolution of the fluid's motion, up to half the canvas's height." }
  dye_grid: { type: whole, default: 720, range: [16, 2160], unit: cells, help: "The vertical resolution of the dye, up to the canvas's height." }
  rate: { default: 60, range: [10, 240], unit: per second, help: Simulation steps per second. }
  iterations: { type: whole, default: 16, range: [1, 200], help: Iterations of the pressure solver in each step. }
  feed: { choices: [once, always], default: always, help: "Whether the picture dyes and stirs the fluid only at the start, or on every tick." }
  stir: { default: 1, range: [0, 8], help: How hard the picture's motion pushes the fluid. }
  jet: { default: 1, range: [0, 16], help: "How hard the picture's bright areas push the fluid, in a slowly changing random direction." }
  lift: { default: 0.2, range: [-4, 4], help: "Buoyancy: how strongly the dye rises. Negative makes it sink." }
  vorticity: { default: 10, range: [0, 60], help: How much small eddies are amplified. }
  viscosity: { default: 0, range: [0, 1], help: How thick the fluid is. }
  friction: { default: 0.3, range: [0, 8], unit: per second, help: How fast the fluid slows down. }
  half_life: { default: 1.5, range: [0.05, 60], curve: log, unit: seconds, help: The time that the dye takes to fade by half. }
  colorize: { default: 0, range: [0, 1], help: How much the palette replaces the dye's own colours. }
  palette: { type: palette, default: ember, help: "The colours for `colorize`, from thin dye to thick." }
steps: rate
phases:
  time: { speed: 0.3, wrap: 256 }
values:
  rows: min(grid, max(16, round(canvas_height / 2)))
  # The length of a step in seconds, and the factors per step for dye decay, friction and viscosity.
  lapse: 1 / rate
  keep: 0.5 ^ (lapse / (half_life * trails))
  slowed: e() ^ (-friction * lapse)
  spread: 1 - e() ^ (-60 * viscosity * lapse)
buffers:
  # In picture heights per second, with y down. The grid is staggered (a MAC grid): the components lie on each cell's
  # right and lower faces, where the pressure projection is exact.
  velocity: { height: rows }
  # The picture's brightness, the vorticity and the divergence.
  seen: { height: rows }
  spin: { height: rows, format: r32f }
  outflow: { height: rows, format: r32f }
  pressure: { height: rows, format: r32f }
  dye: { height: "min(dye_grid, canvas_height)" }
passes:
  - repeat: first || feed
    passes:
      - { run: watch, into: seen }
      - { run: push, into: velocity }
      - { run: pour, into: dye }
  - repeat: steps
    passes:
      - { run: find_spin, into: spin }
      - { run: advect, into: velocity }
      - { run: find_outflow, into: outflow }
      - { run: relax, into: pressure, repeat: iterations }
      - { run: project, into: velocity }
      - { run: carry, into: dye }
*/

const X = vec2i(1, 0);
const Y = vec2i(0, 1);

// Stores the picture's brightness in this tick and in the previous one.
fn watch(at: vec2f, texel: vec2i) -> vec4f {
    let current = 0.5 * (brightness(soften(picture_texture, at, 0.3 / params.rows))
        + brightness(soften(picture_texture, at, 0.9 / params.rows)));
    return vec4f(current, mix(seen_texel(texel).r, current, params.first), 0.0, 0.0);
}

// Adds forces: `stir` along the picture's optical flow, and `jet` in a direction that comes from noise.
fn push(at: vec2f, texel: vec2i) -> vec4f {
    let levels = seen_texel(texel);
    let gradient = vec2f(dot((seen_texel(texel + X) - seen_texel(texel - X)).rg, vec2f(0.5)),
        dot((seen_texel(texel + Y) - seen_texel(texel - Y)).rg, vec2f(0.5)));
    let jet_direction = heading(2.0 * TAU * noise(vec3f(at * 1.5 + 0.37, params.time)));
    return velocity_texel(texel) + vec4f(params.stir * (levels.g - levels.r) * gradient
        + params.jet * levels.r * canvas.dt * jet_direction, 0.0, 0.0);
}

// Composites the picture over the dye.
fn pour(at: vec2f, texel: vec2i) -> vec4f {
    let input = picture(at);
    return dye_texel(texel) * (1.0 - saturate(input.a)) + input;
}

// The velocities on a cell's right and lower faces. They are zero at the walls.
fn face_velocity(texel: vec2i) -> vec2f {
    return select(vec2f(), velocity_texel(texel).xy, (texel >= vec2i()) & (texel < vec2i(velocity_size()) - 1));
}

fn velocity_at(uv: vec2f) -> vec2f {
    let half_cell = 0.5 / velocity_size();
    return vec2f(velocity_uv(uv - vec2f(half_cell.x, 0.0), 0.0).x, velocity_uv(uv - vec2f(0.0, half_cell.y), 0.0).y);
}

// The position, one step ago, of the fluid that is at `uv`.
fn upstream(uv: vec2f) -> vec2f {
    return uv - velocity_at(uv) * abs(canvas.uv_scale) * params.lapse;
}

// Computes the vorticity.
fn find_spin(at: vec2f, texel: vec2i) -> vec4f {
    let centre = velocity_texel(texel);
    return vec4f(velocity_texel(texel + X).y - centre.y - velocity_texel(texel + Y).x + centre.x);
}

// Advects the velocity, then applies viscosity, vorticity confinement, buoyancy and friction.
fn advect(at: vec2f, texel: vec2i) -> vec4f {
    let cell = 1.0 / velocity_size();
    let uv = to_uv(at);
    var advected = vec2f(velocity_at(upstream(uv + vec2f(0.5 * cell.x, 0.0))).x,
        velocity_at(upstream(uv + vec2f(0.0, 0.5 * cell.y))).y);
    advected += params.spread * 0.5 * (soften(velocity_texture, at, 1.0 / params.rows) - velocity_texel(texel)).xy;
    let vorticity_gradient = vec2f(abs(spin_texel(texel + X).r) - abs(spin_texel(texel - X).r),
        abs(spin_texel(texel + Y).r) - abs(spin_texel(texel - Y).r));
    let confinement = params.vorticity * spin_texel(texel).r * vec2f(vorticity_gradient.y, -vorticity_gradient.x)
        / (length(vorticity_gradient) + 1e-4);
    let buoyancy = vec2f(0.0, -params.lift * saturate(brightest(dye(at).rgb)));
    return vec4f(clamp((advected + (confinement + buoyancy) * params.lapse) * params.slowed, vec2f(-4.0), vec2f(4.0)),
        0.0, 0.0);
}

// Computes the divergence.
fn find_outflow(at: vec2f, texel: vec2i) -> vec4f {
    let centre = face_velocity(texel);
    return vec4f(centre.x - face_velocity(texel - X).x + centre.y - face_velocity(texel - Y).y);
}

// One damped Jacobi iteration. It starts from the previous step's pressure, which is nearly right.
fn relax(at: vec2f, texel: vec2i) -> vec4f {
    let neighbour_sum = pressure_texel(texel + X).r + pressure_texel(texel - X).r + pressure_texel(texel + Y).r
        + pressure_texel(texel - Y).r;
    return vec4f(0.9999 * mix(pressure_texel(texel).r, 0.25 * (neighbour_sum - outflow_texel(texel).r), 0.9));
}

// Subtracts the pressure gradient, which makes the velocity divergence-free.
fn project(at: vec2f, texel: vec2i) -> vec4f {
    let gradient = vec2f(pressure_texel(texel + X).r, pressure_texel(texel + Y).r) - pressure_texel(texel).r;
    return vec4f(face_velocity(texel) - gradient, 0.0, 0.0);
}

// Advects the dye.
fn carry(at: vec2f, texel: vec2i) -> vec4f {
    let uv = upstream(to_uv(at));
    // Catmull-Rom sampling preserves filaments. Clamping it near the bilinear sample prevents ringing.
    let bilinear = dye_uv(uv, 0.0);
    return params.keep * clamp(catmull_rom(dye_texture, clamping, uv), 0.8 * bilinear,
        min(1.2 * bilinear, max(bilinear, vec4f(1.0))));
}

fn color(light: vec4f, at: vec2f) -> vec4f {
    let dye_color = dye(at);
    return mix(dye_color, glowing(palette(brightness(dye_color)).rgb), params.colorize);
}
