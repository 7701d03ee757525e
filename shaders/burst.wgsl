/*
version: 1
description: Spawns a shape on each trigger or MIDI note, placed by pitch and sized by velocity. Each shape expands and fades. Up to 16 show at once.
group: Sources
params:
  spawn: { type: trigger, remember: 16, help: "Spawns a shape. Takes a velocity, or a pitch and a velocity, from 0 to 1. The pitch is random if omitted." }
  shape: { choices: [ring, disc, polygon, star], help: The shape to spawn. }
  size: { default: 0.2, range: [0, 2], unit: heights, help: The final radius of a shape at full velocity. }
  life: { default: 0.8, range: [0.05, 10], curve: log, unit: seconds, help: How long each shape lasts. }
  thickness: { default: 0.008, range: [0, 0.2], unit: heights, help: The width of an outline. }
  sides: { type: whole, default: 3, range: [3, 16], help: "The number of sides of a polygon, or points of a star." }
  x: { default: 0, range: [-2, 2], unit: heights, help: Horizontal position of the spawn area's centre. }
  y: { default: 0, range: [-2, 2], unit: heights, help: Vertical position of the spawn area's centre. }
  width: { default: 0.8, range: [0, 1], help: The fraction of the picture's width that the pitch range spans. Low notes are on the left. }
  scatter: { default: 0.5, range: [0, 1], help: "Random vertical spread, as a fraction of the picture's height." }
  palette: { type: palette, default: ice, help: "Colours the shapes from low pitch to high, using the palette's brighter part." }
values:
  star: 0.6 * (shape == 3)
  # The fraction of a shape's life that passes per second.
  ageing: 1 / life
  # The width that pitch spans, in picture heights.
  across: aspect * width
buffers:
  nearby: { height: 36, format: r32f }
passes:
  - { run: survey, into: nearby }
*/

// Returns a shape's (x, y, radius, fraction of life left), given its firing's (age, pitch, velocity, random number).
fn burst_state(firing: vec4f) -> vec4f {
    let life_left = 1.0 - firing.x * params.ageing;
    let centre = vec2f(params.x + params.across * (firing.y - 0.5), params.y + params.scatter * (firing.w - 0.5));
    return vec4f(centre, params.size * firing.z * (1.0 - 0.9 * life_left * life_left), life_left);
}

// Few shapes are near any one pixel. This lists those that touch each cell of a coarse grid, as a bit mask.
fn survey(at: vec2f, texel: vec2i) -> vec4f {
    let margin = params.thickness + canvas.pixel + 1.0 / 36.0;
    var found = 0u;
    for (var n = 0u; n < 16u; n++) {
        let burst = burst_state(params.spawn[n]);
        let outside = distance(at, burst.xy) - burst.z;
        found |= u32((burst.w > 0.0) & (select(outside, abs(outside), params.shape == SHAPE_RING) < margin)) << n;
    }
    return vec4f(f32(found));
}

fn draw(at: vec2f) -> vec4f {
    var max_alpha = 0.0;
    var pitch = 0.0;
    for (var found = u32(nearby_texel(vec2i(to_uv(at) * nearby_size())).x); found != 0u; found &= found - 1u) {
        let firing = params.spawn[firstTrailingBit(found) & 15u];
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
