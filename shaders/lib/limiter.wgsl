
// The flash guard's limiter, which follows one pixel and holds its rises down while it flashes. The judge tries it on
// some pixels first, and so knows what will be shown. docs/flash-guard.md explains it.

const MOST_REGIONS = 9u;

struct Tick {
    // In ticks: since the last, and in one second.
    elapsed: u32,
    second: u32,
    dt: f32,
    // 1 during a blackout, and 2 soon after one.
    blackout: u32,
    number: u32,
    // The canvas, and each window's region: how many, and each one's left, top, width and height.
    regions: u32,
    places: array<vec4f, MOST_REGIONS>,
}

// The first three members are the arguments of draws.
struct Verdict {
    // Flashing may be on its way, so the next tick draws its picture for the limiter.
    follows: vec4u,
    // This tick has, and every pixel goes through the limiter.
    limits: vec4u,
    // The limiter's picture shows in place of the one that came.
    shows: vec4u,
    // The latest stretch in which the picture was changed: its first tick, the one after its last, and whether it goes on.
    first: u32,
    end: u32,
    acts: u32,
    level: u32,
    kind: u32,
    // A shape that moves in front of a strobe is let go at once.
    lets_go: u32,
    // How much of the lenient limit on motion is left while the alarm ends.
    amount: f32,
    // The pixels did not in the tick before.
    starts: u32,
    // The seconds for which each of these lasts: the following, the limiting and the stretch.
    following: f32,
    alarm: f32,
    stretch: f32,
    // How much more has lately risen in step than out of step.
    in_step: f32,
}

// The kinds of flashing. Motion passes each place at its own time. A strobe rises all at once, on its beat, and whatever
// rises off that beat is no part of it.
const MOTION = 0u;
const ON_BEAT = 1u;
const OFF_BEAT = 2u;

// The levels of a verdict. The judge takes the lowest that keeps the rule.
const OFF = 0u;
// A pixel is limited from its third quick rise on, until the next is overdue.
const LENIENT = 1u;
// From its second, on a strobe's beat or off it.
const STRICT = 2u;
// Pixels that have risen within a second stay as they were shown: where they would get brighter, and then in any case.
const HOLD_RISES = 3u;
const HOLD_RESTLESS = 4u;
const HOLD_ALL = 5u;

// For luminance and for red: the change that counts as a rise or a fall, a little under the judge's, and how far a
// limited pixel may rise.
const TURNS = vec2f(0.08, 0.05);
const ROOM = vec2f(0.066, 0.042);
// Greys that differ by no more than this many 8-bit levels are the same.
const ALIKE = 4.0;

// Under motion, a base follows the light upward by this much a second: in a pixel that is free, and in one that is wholly limited.
const CREEP = vec2f(2.0, 0.06);

@group(0) @binding(7) var<uniform> tick: Tick;

// The verdict's members of these names.
struct Setting {
    level: u32,
    kind: u32,
    lets_go: bool,
    amount: f32,
}

// The last change of luminance or of red, and the furthest value since.
struct Swing {
    rose: bool,
    furthest: f32,
    // What a limited rise is measured from.
    base: f32,
}

struct Pixel {
    luminance: Swing,
    red: Swing,
    // In ticks: what is left of the second after each of the last two rises, and until the next is overdue.
    rises: vec2u,
    patience: u32,
    has_fallen: bool,
    // How much it is limited, from 0 to 1.
    strength: f32,
    // It has been wholly limited for two rises running.
    is_steady: bool,
    // The grey that came last, the one before that, and how many times running, up to 3, it has gone back and forth.
    greys: vec2f,
    alternations: u32,
    // In sRGB.
    shown: vec3f,
}

fn field(bits: u32, at: u32, count: u32) -> u32 {
    return (bits >> at) & ((1u << count) - 1u);
}

fn unpacked_swing(bits: u32, base: u32) -> Swing {
    return Swing(field(bits, 11u, 1u) == 1u, f32(field(bits, 0u, 11u)) / 2047.0, f32(field(base, 0u, 11u)) / 2047.0);
}

fn packed_swing(swing: Swing) -> vec2u {
    let values = vec2u(saturate(vec2f(swing.furthest, swing.base)) * 2047.0 + 0.5);
    return vec2u(values.x | (u32(swing.rose) << 11u), values.y);
}

