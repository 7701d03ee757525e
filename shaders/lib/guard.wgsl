
// The flash guard's judge. In each tick it looks at a grid of samples of the canvas and of each window's region, and sets
// the level at which the limiter works.

// A tally packs eight numbers of 16 bits: for each of the last seven changes the ticks for which it still counts,
// and then the furthest value since, with a bit that says whether that change was upward.
struct Sample {
    // Of luminance and of red, in the picture as it comes and as it is shown.
    coming: array<vec4u, 2>,
    shown: array<vec4u, 2>,
}

@group(0) @binding(8) var<storage, read_write> verdict: Verdict;
// The regions' grids, one under the other.
@group(0) @binding(11) var probe: texture_2d<f32>;
@group(0) @binding(12) var<storage, read_write> samples: array<Sample>;

const THREADS = 256u;
// The rule's own figures are 0.1, 0.0625 and 0.25. These leave room for dither, and for what the grid misses.
const STEPS = vec2f(0.09, 0.055);
const AREA = 0.21;
// The most that a moving shape covers or uncovers in one tick. A wider change is the strobe's own.
const WIDEST_SHAPE = 0.08;
const LEVELS = 32767.0;

// The samples of each region that are counted. Of the picture as it comes:
const STIRRING = 0u;
const STROBING = 1u;
const RISING = 2u;
const STROBE_RISING = 3u;
const COVERED = 4u;
var<workgroup> coming_counts: array<array<atomic<u32>, 5>, MOST_REGIONS>;
// And of what would be shown at each level but the last, before this tick and after it:
const AT_RISK = 0u;
const EXCEEDING = 2u;
var<workgroup> shown_counts: array<array<array<atomic<u32>, 4>, MOST_REGIONS>, HOLD_ALL>;
var<workgroup> changed: atomic<u32>;

fn encoded_at(index: u32) -> vec3f {
    let width = textureDimensions(probe).x;
    return textureLoad(probe, vec2u(index % width, index / width), 0).rgb;
}

// The middle of the picture's pixel that a sample stands for.
fn place_of(index: u32) -> vec2f {
    let grid = textureDimensions(probe) / vec2u(1u, tick.regions);
    let region = tick.places[index / (grid.x * grid.y)];
    let within_region = (vec2f(vec2u(index % grid.x, index / grid.x % grid.y)) + 0.5) / vec2f(grid);
    let size = vec2f(textureDimensions(picture));
    return min(floor((region.xy + region.zw * within_region) * size), size - 1.0) + 0.5;
}

fn aged_one(tally: vec4u) -> vec4u {
    let elapsed = vec4u(tick.elapsed);
    let odd = max(tally >> vec4u(16u), vec4u(elapsed.xyz, 0u)) - vec4u(elapsed.xyz, 0u);
    return (max(tally & vec4u(0xffffu), elapsed) - elapsed) | (odd << vec4u(16u));
}

fn aged(tallies: array<vec4u, 2>) -> array<vec4u, 2> {
    return array(aged_one(tallies[0]), aged_one(tallies[1]));
}

// `darkest` is the value under which the darker side of a change must lie.
fn followed_one(tally: vec4u, value: f32, step: f32, darkest: f32) -> vec4u {
    let rose = tally.w >> 31u == 1u;
    let furthest = f32((tally.w >> 16u) & 0x7fffu) / LEVELS;
    let turns = select(value - furthest, furthest - value, rose) >= step && min(value, furthest) < darkest;
    let goes_on = select(min(value, furthest), max(value, furthest), rose);
    let later = (tally << vec4u(16u)) | vec4u(tick.second + 1u, tally.xyz >> vec3u(16u));
    let counted = select(tally, later, turns);
    let top = (u32(rose != turns) << 15u) | u32(saturate(select(goes_on, value, turns)) * LEVELS + 0.5);
    return vec4u(counted.xyz, (counted.w & 0xffffu) | (top << 16u));
}

// The measures with the rule's own sharp limit on saturation, which is what counts in the picture that is shown.
fn by_the_rule(encoded: vec3f) -> vec2f {
    let light = decoded(encoded);
    return measures(light) * vec2f(1.0, f32(light.r >= 0.8 * (light.r + light.g + light.b)));
}

