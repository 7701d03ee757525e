/*
version: 1
description: >
  Grows a branching plant from L-system rules. Its root is at the centre of the picture's bright areas, or at `x` and
  `y` if the picture is black. In the rules, F and G draw a line, + and - turn, and square brackets enclose a branch.
group: Simulations
chain: source
params:
  preset:
    help: "Sets `axiom`, `rules`, `angle` and `depth`."
    sets:
      fern: { axiom: X, rules: "X=F+[[X]-X]-F[-FX]+X F=FF", angle: 23, depth: 6 }
      tree: { axiom: X, rules: "X=F[+X][-X]FX F=FF", angle: 27, depth: 7 }
      bush: { axiom: F, rules: "F=FF-[-F+F+F]+[+F-F-F]", angle: 22, depth: 4 }
      weed: { axiom: X, rules: "X=F[+X]F[-X]+X F=FF", angle: 20, depth: 7 }
      star: { axiom: "[X]+++[X]+++[X]+++[X]+++[X]", rules: "X=F[+X][-X]FX F=FF", angle: 24, depth: 6 }
  axiom: { type: letters, count: 32, default: X, help: The starting string that the rules rewrite. }
  rules: { type: letters, count: 96, default: "X=F+[[X]-X]-F[-FX]+X F=FF", help: "The rewriting rules: what each capital letter becomes. Separate rules with spaces." }
  depth: { type: whole, default: 6, range: [0, 12], help: "How many times the rules are applied. The depth is reduced if the plant would exceed 16,384 lines." }
  angle: { default: 23, range: [0, 180], unit: degrees, help: The angle of each + or - turn. }
  size: { default: 0.92, range: [0, 2], unit: heights, help: The distance from the root to the furthest tip. }
  x: { default: 0, range: [-2, 2], unit: heights, help: Horizontal position of the root. }
  y: { default: -0.48, range: [-2, 2], unit: heights, help: Vertical position of the root. }
  lean: { default: 0, range: [-360, 360], unit: degrees, help: Rotates the plant about its root. }
  sway: { default: 6, range: [0, 90], unit: degrees, help: How far the wind bends the plant. }
  thickness: { default: 0.005, range: [0.001, 0.02], unit: heights, help: The width of the trunk. }
  rate: { default: 60, range: [0, 240], unit: per second, help: Growth steps per second. }
  maturity: { default: 240, range: [1, 6000], curve: log, unit: steps, help: The number of steps until the plant is fully grown. }
  feed: { choices: [once, always, never], default: always, help: "Whether the root moves to the picture's bright areas only at the start, on every tick, or never." }
  palette: { type: palette, default: phosphor, help: "Colours the plant from root to tips, using the palette's brighter part." }
  grid: { type: whole, default: 1080, range: [16, 1440], unit: cells, help: "The vertical resolution at which the plant is drawn, up to the canvas's height." }
steps: rate
phases:
  gust: { speed: 0.13 }
  breeze: { speed: 0.31 }
values:
  rows: min(grid, canvas_height)
  columns: max(1, round(rows * aspect))
  # Whether to measure the picture's centroid in this tick.
  looks: (feed == 1) + (feed == 0) * first
buffers:
  strips: { width: 1, height: 48, format: rgba32f }
  # Below index ROOT: the start and end of each letter's rule. The constants ROOT and STATE describe the rest.
  plan: { holds: vec4f, count: 32 }
  # For each depth and letter, how its expansion moves the turtle: offset (xy), rotation (z) and path length (w).
  moves: { holds: vec4f, count: 14 * 27 }
  # For each depth and letter, the number of lines that its expansion draws.
  counts: { holds: f32, count: 14 * 27 }
  # Two elements per line segment: its two ends, then the path length from the root to each.
  pieces: { holds: vec4f, count: 2 * 16384 }
  # The greatest distance from the root and the greatest path length, as the bits of floats.
  longest: { holds: atomic, count: 2 }
  ink: { holds: atomic, count: rows * columns }
  plant: { width: columns, height: rows }
passes:
  - { run: weigh, into: strips, repeat: looks }
  - { run: prepare, threads: 1 }
  - { run: place, threads: 16384 }
  - { run: engrave, threads: 16384 }
  - { run: develop, into: plant }
*/

// The expanded string is never built. Tables hold the effect of each letter at each depth, and each thread uses them to
// find its own line by descending through the rules.

const MAX_SEGMENTS = 16384u;
// The letters A to Z are 0 to 25, and the axiom is treated as one more letter.
const AXIOM = 26u;
// `plan[ROOT]` holds the root's position, and whether it came from the picture.
const ROOT = 27u;
// `plan[STATE]` holds the age in steps, the depth in use, a hash of the parameters that determine the shape, and
// whether that hash changed in this tick.
const STATE = 28u;
const MAX_BRANCH_DEPTH = 8;

