/*
version: 1
description: Slowly changing clouds, the veins that run through them, or stars that come and go.
group: Sources
params:
  style: { choices: [clouds, veins, stars], help: "What is drawn. Clouds are as opaque as the palette." }
  scale: { default: 3, range: [0.2, 24], curve: log, help: About how many features fit in the picture's height. }
  speed: { default: 0.2, range: [0, 4], unit: per second, help: How fast it changes. }
  detail: { default: 0.4, range: [0, 1], help: How much finer noise is added. }
  cover: { default: 0.5, range: [0, 1], help: "How much of the picture the clouds, veins or stars reach." }
  thickness: { default: 0.004, range: [0, 0.05], unit: heights, help: The width of a vein or a star. }
  palette: { type: palette, default: mono, help: From faint to bright. }
  seed: { type: whole, default: 0, range: [0, 255], help: Picks another noise. }
phases:
  time: { speed: speed, wrap: 256 }
buffers:
  field: { height: "min(canvas_height, 60 + 30 * ceil(scale / 2), 270)" }
passes:
  - { run: weave, into: field, repeat: style != 2 }
*/

// The noise, its distance to the nearest vein, and a second noise that shades the veins.
fn weave(at: vec2f, texel: vec2i) -> vec4f {
    let place = vec3f(at * params.scale + 17.3 * params.seed + 0.37, params.time);
    let fine = noise(vec3f(place.xy * 2.1 + 5.2, place.z * 2.0 + 0.4));
    let value = noise(place) + params.detail * (0.6 * fine + 0.3 * params.detail * noise(vec3f(place.xy * 4.3, place.z * 3.0 + 0.7)));
    let slope = length(vec2f(dpdx(value), dpdy(value))) / abs(dpdy(at.y));
    return vec4f(value, slope, noise(vec3f(place.xy * 0.7 + 40.5, place.z + 9.5)), 0.0);
}

// The light and the colour of the one star that each cell of a grid holds.
fn star(at: vec2f) -> vec2f {
    let cells = 4.0 * params.scale;
    let cell = floor(at * cells);
    let own = seed_of(vec2i(cell)) + u32(params.seed);
    let time = params.time + random(own);
    let life = own + (u32(time) & 255u) * 0x9e3779b1u;
    let traits = random_pair(life + 1u);
    let margin = min(params.thickness * cells + canvas.pixel * cells, 0.5);
    let centre = (cell + margin + (1.0 - 2.0 * margin) * random_pair(life)) / cells;
    let glow = 4.0 * fract(time) * (1.0 - fract(time));
    let radius = params.thickness * (0.25 + 0.5 * traits.y * traits.y);
    return vec2f(disc(distance_to_line(at, centre, centre + drift), radius, 0.0) * glow * glow * f32(traits.x < params.cover), 0.4 + 0.6 * traits.y);
}

fn draw(at: vec2f) -> vec4f {
    let here = field(at);
    // Bright clouds round off toward 1, so that they never have flat tops.
    let height = max(1.1 * here.x + 2.0 * params.cover - 0.8, 0.0);
    let cloud = height * inverseSqrt(sqrt(0.5 + height * height * height * height));
    let reached = saturate(2.0 * here.z + 3.0 * params.cover - 1.0);
    let vein = vec2f(stroke(here.x / max(here.y, 0.05), params.thickness) * reached * reached, saturate(0.6 + 0.9 * here.z));
    let drawn = select(select(vec2f(1.0, cloud), vein, params.style == STYLE_VEINS), star(at), params.style == STYLE_STARS);
    return palette(drawn.y) * drawn.x;
}
