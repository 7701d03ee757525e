/*
version: 1
description: >
  Moves the picture as a map directs: by the map's colours, its brightness or its slopes. In the loop, with the picture
  as its own map, colours shoulder each other aside like paint. Where the map is transparent, nothing moves.
group: Motion
chain: loop
per_second: true
params:
  map: { type: image, default: picture, help: "What steers the motion: `picture`, `source`, a layer or an image file." }
  amount: { default: 0.1, range: [-2, 2], unit: heights, help: The farthest that the picture moves along each axis. }
  mode:
    choices: [color, brightness, slope, contour]
    help: >
      `color` moves the picture right where the map is red and up where it is green, and mid grey holds it still.
      `brightness` moves it right where the map is bright and left where it is dark. `slope` moves it toward the map's
      bright areas, and `contour` around them.
  angle: { default: 0, range: [-360, 360], unit: degrees, help: Turns the direction of the motion. }
  radius: { default: 0, range: [0, 0.1], unit: heights, help: "Blurs the map, so that only its larger shapes steer." }
  channel: { choices: [all, red, green, blue], help: The channel of the map that counts as its brightness. }
values:
  sloped: mode >= 2
  blurred: sloped || radius > 0
  # A slope needs some width to be measured over.
  reach: max(radius, 0.004 * sloped, 0.5 / canvas_height)
  # The blur spans about two texels at any radius. Whole octaves keep a moving knob from resizing the buffers often.
  rows: max(1, blurred * min(canvas_height, clamp(canvas_height / 2, 180, 540), 2 ^ ceil(log(2, 1.25 / reach))))
  is_shrunk: 3 * rows < canvas_height
  turned: (angle + 90 * (mode == 3)) * pi() / 180
  cosine: cos(turned) * amount * step
  sine: sin(turned) * amount * step
buffers:
  fine: { height: "min(canvas_height, 3 * rows)" }
  across: { height: rows }
  field: { height: rows }
passes:
  - repeat: blurred
    passes: [{ run: shrink, into: fine }, { run: blur_across, into: across }, { run: blur_up, into: field }]
*/

// The map's push from -1 to 1 in xy, and its brightness from 0 to 1 in z. Both are weighted by its alpha.
fn steering(light: vec4f) -> vec3f {
    let shown = to_screen(light.rgb / max(light.a, 1e-4));
    let level = select(dot(shown, vec3f(vec3f(params.channel) == vec3f(1.0, 2.0, 3.0))), luma(shown),
        params.channel == CHANNEL_ALL);
    let push = select(vec2f(2.0 * level - 1.0, 0.0), 2.0 * shown.rg - 1.0, params.mode == MODE_COLOR);
    return vec3f(push, level) * saturate(light.a);
}

fn shrink(at: vec2f, texel: vec2i) -> vec4f {
    if params.is_shrunk > 0.0 {
        return vec4f(steering(soften(map_texture, at, 0.1 / params.rows)), 0.0);
    }
    return vec4f(steering(map(at)), 0.0);
}

// The weights of a nine-tap Gaussian blur, and of its derivative.
fn gaussian(tap: f32) -> vec2f {
    return exp(-0.245 * tap * tap) * vec2f(0.2796, 0.1957 * tap / params.reach);
}

// Blurs horizontally, and stores the horizontal slope in w.
fn blur_across(at: vec2f, texel: vec2i) -> vec4f {
    var sum = vec4f();
    for (var tap = -4.0; tap <= 4.0; tap += 1.0) {
        sum += fine(at + vec2f(0.7 * tap * params.reach, 0.0)).xyzz * gaussian(tap).xxxy;
    }
    return sum;
}

// Blurs vertically, and stores the push. A steep slope pushes little harder than a moderate one.
fn blur_up(at: vec2f, texel: vec2i) -> vec4f {
    var sum = vec4f();
    for (var tap = -4.0; tap <= 4.0; tap += 1.0) {
        sum += across(at + vec2f(0.0, 0.7 * tap * params.reach)).xywz * gaussian(tap).xxxy;
    }
    return vec4f(select(sum.xy, sum.zw * inverseSqrt(25.0 + dot(sum.zw, sum.zw)), params.sloped > 0.0), 0.0, 0.0);
}

fn warp(at: vec2f) -> vec2f {
    let travel = vec2f(params.cosine, params.sine);
    if params.blurred > 0.0 {
        return at - turn(field(at).xy, travel);
    }
    return at - turn(steering(map(at)).xy, travel);
}