// An ASCII code from `rules` (indices 0 to 95) or from `axiom` (96 to 127).
fn letter_at(index: u32) -> u32 {
    let in_axiom = index >= 96u;
    return u32(select(params.rules[min(index / 4u, 23u)][index % 4u], params.axiom[(index / 4u) % 8u][index % 4u],
        in_axiom));
}

// Sums brightness-weighted positions over one horizontal strip of the picture, for its centroid.
fn weigh(at: vec2f, texel: vec2i) -> vec4f {
    var sum = vec3f();
    for (var column = 0; column < 96; column++) {
        let position = vec2f(from_uv(vec2f((f32(column) + 0.5) / 96.0)).x, at.y);
        sum += vec3f(position, 1.0) * max(brightest(soften(picture_texture, position, 0.005).rgb), 0.0);
    }
    return vec4f(sum, 0.0);
}

// Where `trace_rule` stopped: the turtle's state, the number of lines passed, and the letter reached.
struct Trace {
    turtle: vec4f,
    lines: f32,
    letter: u32,
}

// Runs the turtle through the rule for `letter`, with each letter in it expanded `depth` times. Stops at the letter
// that draws line number `line_index`.
fn trace_rule(letter: u32, depth: u32, start: vec4f, line_index: f32) -> Trace {
    var trace = Trace(start, 0.0, letter);
    var stack: array<vec4f, MAX_BRANCH_DEPTH>;
    var stack_size = 0;
    for (var index = u32(plan[letter].x); index < u32(plan[letter].y); index++) {
        let code = letter_at(index);
        // ASCII: 43 is +, 45 is -, 91 is [, 93 is ], and 65 is A.
        trace.turtle.z += radians(params.angle) * (f32(code == 43u) - f32(code == 45u));
        if code == 91u {
            stack[min(stack_size, MAX_BRANCH_DEPTH - 1)] = trace.turtle;
            stack_size++;
        } else if code == 93u && stack_size > 0 {
            stack_size--;
            trace.turtle = stack[min(stack_size, MAX_BRANCH_DEPTH - 1)];
        } else if code - 65u < AXIOM {
            trace.letter = code - 65u;
            let entry = depth * 27u + trace.letter;
            if trace.lines + counts[entry] > line_index {
                break;
            }
            trace.lines += counts[entry];
            trace.turtle += vec4f(turn(moves[entry].xy, heading(trace.turtle.z)), moves[entry].zw);
        }
    }
    return trace;
}

// Parses the rules, fills `moves` and `counts`, and returns the greatest depth whose lines fit in MAX_SEGMENTS.
fn build_tables(index: u32) -> f32 {
    for (var letter = 0u; letter < AXIOM; letter++) {
        plan[letter] = vec4f();
    }
    plan[AXIOM] = vec4f(96.0, 128.0, 0.0, 0.0);
    var current = AXIOM;
    for (var n = 1u; n < 96u; n++) {
        let code = letter_at(n);
        // 61 is =. A space or the end of the text ends a rule.
        if code == 61u && letter_at(n - 1u) - 65u < AXIOM {
            current = letter_at(n - 1u) - 65u;
            plan[current] = vec4f(f32(n + 1u));
        } else if code <= 32u {
            current = AXIOM;
        } else if current < AXIOM {
            plan[current].y = f32(n + 1u);
        }
    }

    var used_depth = 0u;
    for (var depth = 0u; depth <= u32(params.depth) + index; depth++) {
        for (var letter = 0u; letter < AXIOM; letter++) {
            // Only F and G draw.
            let draws = f32(letter == 5u || letter == 6u);
            var trace = Trace(vec4f(0.0, draws, 0.0, draws), draws, letter);
            if depth > 0u && plan[letter].x > 0.0 {
                trace = trace_rule(letter, depth - 1u, vec4f(), 1e30);
            }
            moves[depth * 27u + letter] = trace.turtle;
            counts[depth * 27u + letter] = trace.lines;
        }
        let lines = trace_rule(AXIOM, depth, vec4f(), 1e30).lines;
        if lines > f32(MAX_SEGMENTS) {
            break;
        }
        used_depth = depth;
        counts[AXIOM] = lines;
    }
    atomicStore(&longest[0], 0u);
    atomicStore(&longest[1], 0u);
    return f32(used_depth);
}

