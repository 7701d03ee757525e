/*
version: 1
description: A tank of incompressible fluid, stirred and dyed by the picture. Each step advects, diffuses, confines vorticity and projects.
group: Simulations
chain: source
params:
  grid: { type: whole, default: 108, range: [16, 540], unit: cells, help: "The height of the velocity's grid, at most half the canvas's." }
  dye_grid: { type: whole, default: 720, range: [16, 2160], unit: cells, help: "The height of the dye's grid, at most the canvas's." }
  rate: { default: 60, range: [10, 240], unit: per second, help: Steps a second. }
  iterations: { type: whole, default: 16, range: [1, 200], help: Rounds of the pressure solver in each step. }
  feed: { choices: [once, always], default: always, help: When the picture dyes and stirs it. }
  stir: { default: 1, range: [0, 8], help: How hard the picture's motion pushes. }
  jet: { default: 1, range: [0, 16], help: "How hard its bright parts push, in a direction that wanders." }
  lift: { default: 0.2, range: [-4, 4], help: How strongly dye rises. }
  vorticity: { default: 10, range: [0, 60], help: How much small eddies are fed. }
  viscosity: { default: 0, range: [0, 1], help: How thick it is. }
  friction: { default: 0.3, range: [0, 8], unit: per second, help: How fast it comes to rest. }
  half_life: { default: 1.5, range: [0.05, 60], curve: log, unit: seconds, help: Dye fades by half in this time. }
  colorize: { default: 0, range: [0, 1], help: How much the palette replaces the dye's own colours. }
  palette: { type: palette, default: ember, help: From thin dye to thick. }
steps: rate
phases:
  time: { speed: 0.3, wrap: 256 }
values:
  rows: min(grid, max(16, round(canvas_height / 2)))
  lapse: 1 / rate
  keep: 0.5 ^ (lapse / (half_life * trails))
  slowed: e() ^ (-friction * lapse)
  spread: 1 - e() ^ (-60 * viscosity * lapse)
buffers:
  # In heights a second, y down, on each cell's right and lower faces. There a projection is exact.
  velocity: { height: rows }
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

// The picture's brightness, now and a tick ago.
fn watch(at: vec2f, texel: vec2i) -> vec4f {
    let now = 0.5 * (brightness(soften(picture_texture, at, 0.3 / params.rows)) + brightness(soften(picture_texture, at, 0.9 / params.rows)));
    return vec4f(now, mix(seen_texel(texel).r, now, params.first), 0.0, 0.0);
}

fn push(at: vec2f, texel: vec2i) -> vec4f {
    let here = seen_texel(texel);
    let slope = vec2f(dot((seen_texel(texel + X) - seen_texel(texel - X)).rg, vec2f(0.5)), dot((seen_texel(texel + Y) - seen_texel(texel - Y)).rg, vec2f(0.5)));
    let way = heading(2.0 * TAU * noise(vec3f(at * 1.5 + 0.37, params.time)));
    return velocity_texel(texel) + vec4f(params.stir * (here.g - here.r) * slope + params.jet * here.r * canvas.dt * way, 0.0, 0.0);
}

fn pour(at: vec2f, texel: vec2i) -> vec4f {
    let poured = picture(at);
    return dye_texel(texel) * (1.0 - saturate(poured.a)) + poured;
}

// Nothing crosses a wall.
fn face(texel: vec2i) -> vec2f {
    return select(vec2f(), velocity_texel(texel).xy, (texel >= vec2i()) & (texel < vec2i(velocity_size()) - 1));
}

fn velocity_at(uv: vec2f) -> vec2f {
    let half_cell = 0.5 / velocity_size();
    return vec2f(velocity_uv(uv - vec2f(half_cell.x, 0.0), 0.0).x, velocity_uv(uv - vec2f(0.0, half_cell.y), 0.0).y);
}

// Where what is now at `uv` was a step ago.
fn upstream(uv: vec2f) -> vec2f {
    return uv - velocity_at(uv) * abs(canvas.uv_scale) * params.lapse;
}

fn find_spin(at: vec2f, texel: vec2i) -> vec4f {
    let here = velocity_texel(texel);
    return vec4f(velocity_texel(texel + X).y - here.y - velocity_texel(texel + Y).x + here.x);
}

fn advect(at: vec2f, texel: vec2i) -> vec4f {
    let cell = 1.0 / velocity_size();
    let uv = to_uv(at);
    var moved = vec2f(velocity_at(upstream(uv + vec2f(0.5 * cell.x, 0.0))).x, velocity_at(upstream(uv + vec2f(0.0, 0.5 * cell.y))).y);
    moved += params.spread * 0.5 * (soften(velocity_texture, at, 1.0 / params.rows) - velocity_texel(texel)).xy;
    let uphill = vec2f(abs(spin_texel(texel + X).r) - abs(spin_texel(texel - X).r), abs(spin_texel(texel + Y).r) - abs(spin_texel(texel - Y).r));
    let confinement = params.vorticity * spin_texel(texel).r * vec2f(uphill.y, -uphill.x) / (length(uphill) + 1e-4);
    let rising = vec2f(0.0, -params.lift * saturate(brightest(dye(at).rgb)));
    return vec4f(clamp((moved + (confinement + rising) * params.lapse) * params.slowed, vec2f(-4.0), vec2f(4.0)), 0.0, 0.0);
}

fn find_outflow(at: vec2f, texel: vec2i) -> vec4f {
    let here = face(texel);
    return vec4f(here.x - face(texel - X).x + here.y - face(texel - Y).y);
}

// One damped Jacobi round. It starts from the last step's pressure, which is nearly right.
fn relax(at: vec2f, texel: vec2i) -> vec4f {
    let around = pressure_texel(texel + X).r + pressure_texel(texel - X).r + pressure_texel(texel + Y).r + pressure_texel(texel - Y).r;
    return vec4f(0.9999 * mix(pressure_texel(texel).r, 0.25 * (around - outflow_texel(texel).r), 0.9));
}

fn project(at: vec2f, texel: vec2i) -> vec4f {
    let slope = vec2f(pressure_texel(texel + X).r, pressure_texel(texel + Y).r) - pressure_texel(texel).r;
    return vec4f(face(texel) - slope, 0.0, 0.0);
}

fn carry(at: vec2f, texel: vec2i) -> vec4f {
    let uv = upstream(to_uv(at));
    // Sharp sampling keeps filaments, and holding it near the plain sample keeps it from ringing.
    let plain = dye_uv(uv, 0.0);
    return params.keep * clamp(catmull_rom(dye_texture, clamping, uv), 0.8 * plain, min(1.2 * plain, max(plain, vec4f(1.0))));
}

fn color(light: vec4f, at: vec2f) -> vec4f {
    let dyed = dye(at);
    return mix(dyed, glowing(palette(brightness(dyed)).rgb), params.colorize);
}
