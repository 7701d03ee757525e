// Follows a position from the screen back to the picture that a stage draws into. The generated `through_warps` applies
// the warps that lie between.

// Returns where the stroke of this tick ends and where it starts. `now` and `before` are this tick's and the last
// tick's places on the screen, and `last` is where the last tick's stroke ended.
fn trace(now: vec2f, before: vec2f, last: vec2f) -> vec4f {
    var places: array<vec2f, 3>;
    for (var n = 0; n < 3; n++) {
        places[n] = through_warps(mix(now, before, 0.5 * f32(n)));
    }
    let end = places[0];
    // Across a seam, such as a tile's, the middle of the stroke lies at one of its ends. The stroke then starts afresh.
    let is_broken = distance(places[1], 0.5 * (end + places[2])) > 0.4 * distance(end, places[2]) + canvas.pixel;
    // A warp that moves carries the picture along under a finger that rests.
    let start = places[2] + warp_displacement(last, places[2]);
    return finite(vec4f(end, select(start, end, is_broken)));
}