fn unpacked(bits: vec4u) -> Pixel {
    return Pixel(
        unpacked_swing(bits.x, bits.y),
        unpacked_swing(bits.x >> 12u, bits.y >> 11u),
        vec2u(field(bits.z, 0u, 10u), field(bits.z, 10u, 10u)),
        field(bits.z, 20u, 10u),
        field(bits.z, 30u, 1u) == 1u,
        f32(bits.x >> 24u) / 255.0,
        bits.z >> 31u == 1u,
        vec2f(f32(bits.w >> 24u), f32(field(bits.y, 22u, 8u))),
        bits.y >> 30u,
        unpack4x8unorm(bits.w).rgb,
    );
}

fn packed(pixel: Pixel) -> vec4u {
    let swings = packed_swing(pixel.luminance) | (packed_swing(pixel.red) << vec2u(12u, 11u));
    return vec4u(
        swings.x | (u32(pixel.strength * 255.0 + 0.5) << 24u),
        swings.y | (u32(pixel.greys.y) << 22u) | (pixel.alternations << 30u),
        pixel.rises.x | (pixel.rises.y << 10u) | (pixel.patience << 20u) | (u32(pixel.has_fallen) << 30u) | (u32(pixel.is_steady) << 31u),
        pack4x8unorm(vec4f(pixel.shown, 0.0)) | (u32(pixel.greys.x) << 24u),
    );
}

// Luminance, and how much saturated red there is. Both scale with the light.
fn measures(light: vec3f) -> vec2f {
    let redness = saturate((light.r / max(light.r + light.g + light.b, 1e-4) - 0.7) * 10.0);
    return vec2f(luma(light), redness * max(light.r - light.g - light.b, 0.0));
}

fn grey_of(encoded: vec3f) -> f32 {
    return floor(luma(encoded) * 255.0 + 0.5);
}

// A pixel of which nothing is known but its colour.
fn at_rest(encoded: vec3f) -> Pixel {
    let values = measures(decoded(encoded));
    let swings = array(Swing(false, values.x, values.x), Swing(false, values.y, values.y));
    return Pixel(swings[0], swings[1], vec2u(), 0u, true, 0.0, false, vec2f(grey_of(encoded)), 0u, encoded);
}

// A third grey, in a pixel that has gone between two, is something that has moved in front of the strobe.
fn is_covered(pixel: Pixel, encoded: vec3f) -> bool {
    return pixel.alternations == 3u && all(abs(pixel.greys - grey_of(encoded)) > vec2f(ALIKE));
}

// Counts a rise, and decides by the two before it how much the pixel is limited.
fn count_rise(pixel: ptr<function, Pixel>, setting: Setting) {
    let ago = 1.0 - vec2f((*pixel).rises) / f32(tick.second);
    // Under motion the limit comes in gradually from 2.2 to 2.9 flashes a second, so that it has no edge in the picture.
    let by_rate = select(f32(ago.y <= 0.7), 1.0 - smoothstep(0.7, 0.9, ago.y), setting.kind == MOTION);
    let strength = max(by_rate, f32(setting.level >= STRICT && ago.x < 0.45));
    (*pixel).is_steady = min(strength, (*pixel).strength) == 1.0;
    (*pixel).strength = strength;
    (*pixel).patience = u32(min(max(1.5 * ago.x, 0.75 * ago.y), 0.4) * f32(tick.second)) + 1u;
    (*pixel).rises = vec2u(tick.second, (*pixel).rises.x);
    (*pixel).has_fallen = false;
}

// Follows one of the two measures to its next `value`.
fn swung(pixel: ptr<function, Pixel>, before: Swing, value: f32, step: f32, setting: Setting) -> Swing {
    let level = setting.level;
    let turns = select(value - before.furthest, before.furthest - value, before.rose) >= step;
    let rises = turns && !before.rose;
    // A strobe over a moving picture is measured from that picture's latest light. The strict level takes the darkest.
    let valley = select(before.furthest, min(before.furthest, before.base), level >= STRICT && (*pixel).strength > 0.0);
    (*pixel).has_fallen |= turns && before.rose;
    if rises && setting.kind == OFF_BEAT && level < STRICT {
        // Something else has come. That may lie under the strobe, so a steady pixel is limited again at the next beat.
        (*pixel).rises *= u32((*pixel).is_steady);
        (*pixel).strength = 0.0;
    } else if rises && (*pixel).has_fallen {
        count_rise(pixel, setting);
    }
    let goes_on = select(min(value, before.furthest), max(value, before.furthest), before.rose);
    return Swing(before.rose != turns, select(goes_on, value, turns), select(before.base, valley, rises && setting.kind != MOTION));
}

