/*
version: 1
description: Glossy ribbons that twist through space and pass behind each other.
group: Sources
perspective: true
params:
  form: { choices: [stream, knot, vortex], help: "The path that the ribbons follow: across the picture, round a knot, or down a tunnel." }
  count: { type: whole, default: 18, range: [1, 200], help: The number of ribbons. }
  width: { default: 0.04, range: [0.002, 0.3], unit: heights, help: The width of a ribbon. }
  size: { default: 0.35, range: [0, 2], unit: heights, help: The size of the path. }
  spread: { default: 0.16, range: [0, 1], unit: heights, help: How far the ribbons stray from the path. }
  twist: { default: 2, range: [0, 12], unit: turns, help: How often a ribbon turns over along its length. }
  speed: { default: 0.3, range: [-3, 3], help: How fast the ribbons flow. }
  gloss: { default: 0.7, range: [0, 2], help: The strength of the highlights. }
  haze: { default: 0.6, range: [0, 4], help: Darkens what is far away. }
  palette: { type: palette, default: ember, help: The colours of the ribbons. }
phases:
  flowed: { speed: speed, wrap: 628.3185307 }
buffers:
  # Drawing twice as large smooths the edges, also where two ribbons cut through each other.
  drawn: { height: "max(canvas_height, min(2 * canvas_height, 2160))" }
passes:
  - { place: edge_vertex, run: shade, into: drawn, shape: triangle_strip, vertices: 322, instances: count, depth: true }
*/

const PIECES = 160.0;

// The middle of a ribbon, from 0 to 1 along it. `seed` holds three random numbers. Every rate is a multiple of 0.01, so
// that nothing jumps when `flowed` wraps.
fn middle(along: f32, seed: vec3f) -> vec3f {
    let time = params.flowed;
    let angle = TAU * along;
    // The ribbons wind round the path together, so that few of them cross.
    let breath = 1.0 + 0.4 * sin(angle - 0.83 * time + 2.0 * seed.y);
    let strand = heading(TAU * seed.x + angle - 0.6 * time) * (0.3 + 1.1 * seed.y) * breath * params.spread;
    if params.form == FORM_KNOT {
        let tube = heading(3.0 * angle + 0.4 * time) * 0.45 * params.size + strand;
        return vec3f(heading(2.0 * angle) * (params.size + tube.x), 1.3 * tube.y);
    } else if params.form == FORM_VORTEX {
        let sway = 0.6 * params.size * along * along * sin(vec2f(0.7, 0.5) * angle + vec2f(0.37, 0.53) * time);
        let wall = heading(TAU * seed.x + angle - 0.6 * time) * params.size + strand;
        return vec3f(wall + sway, 0.9 * params.distance - 7.0 * along * along);
    }
    let wave = 0.5 * params.size * sin(vec2f(1.3, 0.9) * angle - vec2f(0.7, 0.45) * time);
    return vec3f((along - 0.5) * 3.6 * canvas.extent.x, wave + strand);
}

// `data` holds the position across the ribbon from -1 to 1, and its normal.
fn edge_vertex(index: u32, ribbon: u32) -> Vertex {
    let along = f32(index / 2u) / PIECES;
    let seed = vec3f(fract(0.618034 * f32(ribbon)), random_pair(ribbon));
    let centre = middle(along, seed);
    let tangent = normalize(middle(along + 0.002, seed) - centre + 1e-6);
    // No path runs along this direction for long, so the ribbon does not flip.
    let up = select(vec3f(0.0, 0.2, 1.0), vec3f(centre.xy, 0.01), params.form == FORM_VORTEX);
    let sideways = normalize(cross(tangent, up) + 1e-6);
    let roll = heading(PI * round(2.0 * params.twist * (0.5 + seed.z)) * along - 1.3 * params.flowed + TAU * seed.y);
    let across = sideways * roll.x + cross(tangent, sideways) * roll.y;
    let side = 2.0 * f32(index & 1u) - 1.0;
    var vertex = projected(centre + across * (0.5 * side * params.width * (0.5 + seed.z)));
    // Leaning the normals apart makes the ribbon look gently curved.
    let normal = viewed(cross(tangent, across) + 0.45 * side * across);
    let fog = exp(-params.haze * max(vertex.depth - params.distance + 0.3, 0.0));
    vertex.color = vec4f(palette(0.25 + 0.75 * fract(7.0 * seed.z + seed.y)).rgb, 1.0) * fog;
    vertex.data = vec4f(side, normal);
    return vertex;
}

fn shade(vertex: Vertex) -> vec4f {
    let facing = normalize(vertex.data.yzw + 1e-6);
    let normal = select(facing, -facing, facing.z < 0.0);
    let key = dot(normal, vec3f(-0.42, 0.57, 0.71));
    let shine = pow(saturate(dot(normal, vec3f(-0.23, 0.31, 0.923))), 48.0)
        + 0.4 * pow(saturate(dot(normal, vec3f(0.55, -0.35, 0.758))), 20.0);
    let hem = smoothstep(0.8, 1.0, abs(vertex.data.x));
    let light = vertex.color.rgb * (0.03 + 0.85 * pow(saturate(key), 3.0) + 0.5 * hem)
        + params.gloss * shine * (vertex.color.rgb + 0.5 * vertex.color.a);
    return vec4f(light, 1.0);
}

fn draw(at: vec2f) -> vec4f {
    return drawn(at);
}
