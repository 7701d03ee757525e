/*
version: 1
description: "Tone mapping: smoothly compresses brightness above 1 into the range that a screen can show. It applies in full on every tick. Put it last in `post`."
group: Colour and focus
params:
  curve: { choices: [filmic, reinhard], help: "`filmic` keeps hues and burns highlights to white. `reinhard` is x / (1 + x) for each channel." }
  exposure: { default: 0, range: [-6, 6], unit: stops, help: The exposure before tone mapping. Each stop doubles the light. }
values:
  gain: 2 ^ exposure
*/

fn color(light: vec4f, at: vec2f) -> vec4f {
    let exposed = max(light.rgb * params.gain, vec3f());
    let peak = max(brightest(exposed), 1e-6);
    // The curve has a toe that deepens the blacks, a straight middle, and a shoulder that approaches 1.
    let toe = peak * peak / (peak + 0.02);
    let mapped_peak = toe * inverseSqrt(0.6 + toe * toe);
    // Mixes the hue, `exposed / peak`, toward white by peak² / (peak² + 16).
    let filmic = (16.0 * exposed + peak * peak * peak) * (mapped_peak / (peak * (peak * peak + 16.0)));
    return vec4f(select(filmic, exposed / (1.0 + exposed), params.curve == CURVE_REINHARD), light.a);
}
