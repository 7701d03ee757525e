/*
version: 1
description: Redraws the picture as scan lines that its brightness lifts in three dimensions, as on a Rutt/Etra video synthesiser. It acts once per tick.
group: Motion
chain: post
perspective: true
params:
  lines: { type: whole, default: 72, range: [4, 400], help: The number of lines. }
  lift: { default: 0.12, range: [-1, 1], unit: heights, help: How far white is lifted toward the viewer. }
  rise: { default: 0.05, range: [-1, 1], unit: heights, help: "How far white is also moved up, which shows even without `tilt`." }
  thickness: { default: 0.003, range: [0.0005, 0.03], unit: heights, help: The thickness of the lines. }
  softness: { default: 0.006, range: [0, 0.03], unit: heights, help: Smooths the heights. }
  solid: { default: false, help: Hills hide the lines behind them. }
  pattern: { choices: [rows, columns, rings], help: How the lines run over the picture. }
  scroll: { default: 0, range: [-20, 20], unit: lines per second, help: Moves the lines over the picture. }
  gain: { default: 1.5, range: [0, 8], help: Multiplies the brightness of the lines. }
  ground: { type: color, default: "#202020", help: The colour of the lines where the picture is black. }
phases:
  scrolled: { speed: scroll }
values:
  # Each line has this many straight pieces.
  pieces: min(max(canvas_width / 3, 48), 384)
  open: 1 - solid
buffers:
  heights: { height: 240 }
  drawn: {}
passes:
  - { run: measure, into: heights }
  - { place: line_vertex, run: shade, into: drawn, shape: triangle_strip, vertices: 2 * floor(pieces) + 2, instances: lines, blend: add, repeat: open }
  - { place: solid_vertex, run: shade, into: drawn, shape: triangle_strip, vertices: 2 * floor(pieces) + 2, instances: 2 * lines, depth: true, repeat: solid }
*/

fn measure(at: vec2f, texel: vec2i) -> vec4f {
    let light = soften(picture_texture, at, 0.001 + 0.4 * params.softness);
    return vec4f(0.5 * (brightness(light) + brightness(soften(picture_texture, at, params.softness))));
}

// `along` and `across` run from 0 to 1.
fn on_picture(along: f32, across: f32) -> vec2f {
    let ring = heading(TAU * along) * across * length(canvas.extent);
    let straight = select(vec2f(across, along), vec2f(along, across), params.pattern == PATTERN_ROWS);
    return select((2.0 * straight - 1.0) * canvas.extent * vec2f(1.0, -1.0), ring, params.pattern == PATTERN_RINGS);
}

fn lifted(at: vec2f) -> Vertex {
    // Rings reach beyond the picture, which is mirrored there.
    let height = heights(mirrored(at)).r;
    return projected(vec3f(at.x, at.y + params.rise * height, params.lift * height));
}

fn mirrored(at: vec2f) -> vec2f {
    return 2.0 * clamp(at, -canvas.extent, canvas.extent) - at;
}

// `data` holds the distance from the line's middle, its thickness, and whether this is the ground between lines.
fn line_vertex(index: u32, line: u32) -> Vertex {
    let step = 1.0 / floor(params.pieces);
    let along = f32(index / 2u) * step;
    let across = (f32(line) + params.scrolled) / params.lines;
    let at = on_picture(along, across);
    var vertex = lifted(at);
    let tangent = lifted(on_picture(along + step, across)).at - lifted(on_picture(along - step, across)).at;
    let thickness = min(params.thickness * abs(vertex.data.w), 0.1);
    let offset = (0.5 * thickness + canvas.pixel) * (2.0 * f32(index & 1u) - 1.0);
    vertex.at += vec2f(-tangent.y, tangent.x) * inverseSqrt(dot(tangent, tangent) + 1e-12) * offset;
    // A line fades in and out as it scrolls over the picture's edge.
    let presence = saturate(min(across, 1.0 - across) * params.lines);
    let light = picture(mirrored(at));
    vertex.color = vec4f(max(light.rgb * params.gain, params.ground.rgb), 1.0) * presence;
    vertex.data = vec4f(offset, thickness, 0.0, 0.0);
    return vertex;
}

// The first instances are the ground between the lines. It is set back, so that it hides no line that lies on it.
fn solid_vertex(index: u32, instance: u32) -> Vertex {
    let lines = u32(params.lines);
    if instance >= lines {
        return line_vertex(index, instance - lines);
    }
    let across = (f32(min(instance + (index & 1u), lines - 1u)) + params.scrolled) / params.lines;
    var vertex = lifted(on_picture(f32(index / 2u) / floor(params.pieces), across));
    vertex.depth += 0.015;
    vertex.color = vec4f(0.0, 0.0, 0.0, 1.0);
    vertex.data = vec4f(0.0, 0.0, 1.0, 0.0);
    return vertex;
}

fn shade(vertex: Vertex) -> vec4f {
    return vertex.color * max(stroke(vertex.data.x, vertex.data.y), vertex.data.z);
}

fn color(light: vec4f, at: vec2f) -> vec4f {
    let lines = drawn(at);
    return vec4f(min(lines.rgb, vec3f(64.0)), saturate(lines.a));
}
