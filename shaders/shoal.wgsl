/*
version: 1
description: Draws fish from above. Each swims a looping path of its own, and the deeper ones are smaller and darker.
group: Sources
chain: source
params:
  count: { type: whole, default: 9, range: [1, 32], help: The number of fish. }
  size: { default: 0.36, range: [0.02, 1], curve: log, unit: heights, help: "The length of the nearest fish, without its tail." }
  speed: { default: 0.12, range: [0, 1], unit: heights per second, help: About how fast the fish swim. }
  spread: { default: 1, range: [0.2, 2], help: "How far the fish roam. At 1, they reach the picture's edges." }
  sway: { default: 0.5, range: [0, 1], help: How hard the fish beat their tails. }
  palette: { type: palette, default: ["#14100e", "#f0ebe0", "#e61e05", "#ff9614"], help: "Four colours: the spots, the skin, and the two between which the patches vary." }
  water: { type: color, default: "#28505a", help: Tints the deepest fish. }
  seed: { type: whole, default: 0, range: [0, 255], help: The random seed. Each value gives a different shoal. }
phases:
  # Every pace is a multiple of 1/16, so the paths close after 16 laps.
  laps: { speed: speed / (2.5 * spread), wrap: 16 }
  strokes: { speed: 0.2 + 1.2 * speed / size }
buffers:
  # For each fish: its position, its heading and the curvature of its path.
  poses: { width: 32, height: 1, format: rgba32f }
  nearby: { height: 36, format: rg32f }
passes:
  - { run: swim, into: poses }
  - { run: survey, into: nearby }
*/

// A path is a circle with a smaller one riding on it, too small to make a cusp.
fn swim(at: vec2f, texel: vec2i) -> vec4f {
    let dice = unpack4x8unorm(seed_of(vec2i(texel.x, i32(params.seed))));
    let pace = TAU * (12.0 + floor(8.0 * dice.x)) / 16.0 * select(1.0, -1.0, texel.x % 3 == 1);
    let large = heading(pace * params.laps + 2.4 * f32(texel.x)) * (0.24 + 0.12 * dice.y);
    let small = heading(-2.0 * pace * params.laps + TAU * dice.z) * 0.04;
    let reach = params.spread * vec2f(0.6 + canvas.extent.x, 1.0);
    let home = heading(4.0 * f32(texel.x) + dice.w) * vec2f(0.45 * canvas.extent.x, 0.14) * params.spread;
    let velocity = turn(large - 2.0 * small, vec2f(0.0, sign(pace))) * reach;
    let acceleration = -(large + 4.0 * small) * reach;
    let curvature = (velocity.x * acceleration.y - velocity.y * acceleration.x) / pow(length(velocity), 3.0);
    return vec4f(home + (large + small) * reach, angle_of(velocity), curvature);
}

// How much of this pixel a fin covers. It fans out along x from the origin, and has rays.
fn fin(at: vec2f, reach: f32, spread: f32, pixel: f32) -> f32 {
    let angle = angle_of(at) / spread;
    let along = length(at) / reach;
    let inside = saturate((1.0 - pow(abs(angle), 3.0) - along) * reach / pixel);
    return inside * (0.85 - 0.55 * along) * (0.8 + 0.2 * cos(angle * 16.0));
}

// One fish, in coordinates that run along its spine from 0 at the nose to 1 at the root of the tail.
fn fish(along: f32, across: f32, pixel: f32, index: f32, paddle: f32) -> vec4f {
    let spine = saturate(along);
    let girth = 0.27 * sqrt(spine) * (1.0 - spine) * (1.0 + 0.3 * spine) + 0.02 * spine;
    let side = abs(across);
    let body = saturate((girth - side) / pixel + 0.5) * saturate(along / pixel) * saturate((1.04 - along) * 12.0);
    let fins = max(fin(turn(vec2f(along - 0.22, side - 0.07), heading(-0.85 - 0.25 * paddle)), 0.25, 0.55, pixel),
        max(fin(turn(vec2f(along - 0.54, side - 0.06), heading(-0.5)), 0.16, 0.45, pixel),
            fin(turn(vec2f(along - 0.92, side), heading(-0.22)), 0.42, 0.36, pixel)));

    let marks = noise(vec3f(along * 3.6, across * 5.0, 7.3 * index + params.seed + 0.5));
    let breed = fract(0.618 * index + 0.1);
    let pale = palette(1.0 / 3.0).rgb;
    let bright = palette((2.0 + breed * breed) / 3.0).rgb;
    let patched = mix(pale, bright, smoothstep(-0.03, 0.03, marks + breed * breed * breed));
    let skin = mix(patched, palette(0.0).rgb, smoothstep(0.44, 0.48, -marks));
    let back = sqrt(saturate(1.0 - across * across / max(girth * girth, 1e-6)));
    let scales = cos(150.0 * (along + across)) * cos(150.0 * (along - across)) * smoothstep(0.15, 0.25, along)
        * saturate(1.5 - 100.0 * pixel);
    let eye = saturate((distance(vec2f(along, side), vec2f(0.075, 0.056)) - 0.01) / pixel + 0.5);
    let lit = skin * (0.12 + 0.88 * back * back) * (1.0 + 0.16 * scales) * eye + 0.1 * pow(back, 40.0);
    return mix(vec4f(mix(pale, bright, breed), 1.0) * fins, vec4f(lit, 1.0), body);
}

// This pixel's place on fish `n`: along its spine, across it, the pixel's size, and the phase of its fins.
fn place_on(at: vec2f, n: u32) -> vec4f {
    let pose = poses_texel(vec2i(i32(n), 0));
    let size = params.size * (1.0 - 0.45 * f32(n) / params.count);
    let local = turn((at - pose.xy) / size, heading(-pose.z));
    let along = 0.45 - local.x;
    let stroke = heading(TAU * (params.strokes + 0.37 * f32(n)) - 4.5 * along);
    let bend = 0.5 * clamp(pose.w * size, -1.0, 1.0) * local.x * local.x;
    let across = local.y - bend - params.sway * stroke.y * (0.02 + 0.12 * along * along);
    return vec4f(along, across, canvas.pixel / size, stroke.x);
}

// Lists the fish that come near each cell of a coarse grid, as two masks of 16 bits, scaled below 1.
fn survey(at: vec2f, texel: vec2i) -> vec4f {
    var found = 0u;
    for (var n = 0u; n < u32(params.count); n++) {
        let place = place_on(at, n);
        let margin = place.z * canvas.size.y / 36.0;
        found |= u32(abs(place.x - 0.66) < 0.68 + margin && abs(place.y) < 0.31 + 1.5 * margin) << n;
    }
    return vec4f(f32(found & 0xffffu), f32(found >> 16u), 0.0, 0.0) / 65536.0;
}

fn draw(at: vec2f) -> vec4f {
    let masks = vec2u(nearby_texel(vec2i(to_uv(at) * nearby_size())).xy * 65536.0);
    var light = vec4f();
    for (var found = masks.x | (masks.y << 16u); found != 0u; found &= found - 1u) {
        let n = firstTrailingBit(found);
        let place = place_on(at, n);
        let tint = vec4f(mix(vec3f(1.0), params.water.rgb, f32(n) / params.count), 1.0);
        light += (1.0 - light.a) * tint * fish(place.x, place.y, place.z, f32(n), place.w);
    }
    return light;
}
