// What surrounds the translation of a MilkDrop preset's own shader. The names `mu`, `pu` and `VsOut` are the translator's.

struct Constants {
    rand_frame: vec4f,
    rand_preset: vec4f,
    c: array<vec4f, 14>,
    q: array<vec4f, 8>,
    rot: array<mat3x4f, 24>,
    texsize_noise: array<vec4f, 6>,
}
@group(0) @binding(0) var<uniform> mu: Constants;

struct Sizes { texsize: array<vec4f, 16> }
var<private> pu: Sizes;

struct VsOut { diffuse: vec4f, uv: vec4f, rad_ang: vec2f }

// All of a pixel's loops share these rounds, so that none can hang the GPU.
var<private> rounds_left: i32 = 1024;

fn is_out_of_rounds() -> bool {
    rounds_left -= 1;
    return rounds_left < 0;
}

// `extra` is the place from the centre, and the alpha is the gain of the `decay` knob.
fn warped(color: vec4f, uv: vec4f, extra: vec2f) -> vec4f {
    let polar = vec2f(length(extra), atan2(extra.y, extra.x));
    return vec4f(shade(VsOut(vec4f(1.0), uv, polar)).rgb * color.a, 1.0);
}

// Here the angle runs from 0 to a full turn.
fn composited(color: vec4f, uv: vec4f, extra: vec2f) -> vec4f {
    let polar = vec2f(length(extra), atan2(-extra.y, -extra.x) + 3.14159265);
    return vec4f(shade(VsOut(color, uv, polar)).rgb, 1.0);
}
