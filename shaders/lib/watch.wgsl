
// The flash guard's first analysis pass. In every tick, one workgroup counts the samples that flash. While the picture is
// calm, this is all that the guard costs.

@group(0) @binding(13) var<storage, read_write> trend: Trend;

const THREADS = 64u;

// For each region, two words that count samples in their halves: those that are close to flashing too fast and those that
// are flashing too fast; those that rise in this tick and those that also flash too fast.
var<workgroup> counts: array<array<atomic<u32>, 2>, MAX_REGIONS>;

// Updates a sample's histories, and returns what it adds to the `counts`.
fn examine(index: u32) -> vec2u {
    let old = samples[index].input;
    let input = update_histories(age_histories(old), luminance_and_red(decode_srgb(load_probe(index))));
    if any((input[0] != old[0]) | (input[1] != old[1])) {
        samples[index].input = input;
    }
    let rises = has_risen(input) & has_transitions(input, 1u, 0.0);
    let flickers = is_flickering(input);
    let strobes = is_too_fast(input) & has_transitions(input, 1u, 0.35) & vec2(flickers);
    return vec2u(vec2(flickers, any(rises))) | (vec2u(vec2(any(strobes), any(strobes & rises))) << vec2u(16u));
}

// `most` has the highest of each count in any region.
fn find_trend(previous: Verdict, most: vec4f) -> Trend {
    let per_region = f32(samples_per_region());
    let max_samples = MAX_AREA * per_region;
    let flickering = most.x;
    let rising = most.y;
    let strobing = most.z;
    let strobe_rising = most.w;
    // Hysteresis: the alarm ends at a smaller area than it starts at, so a borderline scene does not toggle it.
    let alarm =
        update_timer(previous.alarm_timer, strobing > max_samples * select(1.0, 0.8, previous.alarm_timer > 0.0), 0.35);
    let synchrony = max(previous.synchrony * exp(-tick.dt / 0.3)
        + select(-2.0, 1.0, strobe_rising > max_samples) * strobe_rising / per_region, -1.0);
    let kind = select(MOTION, select(OFF_BEAT, ON_BEAT, rising > MAX_SHAPE_AREA * per_region), synchrony > 0.05);
    return Trend(vec3u(u32(previous.capture_args.x > 0u), 1u, 1u), alarm, synchrony, kind, u32(flickering > max_samples));
}

@compute @workgroup_size(THREADS) fn main(@builtin(local_invocation_index) thread: u32) {
    let per_region = samples_per_region();
    let region_count = tick.region_count;
    for (var region = 0u; region < region_count; region++) {
        var sum = vec2u();
        for (var index = thread; index < per_region; index += THREADS) {
            sum += examine(region * per_region + index);
        }
        atomicAdd(&counts[region][0], sum.x);
        atomicAdd(&counts[region][1], sum.y);
    }
    workgroupBarrier();
    if thread == 0u {
        var most = vec4u();
        for (var region = 0u; region < region_count; region++) {
            let words = vec2u(atomicLoad(&counts[region][0]), atomicLoad(&counts[region][1]));
            most = max(most, vec4u(words & vec2u(0xffffu), words >> vec2u(16u)));
        }
        let previous = verdict;
        let seen = find_trend(previous, vec4f(most));
        trend = seen;
        if seen.dispatch_args.x == 0u {
            verdict = next_verdict(previous, seen, Settings(OFF, seen.kind, false, motion_amount(seen)), false);
        }
    }
}
