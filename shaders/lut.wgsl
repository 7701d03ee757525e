/*
version: 1
description: Grades the picture with a colour lookup table from a `.cube` file. It acts once per tick.
group: Colour and focus
params:
  file: { type: lut, help: "A `.cube` file, 1D or 3D, that takes and gives sRGB or Rec. 709 colours." }
*/

// The table is a row of squares, one for each level of blue.
fn look_up(encoded: vec3f) -> vec3f {
    let side = file_size().y;
    let point = encoded * (side - 1.0);
    let blue = min(floor(point.b), side - 2.0);
    let uv = (point.rg + 0.5 + vec2f(blue * side, 0.0)) / file_size();
    return mix(file_uv(uv, 0.0).rgb, file_uv(uv + vec2f(1.0 / side, 0.0), 0.0).rgb, point.b - blue);
}

fn color(light: vec4f, at: vec2f) -> vec4f {
    // Additive light may exceed its alpha.
    let alpha = saturate(max(light.a, brightest(light.rgb)));
    let graded = from_srgb(saturate(look_up(to_screen(light.rgb / max(alpha, 1e-4)))));
    return select(vec4f(graded * alpha, light.a), light, file_size().y < 2.0);
}
