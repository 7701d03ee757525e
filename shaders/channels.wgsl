/*
version: 1
description: A channel mixer, which makes each of red, green and blue from all three. In the loop, colours seep into each other as they age.
group: Colour and focus
chain: post
per_second: true
params:
  preset:
    help: Sets all nine amounts.
    sets:
      two_strip: { red: 1, green_to_red: 0, blue_to_red: 0, red_to_green: 0.15, green: 0.5, blue_to_green: 0.35, red_to_blue: 0, green_to_blue: 0.5, blue: 0.5 }
      neutral: { red: 1, green_to_red: 0, blue_to_red: 0, red_to_green: 0, green: 1, blue_to_green: 0, red_to_blue: 0, green_to_blue: 0, blue: 1 }
      swap: { red: 0, green_to_red: 0, blue_to_red: 1, red_to_green: 0, green: 1, blue_to_green: 0, red_to_blue: 1, green_to_blue: 0, blue: 0 }
      cycle: { red: 0, green_to_red: 0, blue_to_red: 1, red_to_green: 1, green: 0, blue_to_green: 0, red_to_blue: 0, green_to_blue: 1, blue: 0 }
      infrared: { red: 0, green_to_red: 1.4, blue_to_red: -0.4, red_to_green: 0.8, green: -0.1, blue_to_green: 0.3, red_to_blue: 0, green_to_blue: 0.2, blue: 0.8 }
      vivid: { red: 1.5, green_to_red: -0.25, blue_to_red: -0.25, red_to_green: -0.25, green: 1.5, blue_to_green: -0.25, red_to_blue: -0.25, green_to_blue: -0.25, blue: 1.5 }
      sepia: { red: 0.26, green_to_red: 0.86, blue_to_red: 0.09, red_to_green: 0.19, green: 0.62, blue_to_green: 0.06, red_to_blue: 0.1, green_to_blue: 0.34, blue: 0.03 }
      red_filter: { red: 1, green_to_red: 0, blue_to_red: 0, red_to_green: 1, green: 0, blue_to_green: 0, red_to_blue: 1, green_to_blue: 0, blue: 0 }
  red: { default: 1, range: [-2, 2], help: How much red stays red. }
  green_to_red: { default: 0, range: [-2, 2], help: How much green is added to red. }
  blue_to_red: { default: 0, range: [-2, 2], help: How much blue is added to red. }
  red_to_green: { default: 0.15, range: [-2, 2], help: How much red is added to green. }
  green: { default: 0.5, range: [-2, 2], help: How much green stays green. }
  blue_to_green: { default: 0.35, range: [-2, 2], help: How much blue is added to green. }
  red_to_blue: { default: 0, range: [-2, 2], help: How much red is added to blue. }
  green_to_blue: { default: 0.5, range: [-2, 2], help: How much green is added to blue. }
  blue: { default: 0.5, range: [-2, 2], help: How much blue stays blue. }
*/

fn change(light: vec3f) -> vec3f {
    let mixer = mat3x3f(params.red, params.red_to_green, params.red_to_blue,
        params.green_to_red, params.green, params.green_to_blue,
        params.blue_to_red, params.blue_to_green, params.blue);
    return (mixer * light - light) * params.step;
}

fn color(light: vec4f, at: vec2f) -> vec4f {
    // In the loop, the midpoint method keeps the result the same at any tick rate, and the ceiling stops a runaway.
    let mixed = light.rgb + change(light.rgb + 0.5 * params.looped * change(light.rgb));
    let limited = clamp(mixed, vec3f(), vec3f(select(512.0, max(brightest(light.rgb), 1.0), params.looped > 0.0)));
    return vec4f(limited, max(light.a, saturate(brightest(limited))));
}
