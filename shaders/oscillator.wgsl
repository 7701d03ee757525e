/*
version: 1
description: >
  A video synth's oscillator: fills the picture with stripes, checks, rings, rays or a gradient. A second wave or an
  image can bend the pattern. Lines that get finer than a pixel blend into their mean colour.
group: Sources
chain: source
params:
  pattern:
    choices: [stripes, grid, checks, rings, rays, spiral, dartboard, gradient, contours]
    help: "The pattern to draw. `gradient` crosses the palette once. `contours` has no lines but those that `map` and `bend` give it."
  frequency: { default: 6, range: [0.1, 200], curve: log, unit: per height, help: How many cycles fit in the picture's height. }
  wave: { choices: [sine, triangle, saw, square], help: "The waveform. `square` is any of the others at full `hardness`." }
  hardness: { default: 0, range: [0, 1], help: Steepens the wave until it is square. }
  width: { default: 0.5, range: [0, 1], help: "The pulse width: the share of each cycle that is bright." }
  speed: { default: 0.2, range: [-8, 8], unit: per second, help: Cycles that pass each second. }
  beats: { default: 0, range: [0, 64], unit: beats, smooth: false, help: "The beats that one cycle takes to pass. Above 0, only the direction of `speed` counts." }
  snap: { default: 0, range: [0, 1], help: "With `beats`, makes the pattern lurch on each beat and rest before the next." }
  phase: { default: 0, range: [-2, 2], unit: cycles, help: Slides the pattern along. }
  angle: { default: 0, range: [-360, 360], unit: degrees, help: "Rotates the pattern. At 0, stripes are upright and travel to the right." }
  spin: { default: 0, range: [-720, 720], unit: degrees per second, help: Rotates the pattern continuously. }
  x: { default: 0, range: [-2, 2], unit: heights, help: Horizontal position of the pattern's centre. }
  y: { default: 0, range: [-2, 2], unit: heights, help: Vertical position of the pattern's centre. }
  arms: { type: whole, default: 8, range: [-128, 128], knob_from_zero: true, help: "The number of rays, or of a spiral's arms. Negative winds the other way." }
  sides: { type: whole, default: 0, range: [0, 12], help: "From 3 up, makes rings and spirals into polygons." }
  depth: { default: 0, range: [0, 1], help: "Crowds rings toward the centre. At 0.5 each is the same share larger than the last, and at 1 they line a tunnel." }
  bend: { default: 0, range: [-8, 8], unit: cycles, help: How far a second wave pushes the pattern (phase modulation). }
  bend_frequency: { default: 1.5, range: [0.1, 40], curve: log, unit: per height, help: The frequency of the second wave. }
  bend_angle: { default: 90, range: [-360, 360], unit: degrees, help: "The direction of the second wave. At 90, it runs along the stripes." }
  bend_speed: { default: 0.1, range: [-8, 8], unit: per second, help: The speed of the second wave. }
  map: { type: image, help: "An image whose brightness pushes the pattern, such as `picture`." }
  map_amount: { default: 2, range: [-64, 64], unit: cycles, help: How far white in `map` pushes the pattern. }
  map_width: { default: 0, range: [-2, 2], help: "How much white in `map` adds to `width`, so that lines swell as in an engraving." }
  split: { default: 0, range: [-0.5, 0.5], unit: cycles, help: Moves red ahead and blue behind. A third of a cycle makes a rainbow. }
  palette: { type: palette, default: mono, help: "Two or more colours, from the wave's trough to its crest. They may be transparent." }
phases:
  travelled: { speed: speed }
  bent: { speed: bend_speed }
  spun: { speed: spin, wrap: 360 }
values:
  counted: floor(beat) + 1 - (1 - mod(beat, 1)) ^ (1 + 7 * snap)
  slid: phase + (beats == 0) * travelled + (beats > 0) * mod(sign(speed) * counted / max(beats, 0.001), 1)
  # The length of the wave's flanks, as a share of their length in a triangle wave.
  flank: max((1 - hardness) * (wave != 3), 0.0001)
  # Rings are evenly spaced in this power of the radius. It avoids 0, where the power becomes a logarithm.
  power: 1 - 2 * depth + 0.002 * (abs(1 - 2 * depth) < 0.001)
  cosine: cos((angle + spun) * pi() / 180)
  sine: sin((angle + spun) * pi() / 180)
  bend_x: bend_frequency * cos(bend_angle * pi() / 180)
  bend_y: bend_frequency * sin(bend_angle * pi() / 180)
*/

// The pulse width at this pixel.
var<private> width: f32;

