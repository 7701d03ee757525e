/*
version: 1
description: Keeps only the outlines, in the colours that meet there. It has no rate and acts once per tick.
group: Colour and focus
params:
  gain: { default: 2, range: [0, 16], help: How bright they are. }
  radius: { default: 0.002, range: [0.0005, 0.05], curve: log, unit: heights, help: Half their width. }
*/

fn root(at: vec2f) -> vec3f {
    return sqrt(max(picture(at).rgb, vec3f()));
}

fn color(light: vec4f, at: vec2f) -> vec4f {
    let reach = max(params.radius, 0.5 * canvas.pixel);
    let rising = root(at + reach) - root(at - reach);
    let falling = root(at + vec2f(reach, -reach)) - root(at - vec2f(reach, -reach));
    return glowing(0.5 * params.gain * (rising * rising + falling * falling));
}
