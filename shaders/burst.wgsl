/*
version: 1
description: Shapes that a trigger or a MIDI note spawns, placed by pitch and sized by velocity. They open and fade. Sixteen live at once.
group: Sources
params:
  spawn: { type: trigger, remember: 16, help: "Spawns one. Takes a velocity, or a pitch and a velocity, from 0 to 1. Without a pitch it picks one." }
  shape: { choices: [ring, disc, polygon, star], help: What is spawned. }
  size: { default: 0.2, range: [0, 2], unit: heights, help: The radius that full velocity reaches. }
  life: { default: 0.8, range: [0.05, 10], curve: log, unit: seconds, help: How long each lasts. }
  thickness: { default: 0.008, range: [0, 0.2], unit: heights, help: The width of an outline. }
  sides: { type: whole, default: 3, range: [3, 16], help: Of a polygon or a star. }
  x: { default: 0, range: [-2, 2], unit: heights, help: "The middle of where they appear, right of the middle." }
  y: { default: 0, range: [-2, 2], unit: heights, help: "The middle of where they appear, above the middle." }
  width: { default: 0.8, range: [0, 1], help: "The share of the picture's width that pitch spans, low notes at the left." }
  scatter: { default: 0.5, range: [0, 1], help: The share of its height over which they fall by chance. }
  palette: { type: palette, default: ice, help: "Its brighter part colours them, from low to high." }
values:
  star: 0.6 * (shape == 3)
  # The fraction of a shape's life that passes per second.
  ageing: 1 / life
  # The width that pitch spans, in picture heights.
  across: aspect * width
*/

// Returns a shape's (x, y, radius, fraction of life left), given its firing's (age, pitch, velocity, random number).
fn burst_state(firing: vec4f) -> vec4f {
    let life_left = 1.0 - firing.x * params.ageing;
    let centre = vec2f(params.x + params.across * (firing.y - 0.5), params.y + params.scatter * (firing.w - 0.5));
    return vec4f(centre, params.size * firing.z * (1.0 - 0.9 * life_left * life_left), life_left);
}

fn draw(at: vec2f) -> vec4f {
    // Few shapes are near any one pixel, so first collect those in a bit mask.
    var nearby = 0u;
    for (var n = 0u; n < 16u; n++) {
        let burst = burst_state(params.spawn[n]);
        let max_distance = burst.z + params.thickness + canvas.pixel;
        nearby |= u32((burst.w > 0.0) & (dot(at - burst.xy, at - burst.xy) < max_distance * max_distance)) << n;
    }
    var max_alpha = 0.0;
    var pitch = 0.0;
    for (; nearby != 0u; nearby &= nearby - 1u) {
        let firing = params.spawn[firstTrailingBit(nearby) & 15u];
        let burst = burst_state(firing);
        let offset = at - burst.xy;
        let polygon_distance =
            distance_to_polygon(turn(offset, heading(firing.w * 100.0)), burst.z, params.sides, params.star);
        let signed_distance = select(length(offset) - burst.z, polygon_distance, params.shape >= SHAPE_POLYGON);
        let alpha = select(stroke(signed_distance, params.thickness), coverage(signed_distance),
            params.shape == SHAPE_DISC) * burst.w;
        pitch = select(pitch, firing.y, alpha > max_alpha);
        max_alpha = max(max_alpha, alpha);
    }
    return palette(0.45 + 0.5 * pitch) * max_alpha;
}
