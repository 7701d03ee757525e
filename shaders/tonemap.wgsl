/*
version: 1
description: Brings light above 1 smoothly into what a screen can show. It has no rate, and belongs last in `post`.
group: Colour and focus
params:
  curve: { choices: [filmic, reinhard], help: "`filmic` keeps hue and burns to white; `reinhard` is x / (1 + x) for each channel." }
  exposure: { default: 0, range: [-6, 6], unit: stops, help: Doubles the light this many times first. }
values:
  gain: 2 ^ exposure
*/

fn color(light: vec4f, at: vec2f) -> vec4f {
    let lit = max(light.rgb * params.gain, vec3f());
    let peak = max(brightest(lit), 1e-6);
    // A toe that deepens the blacks, a straight middle, and a shoulder that nears 1.
    let toe = peak * peak / (peak + 0.02);
    let shown = toe * inverseSqrt(0.6 + toe * toe);
    let burn = peak * peak / (peak * peak + 16.0);
    let filmic = mix(lit / peak, vec3f(1.0), burn) * shown;
    return vec4f(select(filmic, lit / (1.0 + lit), params.curve == CURVE_REINHARD), light.a);
}
