
// The flash guard's analysis pass. Each tick, one workgroup examines a grid of samples from the canvas and from each
// window's region, and chooses the limiter's level.

// A history (vec4u) packs eight 16-bit fields. The first seven are countdowns, newest first: the ticks for which each
// of the last seven transitions still counts. The eighth holds the extreme value since the last transition in 15 bits,
// and a top bit that is set if that transition was a rise.
struct Sample {
    // The histories of luminance and of red, in the guard's input and in the output that is shown.
    input: array<vec4u, 2>,
    shown: array<vec4u, 2>,
}

@group(0) @binding(8) var<storage, read_write> verdict: Verdict;
// The sample grids of all regions, stacked vertically.
@group(0) @binding(11) var probe: texture_2d<f32>;
@group(0) @binding(12) var<storage, read_write> samples: array<Sample>;

const THREADS = 256u;
// The transition thresholds for (luminance, red), and the fraction of a region that may flash. The flash rule itself
// has 0.1, 0.0625 and 0.25. The margin allows for dither and for detail that the grid misses.
const THRESHOLDS = vec2f(0.09, 0.055);
const MAX_AREA = 0.21;
// The largest fraction of a region that a moving shape covers or uncovers in one tick. A larger change is the strobe.
const MAX_SHAPE_AREA = 0.08;
// Converts a value from 0 to 1 to a history's 15 bits.
const VALUE_SCALE = 32767.0;

// Per-region counters of input samples that are: close to flashing too fast, flashing too fast, rising in this tick,
// both flashing too fast and rising, and hidden by a shape in front of a strobe.
const FLICKERING = 0u;
const STROBING = 1u;
const RISING = 2u;
const STROBE_RISING = 3u;
const OCCLUDED = 4u;
var<workgroup> input_counts: array<array<atomic<u32>, 5>, MAX_REGIONS>;
// Per-region counters of predicted output samples, for each level except HOLD_ALL. Each index starts a pair: the count
// before this tick, then the count after it.
const AT_RISK = 0u;
const EXCEEDING = 2u;
var<workgroup> output_counts: array<array<array<atomic<u32>, 4>, MAX_REGIONS>, HOLD_ALL>;
var<workgroup> output_changed: atomic<u32>;

fn load_probe(index: u32) -> vec3f {
    let width = textureDimensions(probe).x;
    return textureLoad(probe, vec2u(index % width, index / width), 0).rgb;
}

// The centre of the canvas pixel that a sample was taken from.
fn sample_position(index: u32) -> vec2f {
    let grid = textureDimensions(probe) / vec2u(1u, tick.region_count);
    let region = tick.region_rects[index / (grid.x * grid.y)];
    let region_uv = (vec2f(vec2u(index % grid.x, index / grid.x % grid.y)) + 0.5) / vec2f(grid);
    let size = vec2f(textureDimensions(picture));
    return min(floor((region.xy + region.zw * region_uv) * size), size - 1.0) + 0.5;
}

// Subtracts the elapsed ticks from the seven countdowns, stopping at 0.
fn age_history(history: vec4u) -> vec4u {
    let elapsed = vec4u(tick.elapsed);
    let high_halves = max(history >> vec4u(16u), vec4u(elapsed.xyz, 0u)) - vec4u(elapsed.xyz, 0u);
    return (max(history & vec4u(0xffffu), elapsed) - elapsed) | (high_halves << vec4u(16u));
}

fn age_histories(histories: array<vec4u, 2>) -> array<vec4u, 2> {
    return array(age_history(histories[0]), age_history(histories[1]));
}

// Adds a new value to a history. A reversal of at least `threshold` counts as a transition if its darker side is below
// `dark_limit`.
fn update_history(history: vec4u, value: f32, threshold: f32, dark_limit: f32) -> vec4u {
    let rose = history.w >> 31u == 1u;
    let extreme = f32((history.w >> 16u) & 0x7fffu) / VALUE_SCALE;
    let reverses = select(value - extreme, extreme - value, rose) >= threshold && min(value, extreme) < dark_limit;
    let new_extreme = select(min(value, extreme), max(value, extreme), rose);
    let shifted = (history << vec4u(16u)) | vec4u(tick.rate + 1u, history.xyz >> vec3u(16u));
    let timers = select(history, shifted, reverses);
    let last_field =
        (u32(rose != reverses) << 15u) | u32(saturate(select(new_extreme, value, reverses)) * VALUE_SCALE + 0.5);
    return vec4u(timers.xyz, (timers.w & 0xffffu) | (last_field << 16u));
}

