/*
version: 1
description: >
  Colours the red, green and blue channels as three layers, each with its own palette. It applies in full on every
  tick.
group: Colour and focus
params:
  mode:
    choices: [add, strongest]
    help: >
      `add` sums the layers, each coloured by its channel's brightness. `strongest` shows only the strongest channel,
      and runs through its palette from the border with the channel before to the border with the next.
  red: { type: palette, default: ember, help: The colours of the red channel. }
  green: { type: palette, default: lagoon, help: The colours of the green channel. }
  blue: { type: palette, default: ultraviolet, help: The colours of the blue channel. }
*/

fn color(light: vec4f, at: vec2f) -> vec4f {
    let levels = to_screen(light.rgb);
    if params.mode == MODE_ADD {
        let sum = red(levels.r).rgb + green(levels.g).rgb + blue(levels.b).rgb;
        return vec4f(sum, max(light.a, saturate(brightest(sum))));
    }
    let peak = brightest(levels);
    let places = saturate(0.5 + 0.5 * (levels.gbr - levels.brg) / (peak - min(levels.gbr, levels.brg) + 0.001));
    // Near a tie the layers are mixed, which smooths their borders.
    let shares = saturate(1.0 - (peak - levels) * 25.0);
    let inked = (red(places.r).rgb * shares.r + green(places.g).rgb * shares.g + blue(places.b).rgb * shares.b)
        * (saturate(1.5 * brightest(light.rgb)) / dot(shares, vec3f(1.0)));
    return vec4f(inked, max(light.a, brightest(inked)));
}
