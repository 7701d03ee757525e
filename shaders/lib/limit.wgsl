
// Limits every pixel of the picture, as the flash guard's judge has decided.

@group(0) @binding(8) var<uniform> verdict: Verdict;

@fragment fn main(corner: Corner) -> @location(0) vec4u {
    let setting = Setting(verdict.level, verdict.kind, verdict.lets_go == 1u, verdict.amount);
    // The fastest strobes have risen unseen by now. A rise 0.4 s ago lets the strict level catch the next, and little else.
    var first = at_rest(textureLoad(picture, vec2i(corner.position.xy), 0).rgb);
    first.rises.x = u32(0.6 * f32(tick.second));
    return select(packed(next_pixel(corner.position.xy, setting)), packed(first), verdict.starts == 1u);
}