// `luminance_and_red` with the rule's hard saturation threshold, which is the one that the output must meet.
fn exact_luminance_and_red(encoded: vec3f) -> vec2f {
    let light = decode_srgb(encoded);
    return luminance_and_red(light) * vec2f(1.0, f32(light.r >= 0.8 * (light.r + light.g + light.b)));
}

fn update_histories(histories: array<vec4u, 2>, values: vec2f) -> array<vec4u, 2> {
    return array(update_history(histories[0], values.x, THRESHOLDS.x, 0.82),
        update_history(histories[1], values.y, THRESHOLDS.y, 2.0));
}

// For luminance and for red: whether at least `count` transitions happened in the last `seconds`. With 0 seconds, only
// a transition in this tick counts.
fn has_transitions(histories: array<vec4u, 2>, count: u32, seconds: f32) -> vec2<bool> {
    let word = (count - 1u) / 2u;
    let remaining =
        (vec2u(histories[0][word], histories[1][word]) >> vec2u(16u * ((count - 1u) % 2u))) & vec2u(0xffffu);
    return vec2f(remaining) > vec2f((1.0 - seconds) * f32(tick.rate) + 0.01);
}

fn has_risen(histories: array<vec4u, 2>) -> vec2<bool> {
    return vec2u(histories[0].w, histories[1].w) >= vec2u(0x80000000u);
}

// Whether there were more than three flashes in the last second, or recent transitions are on pace for that.
fn is_too_fast(histories: array<vec4u, 2>) -> vec2<bool> {
    return has_transitions(histories, 5u, 2.0 / 3.0) | has_transitions(histories, 7u, 1.0);
}

// Whether there were more than three flashes in the last second. With `reserve`, or at a fast pace, one transition is
// reserved for the fall that follows a rise: it is better to hold a pixel dark before the rise than bright after it.
fn exceeds_limit(histories: array<vec4u, 2>, reserve: bool) -> bool {
    let reserves = vec2(reserve) | has_transitions(histories, 5u, 2.0 / 3.0);
    return any(has_transitions(histories, 7u, 1.0)
        | (reserves & has_risen(histories) & has_transitions(histories, 6u, 1.0)));
}

fn is_at_risk(histories: array<vec4u, 2>, reserve: bool) -> bool {
    return exceeds_limit(histories, reserve) || any(has_risen(histories) & is_too_fast(histories));
}

fn count_input(region: u32, counter: u32, condition: bool) {
    if condition {
        atomicAdd(&input_counts[region][counter], 1u);
    }
}

fn count_output(level: u32, region: u32, counter: u32, condition: bool) {
    if condition {
        atomicAdd(&output_counts[level][region][counter], 1u);
    }
}

// The highest value of an input counter in any region.
fn max_input_count(counter: u32) -> f32 {
    var highest = 0u;
    for (var region = 0u; region < tick.region_count; region++) {
        highest = max(highest, atomicLoad(&input_counts[region][counter]));
    }
    return f32(highest);
}

// The highest value of an output counter among the regions in which this tick would increase it.
fn max_growing_count(level: u32, counter: u32) -> f32 {
    var highest = 0u;
    for (var region = 0u; region < tick.region_count; region++) {
        let after = atomicLoad(&output_counts[level][region][counter + 1u]);
        highest = max(highest, select(0u, after, after > atomicLoad(&output_counts[level][region][counter])));
    }
    return f32(highest);
}

// Counts a timer down by one tick, or restarts it at `seconds`.
fn update_timer(remaining: f32, restart: bool, seconds: f32) -> f32 {
    return max(remaining - tick.dt, select(0.0, seconds, restart));
}

