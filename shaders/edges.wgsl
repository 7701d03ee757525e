/*
version: 1
description: "Edge detection: keeps only the outlines, in the colours that meet there. It applies in full on every tick."
group: Colour and focus
params:
  gain: { default: 2, range: [0, 16], help: The brightness of the outlines. }
  radius: { default: 0.002, range: [0.0005, 0.05], curve: log, unit: heights, help: Half the width of the outlines. }
*/

// The square root approximates perceived brightness, so that edges in dark areas show too.
fn sqrt_picture(at: vec2f) -> vec3f {
    return sqrt(max(picture(at).rgb, vec3f()));
}

// The Roberts cross operator: the differences along the two diagonals.
fn color(light: vec4f, at: vec2f) -> vec4f {
    let radius = max(params.radius, 0.5 * canvas.pixel);
    let rising_diagonal = sqrt_picture(at + radius) - sqrt_picture(at - radius);
    let falling_diagonal = sqrt_picture(at + vec2f(radius, -radius)) - sqrt_picture(at - vec2f(radius, -radius));
    return glowing(0.5 * params.gain * (rising_diagonal * rising_diagonal + falling_diagonal * falling_diagonal));
}
