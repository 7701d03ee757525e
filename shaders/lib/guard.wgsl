
// The flash guard's second analysis pass, which runs only near the flash limit. One workgroup predicts what the limiter
// would show at each sample, and chooses its level.

@group(0) @binding(13) var<uniform> trend: Trend;

const THREADS = 256u;

// For each region, the flickering samples that a shape in front of a strobe hides.
var<workgroup> occluded_counts: array<atomic<u32>, MAX_REGIONS>;
// Per-region counters of predicted output samples, for each level except HOLD_ALL. Each index starts a pair: the count
// before this tick, then the count after it.
const AT_RISK = 0u;
const EXCEEDING = 2u;
var<workgroup> output_counts: array<array<array<atomic<u32>, 4>, MAX_REGIONS>, HOLD_ALL>;
var<workgroup> output_changed: atomic<u32>;

// The centre of the canvas pixel that a sample was taken from.
fn sample_position(index: u32) -> vec2f {
    let grid = textureDimensions(probe) / vec2u(1u, tick.region_count);
    let region = tick.region_rects[index / (grid.x * grid.y)];
    let region_uv = (vec2f(vec2u(index % grid.x, index / grid.x % grid.y)) + 0.5) / vec2f(grid);
    let size = vec2f(textureDimensions(picture));
    return min(floor((region.xy + region.zw * region_uv) * size), size - 1.0) + 0.5;
}

// `luminance_and_red` with the rule's hard saturation threshold, which is the one that the output must meet.
fn exact_luminance_and_red(encoded: vec3f) -> vec2f {
    let light = decode_srgb(encoded);
    return luminance_and_red(light) * vec2f(1.0, f32(light.r >= 0.8 * (light.r + light.g + light.b)));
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

fn count_output(level: u32, region: u32, counter: u32, condition: bool) {
    if condition {
        atomicAdd(&output_counts[level][region][counter], 1u);
    }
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

@compute @workgroup_size(THREADS) fn main(@builtin(local_invocation_index) thread: u32) {
    let per_region = samples_per_region();
    let count = per_region * tick.region_count;
    let max_samples = MAX_AREA * f32(per_region);
    let previous = verdict;
    let has_states = previous.limit_args.x > 0u;
    for (var index = select(count, thread, has_states); index < count; index += THREADS) {
        if is_flickering(samples[index].input) {
            let pixel = unpack_state(load_state(sample_position(index), vec2f(textureDimensions(picture))));
            if is_occluded(pixel, load_probe(index)) {
                atomicAdd(&occluded_counts[index / per_region], 1u);
            }
        }
    }
    workgroupBarrier();

    var most_occluded = 0u;
    for (var region = 0u; region < tick.region_count; region++) {
        most_occluded = max(most_occluded, atomicLoad(&occluded_counts[region]));
    }
    let alarm = trend.alarm;
    let amount = motion_amount(trend);
    let kind = trend.kind;
    let release_occluded = kind != MOTION && f32(most_occluded) <= MAX_SHAPE_AREA * f32(per_region);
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

    for (var index = thread; index < count; index += THREADS) {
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
        verdict = next_verdict(previous, trend, Settings(level, kind, release_occluded, amount), has_acted);
    }
}
