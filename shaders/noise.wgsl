/*
version: 1
description: Draws slowly changing noise as clouds, veins or twinkling stars.
group: Sources
params:
  style: { choices: [clouds, veins, stars], help: The pattern to draw. Clouds take their opacity from the palette. }
  scale: { default: 3, range: [0.2, 24], curve: log, help: About how many features fit in the picture's height. }
  speed: { default: 0.2, range: [0, 4], unit: per second, help: How fast the pattern changes. }
  detail: { default: 0.4, range: [0, 1], help: How much finer noise is added. }
  cover: { default: 0.5, range: [0, 1], help: "How much of the picture the clouds, veins or stars cover." }
  thickness: { default: 0.004, range: [0, 0.05], unit: heights, help: The width of a vein or a star. }
  palette: { type: palette, default: mono, help: "The colours, from faint to bright." }
  seed: { type: whole, default: 0, range: [0, 255], help: The random seed. Each value gives a different pattern. }
phases:
  time: { speed: speed, wrap: 256 }
buffers:
  field: { height: "min(canvas_height, 60 + 30 * ceil(scale / 2), 270)" }
passes:
  - { run: weave, into: field, repeat: style != 2 }
*/

// Fills `field` with the noise, the length of its gradient, and a second noise that shades the veins. The first divided
// by the second is the distance to the nearest vein.
fn weave(at: vec2f, texel: vec2i) -> vec4f {
    let noise_at = vec3f(at * params.scale + 17.3 * params.seed + 0.37, params.time);
    let fine_octave = noise(vec3f(noise_at.xy * 2.1 + 5.2, noise_at.z * 2.0 + 0.4));
    let value = noise(noise_at) + params.detail
        * (0.6 * fine_octave + 0.3 * params.detail * noise(vec3f(noise_at.xy * 4.3, noise_at.z * 3.0 + 0.7)));
    let slope = length(vec2f(dpdx(value), dpdy(value))) / abs(dpdy(at.y));
    if params.style != STYLE_VEINS {
        return vec4f(value, slope, 0.0, 0.0);
    }
    return vec4f(value, slope, noise(vec3f(noise_at.xy * 0.7 + 40.5, noise_at.z + 9.5)), 0.0);
}

// Each cell of a grid holds one star. Returns its (intensity, palette position) at this pixel.
fn star(at: vec2f) -> vec2f {
    let cells = 4.0 * params.scale;
    let cell = floor(at * cells);
    let cell_seed = seed_of(vec2i(cell)) + u32(params.seed);
    let time = params.time + random(cell_seed);
    let star_seed = cell_seed + (u32(time) & 255u) * 0x9e3779b1u;
    let randoms = random_pair(star_seed + 1u);
    let margin = min(params.thickness * cells + canvas.pixel * cells, 0.5);
    let centre = (cell + margin + (1.0 - 2.0 * margin) * random_pair(star_seed)) / cells;
    let twinkle = 4.0 * fract(time) * (1.0 - fract(time));
    let radius = params.thickness * (0.25 + 0.5 * randoms.y * randoms.y);
    return vec2f(disc(distance_to_line(at, centre, centre + drift), radius, 0.0) * twinkle * twinkle
        * f32(randoms.x < params.cover), 0.4 + 0.6 * randoms.y);
}

fn draw(at: vec2f) -> vec4f {
    let values = field(at);
    // A soft clip toward 1 keeps bright clouds from having flat tops.
    let height = max(1.1 * values.x + 2.0 * params.cover - 0.8, 0.0);
    let cloud = height * inverseSqrt(sqrt(0.5 + height * height * height * height));
    let vein_mask = saturate(2.0 * values.z + 3.0 * params.cover - 1.0);
    let vein = vec2f(stroke(values.x / max(values.y, 0.05), params.thickness) * vein_mask * vein_mask,
        saturate(0.6 + 0.9 * values.z));
    let alpha_and_shade =
        select(select(vec2f(1.0, cloud), vein, params.style == STYLE_VEINS), star(at), params.style == STYLE_STARS);
    return palette(alpha_and_shade.y) * alpha_and_shade.x;
}
