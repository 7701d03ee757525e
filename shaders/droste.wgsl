/*
version: 1
description: >
  The Droste effect: nests a ring of the picture inside itself without end, twists the rings into Escher's spiral, and
  zooms into them for ever. It applies in full on every tick.
group: Motion
params:
  ratio: { default: 2.5, range: [1.2, 16], curve: log, help: How many times larger each ring is than the next. }
  arms: { type: whole, default: 1, range: [-6, 6], help: "The number of spiral arms. At 0, the rings are closed." }
  repeats: { type: whole, default: 1, range: [1, 8], help: How many times the picture goes around the centre. }
  speed: { default: 0.15, range: [-4, 4], unit: per second, help: Rings that pass each second. Positive flies inward. }
  spin: { default: 0, range: [-360, 360], unit: degrees per second, help: Rotates the picture continuously. }
  shape: { choices: [circle, square, frame], help: The outline of a ring. `frame` has the picture's proportions. }
  radius: { default: 0.48, range: [0.05, 1], unit: heights, help: The outer radius of the ring that is repeated. }
  feather: { default: 0, range: [0, 1], help: "Blends each ring into the next, over this fraction of its width." }
  shadow: { default: 0.6, range: [0, 1], help: How dark a shadow each ring casts on the next one in. }
  fog: { default: 0.04, range: [0, 0.5], unit: heights, help: The distance from the centre within which rings fade. }
  poles:
    default: 0
    range: [0, 1]
    unit: heights
    help: "Above 0, the spiral runs between two centres, this far to each side."
  angle: { default: 0, range: [-360, 360], unit: degrees, help: Rotates the whole spiral. }
  x: { default: 0, range: [-2, 2], unit: heights, help: Horizontal position of the spiral's centre. }
  y: { default: 0, range: [-2, 2], unit: heights, help: Vertical position of the spiral's centre. }
phases:
  flown: { speed: speed }
  spun: { speed: spin / 360 }
values:
  # A ring's width in the logarithm of the radius.
  period: log(e(), ratio)
  # Multiplying the complex logarithm by (repeats, lean) makes one turn around the centre cross `arms` rings.
  lean: -arms * period / (2 * pi())
*/

// Reads the picture, averaged over `footprint`. Past the frame it is mirrored.
fn read(at: vec2f, footprint: f32) -> vec4f {
    let mirrored = canvas.extent - abs(canvas.extent - abs(at));
    return soften(picture_texture, sign(at) * mirrored, 0.25 * clamp(footprint - canvas.pixel, 0.0, 0.1));
}

fn color(light: vec4f, at: vec2f) -> vec4f {
    let local = turn(at - vec2f(params.x, params.y), heading(-radians(params.angle)));
    let near = local + vec2f(params.poles, 0.0);
    let far = select(vec2f(1.0, 0.0), vec2f(params.poles, 0.0) - local, params.poles > 0.0);
    let distances = max(vec2f(length(near), length(far)), vec2f(1e-5));
    let logarithm = vec2f(log(distances.x / distances.y), angle_of(turn(near, vec2f(far.x, -far.y))));
    let spiral = turn(logarithm, vec2f(params.repeats, params.lean));
    // How far the logarithm moves for one picture height on the screen.
    let density = length(vec2f(params.repeats, params.lean)) * select(1.0, 2.0 * params.poles, params.poles > 0.0)
        / (distances.x * distances.y);

    let direction = heading(spiral.y - TAU * params.spun);
    let box = abs(direction) / vec2f(select(1.0, 2.0 * canvas.extent.x, params.shape == SHAPE_FRAME), 1.0);
    let outline = params.radius / select(max(box.x, box.y), 1.0, params.shape == SHAPE_CIRCLE);
    // 0 at a ring's outer edge, and 1 at its inner edge.
    let inward = fract((log(outline) - spiral.x) / params.period + params.flown);
    let radius = outline * exp(-inward * params.period);
    let footprint = radius * density * canvas.pixel;

    // The ring outside this one overlaps it, by at least a pixel so that the join is smooth.
    let overlap = clamp(1.5 * density * canvas.pixel / params.period, params.feather, 1.0);
    let shade = 1.0 - params.shadow * (1.0 - smoothstep(-0.1, 0.5, inward));
    let own = read(direction * radius, footprint) * vec4f(vec3f(shade * shade), 1.0);
    let outer = read(direction * radius / params.ratio, footprint / params.ratio);
    let clear = smoothstep(0.0, params.fog + canvas.pixel, length(vec2f(params.repeats, params.lean)) / density);
    return mix(outer, own, smoothstep(0.0, overlap, inward)) * clear;
}
