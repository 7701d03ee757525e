/*
version: 1
description: A cloud of glowing points in perspective, with depth of field. It can take the shape and the colours of a picture.
group: Sources
perspective: true
params:
  form: { choices: [sphere, galaxy, sea, tunnel, map], help: "The shape of the cloud. `map` lifts the picture in `map` by its brightness." }
  map: { type: image, help: "The picture for the form `map`: `picture`, `source`, a layer or an image file." }
  count: { type: whole, default: 16000, range: [100, 500000], curve: log, help: The number of points. }
  size: { default: 0.4, range: [0, 3], unit: heights, help: "The size of the cloud. For `map`, how far white is lifted." }
  radius: { default: 0.0016, range: [0.0003, 0.02], unit: heights, help: The radius of a point that is in focus. }
  turbulence: { default: 0.12, range: [0, 1], unit: heights, help: How far the points are blown out of shape. }
  detail: { default: 2.5, range: [0.3, 12], curve: log, help: How fine the turbulence is. }
  speed: { default: 0.3, range: [-4, 4], help: How fast the cloud moves. }
  blur: { default: 0.008, range: [0, 0.04], unit: heights, help: The radius of a point that is far out of focus. }
  focus: { default: 0.2, range: [-4, 2], unit: heights, help: How far in front of the centre the points are sharp. }
  gain: { default: 1, range: [0, 8], help: Multiplies the brightness. }
  palette: { type: palette, default: ember, help: "The colours of the points, except for `map`." }
phases:
  moved: { speed: speed, wrap: 628.3185307 }
  flown: { speed: speed / 8 }
values:
  columns: ceil((count * aspect) ^ 0.5)
  rows: floor(count / columns)
buffers:
  drawn: {}
passes:
  - { place: corner, run: shade, into: drawn, vertices: 3 * columns * rows, blend: add }
*/

// Waves that are bent by other waves, which fold a sheet of points into veils. Every rate is a multiple of 0.01,
// so that nothing jumps when `moved` wraps.
fn wind(point: vec3f) -> vec3f {
    let time = params.moved;
    let scaled = point * params.detail;
    let broad = sin(scaled.yzx * vec3f(1.7, 1.3, 1.9) + vec3f(0.9, -0.7, 0.53) * time);
    let fine = sin((scaled.zxy + 0.8 * broad) * vec3f(2.9, 3.7, 3.1) + vec3f(-1.1, 0.81, 1.3) * time);
    return 0.7 * broad + 0.35 * fine + 0.1 * sin((scaled + fine.yzx) * 5.3);
}

// Returns the point's place, and how much it shows. `cell` runs from 0 to 1 each way.
fn shaped(cell: vec2f, dice: vec2f) -> vec4f {
    let circle = heading(TAU * cell.x);
    if params.form == FORM_SPHERE {
        let height = 2.0 * cell.y - 1.0;
        return vec4f(params.size * vec3f(circle * sqrt(1.0 - height * height), height).xzy, 1.0);
    } else if params.form == FORM_GALAXY {
        let reach = pow(cell.y, 0.8);
        let stray = (dice - 0.5) * abs(dice - 0.5) * 4.0;
        let arm = heading(TAU * floor(3.0 * cell.x) / 3.0 + 7.0 * sqrt(reach) + 0.9 * stray.x - 0.2 * params.moved);
        let thickness = 0.08 * stray.y * (1.1 - reach);
        let breadth = 1.0 + 0.3 * fract(3.0 * cell.x);
        return vec4f(2.0 * params.size * vec3f(arm * reach * breadth, thickness), 1.1 - reach);
    } else if params.form == FORM_MAP {
        let at = (2.0 * cell - 1.0) * canvas.extent;
        return vec4f(at, params.size * (brightness(map(at)) - 0.3), 1.0);
    }
    // These two come toward the viewer without end, and fade in from afar.
    let away = fract(cell.y - params.flown);
    let presence = (1.0 - smoothstep(0.5, 1.0, away)) * smoothstep(0.0, 0.03, away);
    if params.form == FORM_SEA {
        return vec4f(params.size * vec3f(9.0 * (cell.x - 0.5), 7.0 * away - 2.0, 0.0), presence);
    }
    return vec4f(params.size * circle, 0.9 * params.distance - 5.0 * away, presence);
}

// Each point is one triangle round a disc. `data` holds the offset from its centre, and its radius.
fn corner(index: u32, instance: u32) -> Vertex {
    let point = index / 3u;
    let columns = u32(params.columns);
    let cell = (vec2f(f32(point % columns), f32(point / columns)) + 0.5) / vec2f(params.columns, params.rows);
    let dice = random_pair(point);
    let shape = shaped(cell, dice);
    let blown = wind(shape.xyz);
    var vertex = projected(shape.xyz + params.turbulence * blown);
    let sharp = min(params.radius * abs(vertex.data.w), 0.04);
    let defocus = params.blur * saturate(abs(1.0 - (params.distance - params.focus) / max(vertex.depth, 0.01)) * 2.0);
    let radius = max(length(vec2f(sharp, defocus)), 0.7 * canvas.pixel);
    let offset = heading(TAU * f32(index % 3u) / 3.0) * (2.0 * radius + canvas.pixel);
    let tint = palette(0.62 + 0.3 * blown.y + 0.12 * (dice.x - 0.5)).rgb * (0.5 + 2.0 * pow(dice.y, 6.0));
    let light = select(tint, map((2.0 * cell - 1.0) * canvas.extent).rgb * 2.0, params.form == FORM_MAP);
    // A point keeps its light as it spreads, so its brightness does not depend on the canvas's size.
    vertex.color = glowing(light * (params.gain * shape.w * sharp * sharp / (radius * radius)));
    vertex.at += offset;
    vertex.data = vec4f(offset, radius, 0.0);
    return vertex;
}

fn shade(vertex: Vertex) -> vec4f {
    return vertex.color * coverage(length(vertex.data.xy) - vertex.data.z);
}

fn draw(at: vec2f) -> vec4f {
    let light = drawn(at);
    return vec4f(min(light.rgb, vec3f(64.0)), saturate(light.a));
}