// What keeps a value within `room` of its base. The knee is soft, so that a limited picture keeps some of its shading.
fn gain(value: f32, base: f32, room: f32, strength: f32) -> f32 {
    let over = max(value - base - 0.5 * room, 0.0);
    return 1.0 - strength * over * over / ((over + 0.5 * room) * max(value, 1e-4));
}

// Takes red toward the grey of its own luminance until no more than `most` is left. Dimming it would draw dark rims
// wherever red meets pink.
fn desaturated(light: vec3f, most: f32) -> vec3f {
    var kept = 0.0;
    for (var step = 0.5; step > 0.003; step *= 0.5) {
        kept += select(0.0, step, measures(mix(vec3f(luma(light)), light, kept + step)).y <= most);
    }
    return mix(vec3f(luma(light)), light, kept);
}

// Takes a pixel to the colour that comes in this tick. It is limited at least as much as `around` says, and `place` is
// for the dither.
fn limited(before: Pixel, encoded: vec3f, setting: Setting, around: f32, place: vec2f) -> Pixel {
    var pixel = before;
    pixel.rises = max(pixel.rises, vec2u(tick.elapsed)) - tick.elapsed;
    pixel.patience = max(pixel.patience, tick.elapsed) - tick.elapsed;
    let is_restless = pixel.rises.x > 0u;
    let is_lenient = setting.level < STRICT;
    let is_motion = setting.kind == MOTION;

    let grey = grey_of(encoded);
    let differs = abs(pixel.greys - grey) > vec2f(ALIKE);
    if setting.lets_go && setting.level <= STRICT && is_covered(pixel, encoded) {
        return at_rest(encoded);
    } else if differs.x {
        pixel.alternations = select(min(pixel.alternations + 1u, 3u), 0u, differs.y);
        pixel.greys = vec2f(grey, pixel.greys.x);
    }
    if pixel.patience == 0u && is_lenient {
        pixel.strength = 0.0;
    }
    if pixel.strength == 0.0 && !is_motion {
        pixel.luminance.base = pixel.luminance.furthest;
        pixel.red.base = pixel.red.furthest;
    }

    var light = decoded(encoded);
    let values = measures(light);
    let luminance = swung(&pixel, pixel.luminance, values.x, TURNS.x, setting);
    let red = swung(&pixel, pixel.red, values.y, TURNS.y, setting);
    pixel.is_steady &= pixel.strength > 0.0;
    let strength = max(pixel.strength, around);
    let applied = strength * select(f32(setting.level > OFF), setting.amount, is_motion && setting.level == LENIENT);
    let kept = gain(values.x, luminance.base, ROOM.x, applied);
    let red_kept = gain(values.y * kept, red.base, ROOM.y, applied);
    light *= kept;
    if red_kept < 1.0 {
        // Between two saturated reds, paling the brighter would itself be a red flash, so that one is dimmed.
        light *= mix(1.0, red_kept, saturate(red.base / 0.015) * f32(!is_motion || !is_lenient));
        light = desaturated(light, values.y * kept * red_kept);
    }
    // Under motion a base does not jump to each valley, since neighbours would jump at different times and tear the picture.
    let creep = mix(CREEP.y, CREEP.x, (1.0 - strength) * (1.0 - strength)) * tick.dt * f32(is_motion);
    let bases = min(vec2f(luminance.base, red.base) + creep, measures(light));
    pixel.luminance = Swing(luminance.rose, luminance.furthest, bases.x);
    pixel.red = Swing(red.rose, red.furthest, bases.y);

    let dimmed = select(encoded, for_screen(light, place, 1.0).rgb, min(kept, red_kept) < 0.999);
    let is_brighter = luma(light) > luma(decoded(before.shown));
    let is_held = setting.level >= select(HOLD_ALL, select(HOLD_RESTLESS, HOLD_RISES, is_brighter), is_restless);
    pixel.shown = select(select(dimmed, min(dimmed, encoded), red_kept >= 0.999), before.shown, is_held);
    return pixel;
}
