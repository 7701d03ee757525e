/*
version: 1
description: >
  Replaces the picture with shrunken copies of it, set around a circle. In the loop it copies its own copies, `rate`
  times a second, and grows the fractals of a camera that films several monitors. In any other chain it acts once.
group: Motion
chain: loop
params:
  count: { type: whole, default: 2, range: [1, 12], help: The number of copies. }
  scale: { default: 0.6, range: [0.1, 1], help: The size of each copy. }
  distance: { default: 0.3, range: [0, 1.5], unit: heights, help: How far each copy stands from the centre. }
  angle: { default: 0, range: [-360, 360], unit: degrees, help: "Where the first copy stands. 0 is on the right." }
  turn: { default: 0, range: [-360, 360], unit: degrees, help: Turns every copy about its own centre. }
  spin: { default: 0, range: [-180, 180], unit: degrees per second, help: Turns every copy continuously. }
  twist: { default: 0, range: [-180, 180], unit: degrees, help: Turns each copy this much more than the one before. }
  outward: { default: false, help: "Turns each copy with its place on the circle, like the petals of a flower." }
  flip: { choices: [none, all, alternate], help: Which copies are mirrored from left to right. }
  taper: { default: 1, range: [0.2, 1], help: The size of each copy relative to the one before. }
  tint: { type: color, default: "#ffffff", help: Multiplies the colours of every copy. }
  hue: { default: 0, range: [-180, 180], unit: degrees, help: Shifts the hue of every copy. }
  hue_step: { default: 0, range: [-180, 180], unit: degrees, help: Shifts each copy's hue beyond the one before. }
  gain: { default: 1, range: [0, 2], help: "The brightness of the copies. Above 1, the finest branches stay bright." }
  keep: { default: 0, range: [0, 1], help: "How much of the picture itself stays, in front of its copies." }
  overlap:
    choices: [max, over, add]
    help: "Where copies overlap, `max` shows the brightest, `over` the earliest, and `add` their sum."
  feather: { default: 0, range: [0, 0.5], unit: heights, help: Fades each copy toward its frame. }
  x: { default: 0, range: [-2, 2], unit: heights, help: Horizontal position of the circle's centre. }
  y: { default: 0, range: [-2, 2], unit: heights, help: Vertical position of the circle's centre. }
  rate: { default: 30, range: [0, 120], unit: per second, help: How often the picture is copied in the loop. }
steps: rate
phases:
  spun: { speed: spin, wrap: 360 }
values:
  due: looped * steps + 1 - looped
  # A GPU that is behind gets no more steps for that.
  has_several: max(has_several, (due > 1) * (ticks == 1), looped * (rate > 60))
  has_small: scale * taper ^ (count - 1) < 0.45
  has_large: scale >= 0.45
  # Angles in radians: the first copy's, and what each later copy adds.
  first_place: angle * pi() / 180
  next_place: 2 * pi() / count
  first_turn: (turn + spun) * pi() / 180 + outward * first_place
  next_turn: twist * pi() / 180 + outward * next_place
buffers:
  # The picture between the steps of a tick that has several.
  between: { height: "max(1, canvas_height * has_several)" }
passes:
  - { run: first_step, into: between, repeat: has_several * (due > 1) }
  - { run: later_step, into: between, repeat: "has_several * max(due - 2, 0)" }
*/

fn shift_hue(light: vec4f, by: vec2f) -> vec4f {
    let grey = (light.r + light.g + light.b) / 3.0;
    let shifted = grey + (light.rgb - grey) * by.x + (light.brg - light.gbr) * (by.y * inverseSqrt(3.0));
    return vec4f(max(shifted, vec3f()), light.a);
}

// Reads a copy that is shown at `size`. One bilinear tap is crispest, but below about half size it would skip pixels.
fn read_copy(image: texture_2d<f32>, at: vec2f, size: f32) -> vec4f {
    let margin = canvas.extent - abs(at);
    let half_pixel = 0.5 * canvas.pixel / size;
    let inside = saturate((min(margin.x, margin.y) + half_pixel) / (params.feather + 2.0 * half_pixel));
    if params.has_large == 0.0 || (params.has_small > 0.0 && size < 0.45) {
        return soften(image, at, 0.25 * canvas.pixel / size) * inside;
    }
    return textureSampleLevel(image, clamping, to_uv(at), 0.0) * inside;
}

fn combine(front: vec4f, back: vec4f) -> vec4f {
    let sum = front + back * select(1.0, 1.0 - saturate(front.a), params.overlap == OVERLAP_OVER);
    return select(sum, max(front, back), params.overlap == OVERLAP_MAX);
}

fn copy(image: texture_2d<f32>, original: vec4f, at: vec2f) -> vec4f {
    var place = params.distance * heading(params.first_place);
    var unturn = heading(-params.first_turn);
    var hue = heading(radians(params.hue));
    var size = params.scale;
    var side = select(1.0, -1.0, params.flip == FLIP_ALL);
    let next_place = heading(params.next_place);
    let next_unturn = heading(-params.next_turn);
    let next_hue = heading(radians(params.hue_step));
    var sum = vec4f();
    for (var index = 0.0; index < params.count; index += 1.0) {
        let local = turn(at - vec2f(params.x, params.y) - place, unturn) * vec2f(side, 1.0) / size;
        sum = combine(sum, shift_hue(read_copy(image, local, size), hue));
        place = turn(place, next_place);
        unturn = turn(unturn, next_unturn);
        hue = turn(hue, next_hue);
        size = max(size * params.taper, 0.01);
        side = select(side, -side, params.flip == FLIP_ALTERNATE);
    }
    // Gain raises nothing past white, and the whole is limited too, so that the loop cannot run away.
    let tinted = sum * params.tint;
    let gained = tinted.rgb * min(params.gain, max(1.0, 1.0 / max(brightest(tinted.rgb), 1e-4)));
    let alpha = max(tinted.a, min(brightest(gained), tinted.a * params.gain));
    let whole = combine(original * params.keep, vec4f(gained, alpha));
    return vec4f(whole.rgb * (8.0 / max(brightest(whole.rgb), 8.0)), min(whole.a, 1.0));
}

// Between two steps of one tick, the source joins the picture as it would between two ticks.
fn with_source(light: vec4f, texel: vec2i) -> vec4f {
    return combine(source_texel(texel) * select(1.0, 0.0, params.overlap == OVERLAP_ADD), light);
}

fn first_step(at: vec2f, texel: vec2i) -> vec4f {
    return with_source(copy(picture_texture, picture_texel(texel), at), texel);
}

fn later_step(at: vec2f, texel: vec2i) -> vec4f {
    return with_source(copy(between_texture, between_texel(texel), at), texel);
}

fn color(light: vec4f, at: vec2f) -> vec4f {
    if params.has_several > 0.0 && params.due > 1.0 {
        return copy(between_texture, between(at), at);
    }
    if params.due > 0.0 {
        return copy(picture_texture, light, at);
    }
    return light;
}
