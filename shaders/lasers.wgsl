/*
version: 1
description: A row of laser heads, each of which throws a turning cone of beams. Multiply it by `noise` for smoke.
group: Sources
chain: source
params:
  heads: { type: whole, default: 4, range: [1, 8], help: The number of heads. }
  beams: { type: whole, default: 12, range: [1, 64], help: The number of beams in each cone. }
  x: { default: 0, range: [-2, 2], unit: heights, help: Horizontal position of the row's centre. }
  y: { default: -0.45, range: [-2, 2], unit: heights, help: Vertical position of the row. }
  width: { default: 1.3, range: [0, 4], unit: heights, help: The length of the row. }
  aim: { default: 0, range: [-180, 180], unit: degrees, help: "Turns all the heads. At 0, they point up." }
  cross:
    default: 20
    range: [-90, 90]
    unit: degrees
    help: Leans the outer heads inward. Negative leans them outward.
  fan: { default: 40, range: [2, 160], unit: degrees, help: How wide each cone opens. }
  spin: { default: 12, range: [-360, 360], unit: degrees per second, help: Turns each cone about its own axis. }
  thickness: { default: 0.002, range: [0, 0.03], unit: heights, help: The width of a beam. }
  sheet: { default: 0.15, range: [0, 2], help: The brightness of the sheet of light between the beams. }
  palette: { type: palette, default: ["#14ff64", "#1478ff"], help: Colours the heads from the middle outward. }
phases:
  turned: { speed: spin / 360 }
values:
  opening: tan(fan * pi() / 360)
  pitch: 2 * pi() / beams
*/

// The light of the beam nearest to `around`, an angle about the cone's axis, where the cone is `radius` wide.
fn beam(around: f32, radius: f32, across: f32) -> f32 {
    let start = TAU * params.turned;
    let nearest = start + round((around - start) / params.pitch) * params.pitch;
    let side = sin(nearest);
    let gap = (radius * side - across) * inverseSqrt(1.0 + params.opening * params.opening * side * side);
    let halo = 2.0 * params.thickness / (abs(gap) + 2.0 * params.thickness + 1e-6);
    return stroke(gap, params.thickness) + 0.25 * halo * halo;
}

fn draw(at: vec2f) -> vec4f {
    var light = vec3f();
    for (var head = 0.0; head < params.heads; head += 1.0) {
        let place = (2.0 * head + 1.0 - params.heads) / max(params.heads - 1.0, 1.0);
        let offset = at - vec2f(params.x + 0.5 * params.width * place, params.y);
        let local = turn(offset, heading(-radians(params.aim + params.cross * place)));
        // The left half mirrors the right.
        let across = select(local.x, -local.x, place < 0.0);
        let radius = max(local.y, 1e-5) * params.opening;
        let side = clamp(across / radius, -1.0, 1.0);
        let around = asin(side);
        let beams = beam(around, radius, across) + 0.4 * beam(PI - around, radius, across);
        // The sheet is seen edge on at the cone's outline, and is brightest there.
        let sheet = params.sheet * coverage(abs(across) - radius) * inverseSqrt(1.03 - side * side);
        let reach = length(offset);
        let flare = 0.0003 / (reach * reach + 0.0001);
        light += palette(abs(place)).rgb * ((beams + sheet) * coverage(-local.y) * 0.7 / (reach + 0.35) + flare);
    }
    return glowing(light);
}
