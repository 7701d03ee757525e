/*
version: 1
description: >
  Bends the picture by a map of the complex plane, which keeps small shapes true while it curls large ones. In the
  loop, the picture flows along the map instead.
group: Motion
per_second: true
params:
  form:
    choices: [mobius, inversion, power, julia, sine, lace]
    help: >
      `mobius` streams the picture from one pole to another. `inversion` turns it inside out through a circle. `power`
      wraps it around the centre. `julia` repeats it along a Julia set, `sine` along a row, and `lace` in mirrored
      circles within circles.
  amount: { default: 1, range: [-4, 4], help: "How far the picture is bent. At 1, the map applies in full." }
  twist: { default: 60, range: [-360, 360], unit: degrees, help: "Turns the picture about the poles, or in each fold." }
  size: { default: 0.4, range: [0.05, 2], curve: log, unit: heights, help: The distance from the centre to a pole. }
  order:
    type: whole
    default: 3
    range: [1, 12]
    help: "The exponent of `power`, and how many times `julia`, `sine` and `lace` fold."
  seed_x: { default: -0.6, range: [-2, 2], help: "With `seed_y`, chooses the shape of `julia`, `sine` and `lace`." }
  seed_y: { default: 0.45, range: [-2, 2], help: "With `seed_x`, chooses the shape of `julia`, `sine` and `lace`." }
  angle: { default: 0, range: [-360, 360], unit: degrees, help: Rotates the map. }
  spin: { default: 0, range: [-360, 360], unit: degrees per second, help: Rotates the map continuously. }
  x: { default: 0, range: [-2, 2], unit: heights, help: Horizontal position of the map's centre. }
  y: { default: 0, range: [-2, 2], unit: heights, help: Vertical position of the map's centre. }
phases:
  spun: { speed: spin, wrap: 360 }
values:
  cosine: cos((angle + spun) * pi() / 180)
  sine: sin((angle + spun) * pi() / 180)
  # The Möbius map's multiplier. Its powers compose exactly, so it flows the same at any tick rate.
  stream_x: e() ^ (-amount * step) * cos(twist * step * pi() / 180)
  stream_y: e() ^ (-amount * step) * sin(-twist * step * pi() / 180)
*/

const ONE = vec2f(1.0, 0.0);

fn divide(above: vec2f, below: vec2f) -> vec2f {
    return turn(above, vec2f(below.x, -below.y)) / max(dot(below, below), 1e-8);
}

// Shortens a vector smoothly, to less than `longest`.
fn limited(z: vec2f, longest: f32) -> vec2f {
    return z * inverseSqrt(1.0 + dot(z, z) / (longest * longest));
}

// The map with fixed points at -1 and 1.
fn mobius(z: vec2f) -> vec2f {
    let streamed = turn(z + ONE, vec2f(params.stream_x, params.stream_y));
    return divide(streamed + z - ONE, streamed - z + ONE);
}

fn mapped(start: vec2f) -> vec2f {
    let seed = vec2f(params.seed_x, params.seed_y);
    let twist = heading(radians(params.twist));
    if params.form == FORM_INVERSION {
        return turn(start, twist) / max(dot(start, start), 1e-4);
    }
    if params.form == FORM_POWER {
        let radius = pow(clamp(length(start), 1e-3, 8.0), params.order);
        return turn(heading(params.order * angle_of(start)), twist) * radius;
    }
    var z = start;
    for (var fold = 0.0; fold < params.order; fold += 1.0) {
        if params.form == FORM_JULIA {
            z = limited(turn(z, z) + seed, 100.0);
        } else if params.form == FORM_SINE {
            let growth = exp(clamp(z.y, -4.0, 4.0));
            z = turn(0.5 * heading(z.x).yx * (growth + vec2f(1.0, -1.0) / growth), ONE + ONE + seed);
        } else {
            z = abs(z) / max(dot(z, z), 1e-4) - abs(seed);
        }
    }
    // Points that fly far off are brought back to the centre, so that the picture does not shrink to noise there.
    return turn(z / (1.0 + 0.2 * dot(z, z)), twist);
}

fn warp(at: vec2f) -> vec2f {
    let centre = vec2f(params.x, params.y);
    let axis = vec2f(params.cosine, params.sine) * params.size;
    let z = divide(at - centre, axis);
    if params.form == FORM_MOBIUS {
        return centre + turn(limited(mobius(z), 1e4), axis);
    }
    // A flow has to stay slow near a pole, or its path would depend on the tick rate.
    let travel = limited(mapped(z) - z, select(100.0, 1.0, params.looped > 0.0));
    return at + turn(travel, axis) * params.amount * params.step;
}