fn followed(tallies: array<vec4u, 2>, values: vec2f) -> array<vec4u, 2> {
    return array(followed_one(tallies[0], values.x, STEPS.x, 0.82), followed_one(tallies[1], values.y, STEPS.y, 2.0));
}

// For luminance and for red: whether there have been `count` changes within so many seconds.
fn has_changed(tallies: array<vec4u, 2>, count: u32, seconds: f32) -> vec2<bool> {
    let word = (count - 1u) / 2u;
    let left = (vec2u(tallies[0][word], tallies[1][word]) >> vec2u(16u * ((count - 1u) % 2u))) & vec2u(0xffffu);
    return vec2f(left) > vec2f((1.0 - seconds) * f32(tick.second) + 0.01);
}

fn has_risen(tallies: array<vec4u, 2>) -> vec2<bool> {
    return vec2u(tallies[0].w, tallies[1].w) >= vec2u(0x80000000u);
}

// The pace of more than three flashes a second, or those flashes themselves.
fn is_too_fast(tallies: array<vec4u, 2>) -> vec2<bool> {
    return has_changed(tallies, 5u, 2.0 / 3.0) | has_changed(tallies, 7u, 1.0);
}

// More than three flashes. With `reserve`, and at a fast pace, one change is kept back for the fall that follows a rise.
// It is better to wait in the dark before the rise than in the light after it.
fn exceeds(tallies: array<vec4u, 2>, reserve: bool) -> bool {
    let keeps_back = vec2(reserve) | has_changed(tallies, 5u, 2.0 / 3.0);
    return any(has_changed(tallies, 7u, 1.0) | (keeps_back & has_risen(tallies) & has_changed(tallies, 6u, 1.0)));
}

fn is_at_risk(tallies: array<vec4u, 2>, reserve: bool) -> bool {
    return exceeds(tallies, reserve) || any(has_risen(tallies) & is_too_fast(tallies));
}

fn count_coming(region: u32, what: u32, holds: bool) {
    if holds {
        atomicAdd(&coming_counts[region][what], 1u);
    }
}

fn count_shown(level: u32, region: u32, what: u32, holds: bool) {
    if holds {
        atomicAdd(&shown_counts[level][region][what], 1u);
    }
}

// The count in the region where it is highest.
fn most_coming(what: u32) -> f32 {
    var most = 0u;
    for (var region = 0u; region < tick.regions; region++) {
        most = max(most, atomicLoad(&coming_counts[region][what]));
    }
    return f32(most);
}

// The highest count of any region in which it grows.
fn most_grown(level: u32, what: u32) -> f32 {
    var most = 0u;
    for (var region = 0u; region < tick.regions; region++) {
        let after = atomicLoad(&shown_counts[level][region][what + 1u]);
        most = max(most, select(0u, after, after > atomicLoad(&shown_counts[level][region][what])));
    }
    return f32(most);
}

fn lasting(left: f32, is_renewed: bool, seconds: f32) -> f32 {
    return max(left - tick.dt, select(0.0, seconds, is_renewed));
}