@compute @workgroup_size(THREADS) fn main(@builtin(local_invocation_index) thread: u32) {
    let count = textureDimensions(probe).x * textureDimensions(probe).y;
    let per_region = count / tick.region_count;
    let max_samples = MAX_AREA * f32(per_region);
    let previous = verdict;
    let has_frame = previous.capture_args.x > 0u;
    let has_states = has_frame && previous.limit_args.x > 0u;

    // Update the input histories and count the flashing samples.
    for (var index = thread; index < count; index += THREADS) {
        let old = samples[index].input;
        let input = update_histories(age_histories(old), luminance_and_red(decode_srgb(load_probe(index))));
        if any((input[0] != old[0]) | (input[1] != old[1])) {
            samples[index].input = input;
        }
        let rises = has_risen(input) & has_transitions(input, 1u, 0.0);
        count_input(index / per_region, RISING, any(rises));
        // The limiter needs some history, so it must start running a few transitions before it has to act.
        if any(has_transitions(input, 3u, 0.36) | has_transitions(input, 5u, 1.0)) {
            let strobes = is_too_fast(input) & has_transitions(input, 1u, 0.35);
            count_input(index / per_region, FLICKERING, true);
            count_input(index / per_region, STROBING, any(strobes));
            count_input(index / per_region, STROBE_RISING, any(strobes & rises));
            if has_states {
                let pixel = unpack_state(load_state(sample_position(index), vec2f(textureDimensions(picture))));
                count_input(index / per_region, OCCLUDED, is_occluded(pixel, load_probe(index)));
            }
        }
    }
    workgroupBarrier();

    // Hysteresis: the alarm ends at a smaller area than it starts at, so a borderline scene does not toggle it.
    let alarm = update_timer(previous.alarm_timer,
        max_input_count(STROBING) > max_samples * select(1.0, 0.8, previous.alarm_timer > 0.0), 0.35);
    let amount = saturate(alarm / 0.2);
    let rising = max_input_count(STROBE_RISING);
    let synchrony = max(previous.synchrony * exp(-tick.dt / 0.3)
        + select(-2.0, 1.0, rising > max_samples) * rising / f32(per_region), -1.0);
    let kind = select(MOTION, select(OFF_BEAT, ON_BEAT, max_input_count(RISING) > MAX_SHAPE_AREA * f32(per_region)),
        synchrony > 0.05);
    let release_occluded = kind != MOTION && max_input_count(OCCLUDED) <= MAX_SHAPE_AREA * f32(per_region);
    let is_flickering = max_input_count(FLICKERING) > max_samples;
    // Predict the output at each level in turn, until one meets the rule.
    var level = select(OFF, LENIENT, has_states && alarm > 0.0);
    for (var candidate = OFF; candidate < HOLD_ALL; candidate++) {
        let is_tested = has_states && candidate == level;
        for (var index = select(count, thread, is_tested); index < count; index += THREADS) {
            let pixel = next_state(sample_position(index), Settings(candidate, kind, release_occluded, amount));
            let old = age_histories(samples[index].shown);
            let shown = update_histories(old, exact_luminance_and_red(pixel.shown));
            let region = index / per_region;
            count_output(candidate, region, AT_RISK, is_at_risk(old, alarm > 0.0));
            count_output(candidate, region, AT_RISK + 1u, is_at_risk(shown, alarm > 0.0));
            count_output(candidate, region, EXCEEDING, exceeds_limit(old, tick.blackout > 0u));
            count_output(candidate, region, EXCEEDING + 1u, exceeds_limit(shown, tick.blackout > 0u));
        }
        workgroupBarrier();
        if is_tested {
            let is_risky = max_growing_count(candidate, AT_RISK) > max_samples;
            // A blackout is never delayed.
            let breaks_rule = max_growing_count(candidate, EXCEEDING) > max_samples && tick.blackout != 1u;
            level += u32(breaks_rule || is_risky && candidate < STRICT);
        }
    }

    // The output's history differs from the input's for a second after the limiter last acted, so keep tracking it.
    let capture_timer =
        update_timer(update_timer(previous.capture_timer, is_flickering, 0.4) + tick.dt, level > OFF, 1.1);
    for (var index = select(count, thread, has_frame); index < count; index += THREADS) {
        var shown = samples[index].input;
        if has_states {
            let pixel = next_state(sample_position(index), Settings(level, kind, release_occluded, amount));
            shown = update_histories(age_histories(samples[index].shown), exact_luminance_and_red(pixel.shown));
            if any(abs(pixel.shown - textureLoad(picture, vec2i(sample_position(index)), 0).rgb) > vec3f(0.5 / 255.0)) {
                atomicStore(&output_changed, 1u);
            }
        }
        samples[index].shown = shown;
    }
    workgroupBarrier();
    if thread == 0u {
        let has_acted = atomicLoad(&output_changed) == 1u;
        let span_timer = update_timer(previous.span_timer, has_acted, 0.5);
        verdict = Verdict(
            vec4u(3u * u32(capture_timer > 0.0), 1u, 0u, 0u),
            vec4u(3u * u32(has_frame), 1u, 0u, 0u),
            vec4u(3u * u32(level > OFF), 1u, 0u, 0u),
            select(previous.span_start, tick.number, has_acted && previous.is_active == 0u),
            select(previous.span_end, tick.number + 1u, has_acted),
            u32(span_timer > 0.0),
            level,
            kind,
            u32(release_occluded),
            amount,
            u32(!has_states),
            capture_timer,
            alarm,
            span_timer,
            synchrony,
        );
    }
}
