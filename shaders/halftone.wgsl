/*
version: 1
description: Prints the picture as a halftone of dots or lines in one ink, or as the rosettes of four. It applies in full on every tick.
group: Colour and focus
chain: post
params:
  screen: { choices: [dots, lines, cmyk], help: "`dots` and `lines` print in `ink` alone. `cmyk` overprints four screens of dots at the printer's angles." }
  size: { default: 0.02, range: [0.002, 0.25], curve: log, unit: heights, help: The distance between dots or lines. A screen too fine for the canvas prints as flat tone. }
  angle: { default: 45, range: [-360, 360], unit: degrees, help: "Rotates the screen. At 0, lines are level." }
  gain: { default: 1, range: [0, 3], help: Multiplies the area that the ink covers. }
  detail: { default: 0.5, range: [0, 1], help: "At 0 each dot is perfectly round. At 1 the picture's edges cut through the dots." }
  ink: { type: color, default: "#16141a", help: "The colour of the ink, or of black in `cmyk`. A single ink that is lighter than the paper prints the bright areas." }
  paper: { type: color, default: "#ecebe6", help: The colour of the paper. It may be transparent. }
  cyan: { type: color, default: "#00a8ec", help: "The ink that `cmyk` prints where red is missing." }
  magenta: { type: color, default: "#f0288c", help: "The ink that `cmyk` prints where green is missing." }
  yellow: { type: color, default: "#ffe81e", help: "The ink that `cmyk` prints where blue is missing." }
  black: { default: 1, range: [0, 1], help: "How much of the grey `cmyk` prints in `ink`, in place of the three colours." }
  misprint: { default: 0, range: [0, 0.1], unit: heights, help: "How far the colours of `cmyk` are out of register." }
values:
  cosine: cos(angle * pi() / 180)
  sine: sin(angle * pi() / 180)
*/

// The size of this pixel in cells. It is measured, so that the dots stay sharp through a warp that follows.
var<private> footprint: f32;

// How much of this pixel one screen covers. `tilt` is its angle from the main screen, as a unit vector, and `plate`
// picks its ink from cyan, magenta, yellow and black.
fn print(at: vec2f, tilt: vec2f, plate: vec4f) -> f32 {
    let axis = turn(vec2f(params.cosine, params.sine), tilt);
    let is_lines = params.screen == SCREEN_LINES;
    let offset = (fract(turn(at, axis * vec2f(1.0, -1.0)) / params.size) - 0.5) * vec2f(f32(!is_lines), 1.0);
    let slipped = at + params.misprint * (1.0 - plate.w) * vec2f(plate.x - plate.y, plate.z - 0.5);
    let tone = to_screen(picture(slipped - turn(offset, axis) * params.size * (1.0 - params.detail)).rgb);

    let grey = params.black * (1.0 - brightest(tone));
    let separated = dot(plate, vec4f((1.0 - tone - grey) / max(1.0 - grey, 0.01), grey));
    let single = select(1.0 - luma(tone), luma(tone), luma(params.ink.rgb) > luma(params.paper.rgb));
    let area = saturate(params.gain * select(single, separated, params.screen == SCREEN_CMYK));

    // Dots touch when they cover π/4 of the paper, and then grow faster to close the gaps.
    let radius = select(sqrt(area / PI) + 0.143 * saturate((area - 0.785) / 0.215), 0.5 * area, is_lines);
    let edge = saturate((radius - length(offset)) / footprint + 0.5);
    // Specks and gaps smaller than a pixel fade out, so that blank paper and solid ink are clean.
    let specks = select(4.0 * radius * radius / footprint, area, is_lines) / footprint;
    let covered = 1.0 - (1.0 - edge * saturate(specks)) * saturate((1.0 - area) / footprint);
    return mix(covered, area, smoothstep(0.3, 0.55, footprint));
}

// Ink is a filter: it multiplies what is under it.
fn overprint(under: vec4f, ink: vec4f, covered: f32) -> vec4f {
    return mix(under, under * (1.0 - ink.a) + ink * (under + 1.0 - under.a), covered);
}

fn color(light: vec4f, at: vec2f) -> vec4f {
    footprint = max(max(length(dpdx(at)), length(dpdy(at))) / params.size, 1e-4);
    var sheet = params.paper;
    if params.screen == SCREEN_CMYK {
        sheet = overprint(sheet, params.cyan, print(at, vec2f(0.866, -0.5), vec4f(1.0, 0.0, 0.0, 0.0)));
        sheet = overprint(sheet, params.magenta, print(at, vec2f(0.866, 0.5), vec4f(0.0, 1.0, 0.0, 0.0)));
        sheet = overprint(sheet, params.yellow, print(at, vec2f(0.7071, -0.7071), vec4f(0.0, 0.0, 1.0, 0.0)));
    }
    let ink = params.ink * print(at, vec2f(1.0, 0.0), vec4f(0.0, 0.0, 0.0, 1.0));
    return sheet * (1.0 - ink.a) + ink;
}
