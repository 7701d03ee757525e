
// Counts flashes in a grid of samples from the canvas and from each window's region. The flash guard's two analysis passes
// share this: watch.wgsl examines the guard's input in every tick, and guard.wgsl chooses the limiter's level.

// A history (vec4u) packs eight 16-bit fields. The first seven are countdowns, newest first: the ticks for which each
// of the last seven transitions still counts. The eighth holds the extreme value since the last transition in 15 bits,
// and a top bit that is set if that transition was a rise.
struct Sample {
    // The histories of luminance and of red, in the guard's input and in the output that is shown.
    input: array<vec4u, 2>,
    shown: array<vec4u, 2>,
}

// What the input of this tick shows.
struct Trend {
    // The indirect arguments of guard.wgsl's dispatch, which runs only while the limiter has a frame.
    dispatch_args: vec3u,
    // These are the `Verdict`'s next `alarm_timer`, `synchrony` and `kind`.
    alarm: f32,
    synchrony: f32,
    kind: u32,
    // Whether much of a region is close to flashing too fast.
    is_flickering: u32,
}

@group(0) @binding(8) var<storage, read_write> verdict: Verdict;
// The sample grids of all regions, stacked vertically.
@group(0) @binding(11) var probe: texture_2d<f32>;
@group(0) @binding(12) var<storage, read_write> samples: array<Sample>;

// The transition thresholds for (luminance, red), and the fraction of a region that may flash. The flash rule itself
// has 0.1, 0.0625 and 0.25. The margin allows for dither and for detail that the grid misses.
const THRESHOLDS = vec2f(0.09, 0.055);
const MAX_AREA = 0.21;
// The largest fraction of a region that a moving shape covers or uncovers in one tick. A larger change is the strobe.
const MAX_SHAPE_AREA = 0.08;
// Converts a value from 0 to 1 to a history's 15 bits.
const VALUE_SCALE = 32767.0;

fn load_probe(index: u32) -> vec3f {
    let width = textureDimensions(probe).x;
    return textureLoad(probe, vec2u(index % width, index / width), 0).rgb;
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

// Whether a sample is close to flashing too fast. The limiter needs some history, so it must start running a few
// transitions before it has to act.
fn is_flickering(histories: array<vec4u, 2>) -> bool {
    return any(has_transitions(histories, 3u, 0.36) | has_transitions(histories, 5u, 1.0));
}

fn samples_per_region() -> u32 {
    return textureDimensions(probe).x * textureDimensions(probe).y / tick.region_count;
}

// Counts a timer down by one tick, or restarts it at `seconds`.
fn update_timer(remaining: f32, restart: bool, seconds: f32) -> f32 {
    return max(remaining - tick.dt, select(0.0, seconds, restart));
}

// The verdict that follows `previous`. `has_acted` says whether the limiter changes this tick's picture.
fn next_verdict(previous: Verdict, seen: Trend, settings: Settings, has_acted: bool) -> Verdict {
    let has_frame = previous.capture_args.x > 0u;
    // The output's history differs from the input's for a second after the limiter last acted, so keep tracking it.
    let capture_timer = update_timer(update_timer(previous.capture_timer, seen.is_flickering == 1u, 0.4) + tick.dt,
        settings.level > OFF, 1.1);
    let span_timer = update_timer(previous.span_timer, has_acted, 0.5);
    return Verdict(
        vec4u(3u * u32(capture_timer > 0.0), 1u, 0u, 0u),
        vec4u(3u * u32(has_frame), 1u, 0u, 0u),
        vec4u(3u * u32(settings.level > OFF), 1u, 0u, 0u),
        select(previous.span_start, tick.number, has_acted && previous.is_active == 0u),
        select(previous.span_end, tick.number + 1u, has_acted),
        u32(span_timer > 0.0),
        settings.level,
        settings.kind,
        u32(settings.release_occluded),
        settings.motion_amount,
        u32(!has_frame || previous.limit_args.x == 0u),
        capture_timer,
        seen.alarm,
        span_timer,
        seen.synchrony,
    );
}

fn motion_amount(seen: Trend) -> f32 {
    return saturate(seen.alarm / 0.2);
}
