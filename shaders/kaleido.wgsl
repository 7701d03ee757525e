/*
version: 1
description: "A kaleidoscope: mirrors one wedge of the picture into identical segments. It applies in full on every tick. In the loop it keeps only that wedge, so add it to `source` too."
group: Motion
linear: true
params:
  segments: { type: whole, default: 6, range: [1, 32], help: The number of mirror-symmetric segments. }
  angle: { default: 0, range: [-360, 360], unit: degrees, help: "Rotates the mirrors. At 0, one mirror is horizontal." }
  spin: { default: 0, range: [-720, 720], unit: degrees per second, help: Rotates the mirrors continuously. }
  x: { default: 0, range: [-2, 2], unit: heights, help: Horizontal position of the kaleidoscope's centre. }
  y: { default: 0, range: [-2, 2], unit: heights, help: Vertical position of the kaleidoscope's centre. }
phases:
  spun: { speed: spin, wrap: 360 }
values:
  # Each mirror halves the number of wedges that remain. (across, along) is its normal, or zero if the mirror is not
  # needed.
  fold0: ceil(segments / 2) * pi() / segments
  across0: -sin(fold0) * (segments > 1)
  along0: cos(fold0) * (segments > 1)
  fold1: ceil(segments / 4) * pi() / segments
  across1: -sin(fold1) * (segments > 2)
  along1: cos(fold1) * (segments > 2)
  fold2: ceil(segments / 8) * pi() / segments
  across2: -sin(fold2) * (segments > 4)
  along2: cos(fold2) * (segments > 4)
  fold3: ceil(segments / 16) * pi() / segments
  across3: -sin(fold3) * (segments > 8)
  along3: cos(fold3) * (segments > 8)
  fold4: ceil(segments / 32) * pi() / segments
  across4: -sin(fold4) * (segments > 16)
  along4: cos(fold4) * (segments > 16)
  cosine: cos((angle + spun) * pi() / 180)
  sine: sin((angle + spun) * pi() / 180)
*/

// Reflects `at` across the mirror with this normal, if it lies on the normal's side.
fn fold_across(at: vec2f, normal_x: f32, normal_y: f32) -> vec2f {
    let signed_distance = at.x * normal_x + at.y * normal_y;
    return at - vec2f(normal_x, normal_y) * (signed_distance + abs(signed_distance));
}

fn warp(at: vec2f) -> vec2f {
    let centre = vec2f(params.x, params.y);
    let offset = turn(at - centre, vec2f(params.cosine, -params.sine));
    var wedge = fold_across(vec2f(offset.x, abs(offset.y)), params.across0, params.along0);
    wedge = fold_across(wedge, params.across1, params.along1);
    wedge = fold_across(wedge, params.across2, params.along2);
    wedge = fold_across(wedge, params.across3, params.along3);
    wedge = fold_across(wedge, params.across4, params.along4);
    return centre + turn(wedge, vec2f(params.cosine, params.sine));
}
