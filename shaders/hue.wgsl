/*
version: 1
description: Rotates hues, from red toward green. In the loop, trails change colour as they age.
group: Colour and focus
chain: loop
per_second: true
linear: true
params:
  amount: { default: 30, range: [-720, 720], unit: degrees, help: The hue shift. 120 turns red into green. }
  spin: { default: 0, range: [-720, 720], unit: degrees per second, help: "Cycles the hue continuously, in any chain." }
hue: amount
phases:
  spun: { speed: spin, wrap: 360 }
values:
  turned: (amount * step + looped * spin * step + (1 - looped) * spun) * pi() / 180
  cosine: cos(turned)
  sine: sin(turned) / 3 ^ 0.5
*/

fn color(light: vec4f, at: vec2f) -> vec4f {
    let grey = (light.r + light.g + light.b) / 3.0;
    return vec4f(grey + (light.rgb - grey) * params.cosine + (light.brg - light.gbr) * params.sine, light.a);
}