// Runs on one thread. Advances the age, rebuilds the tables if the shape changed, and positions the root.
fn prepare(index: u32) {
    if index > 0u {
        return;
    }
    var shape_hash = hash(bitcast<u32>(params.angle) + hash(u32(params.depth)));
    for (var n = 0u; n < 128u; n++) {
        shape_hash = hash(shape_hash + letter_at(n));
    }
    var state = vec4f(min(plan[STATE].x + params.steps, 1e6), plan[STATE].y, f32(shape_hash >> 8u), 0.0);
    if state.z != plan[STATE].z || params.first > 0.0 {
        state = vec4f(state.x, build_tables(index), state.z, 1.0);
    }
    plan[STATE] = state;

    var moments = vec4f();
    for (var strip = 0; strip < 48; strip++) {
        moments += strips_texel(vec2i(0, strip));
    }
    plan[ROOT] = select(vec4f(params.x, params.y, 0.0, 0.0), vec4f(moments.xy / moments.z, 1.0, 0.0),
        moments.z > 0.01 && params.feed != FEED_NEVER);
}

// Finds this thread's segment, after the shape has changed. Lines are split evenly among all the threads, so that no
// thread has much to draw.
fn place(index: u32) {
    if plan[STATE].w == 0.0 {
        return;
    }
    let segments_per_line = MAX_SEGMENTS / max(u32(counts[AXIOM]), 1u);
    var line_index = f32(index / segments_per_line);
    pieces[2u * index + 1u] = vec4f();
    if line_index >= counts[AXIOM] {
        return;
    }
    var trace = Trace(vec4f(), 0.0, AXIOM);
    for (var depth = i32(plan[STATE].y); depth >= 0 && plan[trace.letter].x > 0.0; depth--) {
        trace = trace_rule(trace.letter, u32(depth), trace.turtle, line_index);
        line_index -= trace.lines;
    }
    let ends = (f32(index % segments_per_line) + vec2f(0.0, 1.0)) / f32(segments_per_line);
    let direction = turn(vec2f(0.0, 1.0), heading(trace.turtle.z));
    let segment = trace.turtle.xyxy + direction.xyxy * ends.xxyy;
    pieces[2u * index] = segment;
    pieces[2u * index + 1u] = vec4f(trace.turtle.w + ends, 0.0, 0.0);
    atomicMax(&longest[0], bitcast<u32>(length(segment.zw)));
    atomicMax(&longest[1], bitcast<u32>(trace.turtle.w + ends.y));
}

// Converts a point from turtle units to grid cells, and bends it with the wind.
fn to_grid(point: vec2f, travelled: f32) -> vec2f {
    let scaled = point / max(bitcast<f32>(atomicLoad(&longest[0])), 1e-6);
    let wind = heading(TAU * params.gust - travelled).y
        + 0.4 * heading(TAU * params.breeze - 5.0 * travelled + 3.0 * scaled.x).y;
    let bent = turn(scaled, heading(radians(params.lean + params.sway * wind * travelled)));
    return to_uv(plan[ROOT].xy + bent * params.size) * vec2f(params.columns, params.rows);
}

// Rasterises one segment into `ink`, with coverage in the high byte and the position along the plant in the low byte.
fn engrave(index: u32) {
    let travelled = pieces[2u * index + 1u].xy / max(bitcast<f32>(atomicLoad(&longest[1])), 1e-6);
    let growth = saturate(plan[STATE].x / params.maturity);
    let growth_front = growth * (2.0 - growth);
    if travelled.y <= 0.0 || travelled.x >= growth_front {
        return;
    }
    let start = to_grid(pieces[2u * index].xy, travelled.x);
    let end = mix(start, to_grid(pieces[2u * index].zw, travelled.y),
        saturate((growth_front - travelled.x) / max(travelled.y - travelled.x, 1e-9)));
    let width =
        params.thickness * params.rows * mix(0.25, 1.0, (growth_front - travelled.x) * (growth_front - travelled.x));
    let half_width = 0.5 * max(width, 1.0) + 0.5;
    let low = max(vec2i(floor(min(start, end) - half_width)), vec2i());
    let high =
        min(min(vec2i(floor(max(start, end) + half_width)), low + 63), vec2i(vec2f(params.columns, params.rows)) - 1);
    for (var y = low.y; y <= high.y; y++) {
        for (var x = low.x; x <= high.x; x++) {
            let alpha =
                saturate(half_width - distance_to_line(vec2f(f32(x), f32(y)) + 0.5, start, end)) * min(width, 1.0);
            atomicMax(&ink[y * i32(params.columns) + x],
                (u32(255.0 * alpha) << 8u) | u32(255.0 * travelled.x / growth_front));
        }
    }
}

// Converts `ink` to colours, and clears it for the next tick.
fn develop(at: vec2f, texel: vec2i) -> vec4f {
    let bits = atomicExchange(&ink[texel.y * i32(params.columns) + texel.x], 0u);
    let along = f32(bits & 255u) / 255.0;
    return palette(0.4 + 0.6 * along * along) * f32(bits >> 8u) / 255.0;
}

fn color(light: vec4f, at: vec2f) -> vec4f {
    return plant(at);
}
