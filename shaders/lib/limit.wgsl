
// The flash guard's limiting pass: updates every pixel's state with the settings that the analysis pass chose.

@group(0) @binding(8) var<uniform> verdict: Verdict;

@fragment fn main(corner: Corner) -> @location(0) vec4u {
    let settings = Settings(verdict.level, verdict.kind, verdict.release_occluded == 1u, verdict.motion_amount);
    // By the time the limiter starts, the fastest strobes have already risen unobserved. Assuming a rise 0.4 s ago lets
    // the strict level catch the next rise, and has little other effect.
    var initial = initial_state(textureLoad(picture, vec2i(corner.position.xy), 0).rgb);
    initial.rise_timers.x = u32(0.6 * f32(tick.rate));
    return select(pack_state(next_state(corner.position.xy, settings)), pack_state(initial), verdict.needs_init == 1u);
}