@compute @workgroup_size(THREADS) fn main(@builtin(local_invocation_index) thread: u32) {
    let count = textureDimensions(probe).x * textureDimensions(probe).y;
    let each = count / tick.regions;
    let widest = AREA * f32(each);
    let before = verdict;
    let has_picture = before.follows.x > 0u;
    let goes_on = has_picture && before.limits.x > 0u;

    for (var index = thread; index < count; index += THREADS) {
        let were = samples[index].coming;
        let coming = followed(aged(were), measures(decoded(encoded_at(index))));
        if any((coming[0] != were[0]) | (coming[1] != were[1])) {
            samples[index].coming = coming;
        }
        let rises = has_risen(coming) & has_changed(coming, 1u, 0.0);
        count_coming(index / each, RISING, any(rises));
        // The limiter must start some changes before it is needed.
        if any(has_changed(coming, 3u, 0.36) | has_changed(coming, 5u, 1.0)) {
            let strobes = is_too_fast(coming) & has_changed(coming, 1u, 0.35);
            count_coming(index / each, STIRRING, true);
            count_coming(index / each, STROBING, any(strobes));
            count_coming(index / each, STROBE_RISING, any(strobes & rises));
            if goes_on {
                let pixel = unpacked(pixel_at(place_of(index), vec2f(textureDimensions(picture))));
                count_coming(index / each, COVERED, is_covered(pixel, encoded_at(index)));
            }
        }
    }
    workgroupBarrier();

    // An alarm ends at a smaller area than it begins at, so that a scene on the edge does not go in and out of it.
    let alarm = lasting(before.alarm, most_coming(STROBING) > widest * select(1.0, 0.8, before.alarm > 0.0), 0.35);
    let amount = saturate(alarm / 0.2);
    let rising = most_coming(STROBE_RISING);
    let in_step = max(before.in_step * exp(-tick.dt / 0.3) + select(-2.0, 1.0, rising > widest) * rising / f32(each), -1.0);
    let kind = select(MOTION, select(OFF_BEAT, ON_BEAT, most_coming(RISING) > WIDEST_SHAPE * f32(each)), in_step > 0.05);
    let lets_go = kind != MOTION && most_coming(COVERED) <= WIDEST_SHAPE * f32(each);
    let is_stirred = most_coming(STIRRING) > widest;
    var level = select(OFF, LENIENT, goes_on && alarm > 0.0);
    for (var tried = OFF; tried < HOLD_ALL; tried++) {
        let tries = goes_on && tried == level;
        for (var index = select(count, thread, tries); index < count; index += THREADS) {
            let pixel = next_pixel(place_of(index), Setting(tried, kind, lets_go, amount));
            let were = aged(samples[index].shown);
            let shown = followed(were, by_the_rule(pixel.shown));
            let region = index / each;
            count_shown(tried, region, AT_RISK, is_at_risk(were, alarm > 0.0));
            count_shown(tried, region, AT_RISK + 1u, is_at_risk(shown, alarm > 0.0));
            count_shown(tried, region, EXCEEDING, exceeds(were, tick.blackout > 0u));
            count_shown(tried, region, EXCEEDING + 1u, exceeds(shown, tick.blackout > 0u));
        }
        workgroupBarrier();
        if tries {
            let is_loose = most_grown(tried, AT_RISK) > widest;
            // A blackout is never held up.
            let breaks_rule = most_grown(tried, EXCEEDING) > widest && tick.blackout != 1u;
            level += u32(breaks_rule || is_loose && tried < STRICT);
        }
    }

    // What is shown has a past of its own for a second after the limiter has last worked.
    let following = lasting(lasting(before.following, is_stirred, 0.4) + tick.dt, level > OFF, 1.1);
    for (var index = select(count, thread, has_picture); index < count; index += THREADS) {
        var shown = samples[index].coming;
        if goes_on {
            let pixel = next_pixel(place_of(index), Setting(level, kind, lets_go, amount));
            shown = followed(aged(samples[index].shown), by_the_rule(pixel.shown));
            if any(abs(pixel.shown - textureLoad(picture, vec2i(place_of(index)), 0).rgb) > vec3f(0.5 / 255.0)) {
                atomicStore(&changed, 1u);
            }
        }
        samples[index].shown = shown;
    }
    workgroupBarrier();
    if thread == 0u {
        let has_acted = atomicLoad(&changed) == 1u;
        let stretch = lasting(before.stretch, has_acted, 0.5);
        verdict = Verdict(
            vec4u(3u * u32(following > 0.0), 1u, 0u, 0u),
            vec4u(3u * u32(has_picture), 1u, 0u, 0u),
            vec4u(3u * u32(level > OFF), 1u, 0u, 0u),
            select(before.first, tick.number, has_acted && before.acts == 0u),
            select(before.end, tick.number + 1u, has_acted),
            u32(stretch > 0.0),
            level,
            kind,
            u32(lets_go),
            amount,
            u32(!goes_on),
            following,
            alarm,
            stretch,
            in_step,
        );
    }
}
