/*
version: 1
description: >
  Splits the picture into rectangles, again and again, and fills some of them with colour or stripes. A bevelled block
  that leaves a trail looks like a building, and coloured blocks as the map of `displace` cut a picture into slabs.
group: Sources
chain: source
params:
  size: { default: 0.5, range: [0.02, 2], curve: log, unit: heights, help: The height of the largest block. }
  stretch: { default: 1, range: [0.02, 50], curve: log, help: How many times wider than high the blocks are. }
  splits: { type: whole, default: 4, range: [0, 8], help: How many times a block may be split in two. }
  cover: { default: 0.6, range: [0, 1], help: The share of the blocks that are drawn. }
  gap: { default: 0.01, range: [0, 0.2], unit: heights, help: The space between blocks. }
  bevel: { default: 0, range: [0, 0.1], unit: heights, help: The width of a block's lit and shaded edges. }
  light_angle: { default: 150, range: [-360, 360], unit: degrees, help: "Where the light on the bevel comes from. At 0, it is on the right." }
  stripes: { default: 0, range: [0, 100], unit: per height, help: "Fills the blocks with stripes of about this frequency, against the palette's first colour." }
  slant: { default: 0, range: [0, 1], help: "Slants the cuts and the stripes at random, which turns blocks into shards." }
  rate: { default: 0.2, range: [0, 8], unit: per second, help: How often each block is dealt again. }
  beats: { default: 0, range: [0, 64], unit: beats, smooth: false, help: "Deals each block again after this many beats, always on a beat. Overrides `rate` when above 0." }
  scroll: { default: 0, range: [-2, 2], unit: heights per second, help: Moves the blocks along their rows. }
  shear: { default: 0, range: [0, 2], help: How much the rows differ in speed. Above 0.5 some run backward. }
  angle: { default: 0, range: [-360, 360], unit: degrees, help: Rotates the pattern. }
  palette: { type: palette, default: mono, help: The colours that the blocks pick from. }
  seed: { type: whole, default: 0, range: [0, 255], help: The random seed. Each value gives a different layout. }
phases:
  dealt: { speed: rate, wrap: 256 }
  # In columns. The layout repeats after 64, and a row's speed is a multiple of 1/8, so these wrap without a jump.
  scrolled: { speed: scroll / (size * stretch), wrap: 64 }
  sheared: { speed: scroll * shear / (size * stretch), wrap: 512 }
values:
  time: (beats == 0) * dealt + (beats > 0) * mod(floor(beat) / max(beats, 0.001), 256)
  cosine: cos(angle * pi() / 180)
  sine: sin(angle * pi() / 180)
  light_x: cos((light_angle - angle) * pi() / 180)
  light_y: sin((light_angle - angle) * pi() / 180)
*/

// Of two edges, each an outward normal (xy) and a distance (z), the nearer.
fn nearer(one: vec3f, other: vec3f) -> vec3f {
    return select(one, other, other.z < one.z);
}

fn draw(at: vec2f) -> vec4f {
    // A pixel's extent is measured, so that edges stay sharp through a warp that follows.
    let level_at = turn(at, vec2f(params.cosine, -params.sine));
    let pixel = mat2x2f(dpdx(level_at), dpdy(level_at));
    let shape = vec2f(params.stretch, 1.0);
    let cells = level_at / (params.size * shape);
    let row = i32(floor(cells.y));
    let row_seed = seed_of(vec2i(row, i32(params.seed)));
    let along = cells.x - params.scrolled + params.sheared * f32(row_seed & 15u) / 8.0 + random(row_seed);
    var seed = hash(row_seed + (bitcast<u32>(i32(floor(along))) & 63u));

    // Descend into the half that holds this pixel. `local` is measured from the centre of the current block.
    var half = 0.5 * params.size * shape;
    var local = (fract(vec2f(along, cells.y)) - 0.5) * 2.0 * half;
    var edge = nearer(vec3f(sign(local.x), 0.0, half.x - abs(local.x)),
        vec3f(0.0, sign(local.y), half.y - abs(local.y)));
    for (var level = 0; level < i32(params.splits); level++) {
        // The first cuts stay, and each part below them is dealt again in its own time.
        if level == min(2, i32(params.splits) - 1) {
            seed += (u32(params.time + random(seed)) & 255u) * 0x9e3779b1u;
        }
        let dice = unpack4x8unorm(hash(seed));
        if level > 1 && dice.x < 0.2 {
            break;
        }
        let axis = select(vec2f(0.0, 1.0), vec2f(1.0, 0.0), half.x * (0.6 + 0.8 * dice.y) > half.y * shape.x);
        let cut = axis * half * 0.8 * (dice.z - 0.5);
        let normal = normalize(axis + axis.yx * params.slant * 2.0 * (dice.w - 0.5));
        let beyond = dot(local - cut, normal);
        let side = select(-1.0, 1.0, beyond > 0.0);
        edge = nearer(edge, vec3f(-side * normal, abs(beyond)));
        local -= 0.5 * (cut + side * axis * half);
        half -= 0.5 * (axis * half + side * cut);
        seed = hash(seed + u32(side + 2.0));
    }

    let dice = unpack4x8unorm(hash(seed + 7u));
    var face = palette(dice.y);
    if params.stripes > 0.0 {
        let frequency = params.stripes * exp2(2.0 * dice.z - 1.0);
        let direction = heading(0.5 * PI * round(dice.w) + params.slant * TAU * dice.w);
        let to_stripe = (abs(fract(dot(local, direction) * frequency) - 0.5) - 0.25) / frequency;
        let footprint = length(direction * pixel) + 1e-6;
        let lit = mix(saturate(0.5 - to_stripe / footprint), 0.5, smoothstep(0.3, 0.6, frequency * footprint));
        face = mix(palette(0.0), palette(0.5 + 0.5 * dice.y), lit);
    }
    let inside = (edge.z - 0.5 * params.gap - vec2f(0.0, params.bevel)) / (length(edge.xy * pixel) + 1e-6);
    let lighting = 0.5 + 0.5 * dot(edge.xy, vec2f(params.light_x, params.light_y));
    let wall = vec4f(palette(1.0).rgb * lighting * lighting * lighting, 1.0);
    let block = mix(face, wall, saturate(0.5 - inside.y) * f32(params.bevel > 0.0));
    // Without a gap, neighbours meet at full cover, so that no seam shows between them.
    return block * select(1.0, saturate(0.5 + inside.x), params.gap > 0.0) * f32(0.999 * dice.x < params.cover);
}