// The integral of a pulse wave whose pulses are centred on whole numbers.
fn pulse_integral(phase: f32) -> f32 {
    let cycle = floor(phase + 0.5);
    return cycle * width + clamp(phase - cycle, -0.5 * width, 0.5 * width);
}

// For a pixel that spans `footprint` cycles: the wave's level (x), the mean level of its square form (y), and the
// share of the pixel that lies before a saw's jump (z).
fn oscillate(phase: f32, footprint: f32) -> vec3f {
    let offset = phase - floor(phase + 0.5);
    let pulse = (pulse_integral(offset + 0.5 * footprint) - pulse_integral(offset - 0.5 * footprint)) / footprint;
    let ramp = fract(offset + 0.5 * width + 0.5 * footprint);
    let slope = select(1.0 - 2.0 * abs(offset), 1.0 - ramp, params.wave == WAVE_SAW);
    let level = saturate((slope - 1.0 + width) / params.flank + 0.5);
    let eased = select(level, 0.5 - 0.5 * cos(PI * level), params.wave == WAVE_SINE);
    // A box filter still beats with lines of under two pixels, so those fade to the mean.
    return vec3f(eased, mix(pulse, width, smoothstep(0.3, 0.6, footprint)),
        saturate(1.0 - ramp / footprint) * f32(params.wave == WAVE_SAW));
}

// The colour at two phases, of which only grids, checks and the dartboard use the second.
fn shade(phases: vec2f, footprints: vec2f) -> vec4f {
    if params.pattern == PATTERN_GRADIENT {
        return palette(0.5 + phases.x / params.flank);
    }
    var levels = oscillate(phases.x, footprints.x);
    var footprint = footprints.x;
    if params.pattern == PATTERN_GRID || params.pattern == PATTERN_CHECKS || params.pattern == PATTERN_DARTBOARD {
        let crossing = oscillate(phases.y, footprints.y);
        levels += crossing - levels * crossing * select(2.0, 1.0, params.pattern == PATTERN_GRID);
        footprint = max(footprint, footprints.y);
    }
    // A flank within one pixel is mixed as light, since a trip through the palette would sparkle.
    let square = mix(mix(palette(0.0), palette(1.0), levels.y), palette(0.5), 0.5 * params.flank);
    return mix(mix(palette(levels.x), palette(0.0), levels.z), square, smoothstep(0.1, 0.5, footprint / params.flank));
}

fn draw(at: vec2f) -> vec4f {
    let local = turn(at - vec2f(params.x, params.y), vec2f(params.cosine, -params.sine));
    var phases = local * params.frequency;
    var turns = 0.0;
    var arms = vec2f();
    if params.pattern >= PATTERN_RINGS && params.pattern <= PATTERN_DARTBOARD {
        turns = angle_of(vec2f(-local.y, local.x)) / TAU;
        var radius = max(length(local), 1e-4);
        if params.sides >= 3.0 {
            radius *= cos(TAU * (turns - round(turns * params.sides) / params.sides));
        }
        // The spacing at a quarter of a height from the centre is the same at any depth.
        let rings = 0.25 * params.frequency * ((pow(4.0 * radius, params.power) - 1.0) / params.power + 1.0);
        phases = vec2f(select(rings, 0.0, params.pattern == PATTERN_RAYS), 0.0);
        arms = params.arms * vec2f(f32(params.pattern == PATTERN_RAYS || params.pattern == PATTERN_SPIRAL), 1.0);
    }
    phases *= f32(params.pattern != PATTERN_CONTOURS);
    let mapped = brightness(map(at));
    phases += params.map_amount * mapped;
    width = saturate(params.width + params.map_width * mapped);
    if params.bend != 0.0 {
        let second = vec2f(params.bend_x, params.bend_y);
        phases += params.bend * sin(TAU * (vec2f(dot(local, second), dot(local.yx, second)) - params.bent));
    }
    // The angle jumps by a whole turn on one ray, which must not count as detail.
    let turning = vec2f(dpdx(turns), dpdy(turns));
    let across = dpdx(phases) + arms * (turning.x - round(turning.x));
    let down = dpdy(phases) + arms * (turning.y - round(turning.y));
    let footprints = clamp(sqrt(across * across + down * down), vec2f(1e-4), vec2f(1.0));
    phases += arms * turns - vec2f(select(params.slid, params.phase, params.pattern == PATTERN_GRADIENT), 0.0);

    let light = shade(phases, footprints);
    if params.split == 0.0 {
        return light;
    }
    let red = shade(phases - params.split, footprints);
    let blue = shade(phases + params.split, footprints);
    return vec4f(red.r, light.g, blue.b, max(light.a, max(red.a, blue.a)));
}
