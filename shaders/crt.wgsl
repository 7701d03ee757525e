/*
version: 1
description: >
  A picture tube, with scan lines, phosphor stripes, curved glass and glow. Lines and stripes fade out on a canvas that
  is too small to draw them, so they make no moiré. It applies in full on every tick.
group: Colour and focus
chain: post
params:
  lines: { default: 120, range: [24, 540], curve: log, help: The number of scan lines. Each needs about four pixels. }
  scan: { default: 0.8, range: [0, 1], help: How dark the gaps between the scan lines are. }
  grille: { default: 0.4, range: [0, 1], help: "The strength of the red, green and blue stripes of the shadow mask." }
  curve: { default: 0.3, range: [0, 1], help: How far the glass bulges. It also rounds and darkens the corners. }
  glow: { default: 0.3, range: [0, 2], help: How much light scatters in the glass. }
  fringe: { default: 0.002, range: [0, 0.03], unit: heights, help: How far the red and blue beams miss the green one. }
  hum: { default: 0.15, range: [0, 1], help: The darkness of a soft bar that rolls up the picture. }
phases:
  rolled: { speed: 0.11 }
values:
  bulge: 0.22 * curve / max(1, aspect * aspect / 3.2)
  corner: 0.16 * curve * min(1, aspect)
buffers:
  near: { height: 90 }
  far: { height: 30 }
  haze: { height: 60 }
passes:
  - { run: shrink, into: near }
  - { run: shrink_again, into: far }
  - { run: scatter, into: haze }
*/

fn shrink(at: vec2f, texel: vec2i) -> vec4f { return max(soften(picture_texture, at, 0.3 / 90.0), vec4f()); }
fn shrink_again(at: vec2f, texel: vec2i) -> vec4f { return soften(near_texture, at, 0.4 / 30.0); }
fn scatter(at: vec2f, texel: vec2i) -> vec4f {
    return 0.5 * (soften(near_texture, at, 0.7 / 90.0) + soften(far_texture, at, 0.7 / 30.0));
}

// How much of a wave the canvas can draw without beating against its pixels. The patterns are pure sine waves, since a
// harder profile has harmonics that alias.
fn drawable(cycles_per_height: f32) -> f32 {
    return 1.0 - smoothstep(0.27, 0.42, cycles_per_height * canvas.pixel);
}

fn color(light: vec4f, at: vec2f) -> vec4f {
    // The middle of each edge stays where it is, and the corners draw in.
    let squared = at * at;
    let stretch = 1.0 + params.bulge * squared.yx;
    let tube = at * stretch;
    let beyond = abs(tube) - canvas.extent + params.corner;
    let outside = length(max(beyond, vec2f())) + min(max(beyond.x, beyond.y), 0.0) - params.corner;
    let shade = coverage(outside) * (1.0 - saturate(2.0 * params.curve) * 0.6 * exp(min(outside, 0.0) * 22.0));

    // Each line shows the picture along its own middle.
    let line = heading(TAU * tube.y * params.lines) * (params.scan * drawable(params.lines * stretch.y));
    let read_at = tube - vec2f(0.0, line.y / (TAU * params.lines));
    let miss = vec2f(params.fringe, 0.0);
    let green = picture(read_at);
    let beam = max(vec3f(picture(read_at - miss).r, green.g, picture(read_at + miss).b), vec3f());

    // Both patterns keep the mean brightness. A bright beam is wider, so that it fills the gaps and does not clip.
    let room = 1.0 - 0.65 * saturate(beam);
    let stripe = heading(TAU * at.x * params.lines) * (params.grille * drawable(params.lines));
    let phosphors = stripe.x * vec3f(1.0, -0.5, -0.5) + stripe.y * vec3f(0.0, 0.866, -0.866);
    let bar = 1.0 - params.hum * (0.5 + 0.5 * heading(TAU * (0.8 * tube.y - params.rolled)).x);
    let lit = beam * (1.0 + line.x * room) * (1.0 + phosphors * room) * bar;
    let rgb = (lit + haze(tube).rgb * params.glow) / (1.0 + 0.5 * params.glow);
    return vec4f(rgb, saturate(max(green.a, brightest(rgb)))) * shade;
}
