/*
version: 1
description: >
  Strings copies of the picture's central disc along the spirals of a Julia set, flat or as glossy beads (an orbit
  trap). It applies in full on every tick.
group: Motion
params:
  shape:
    default: 127
    range: [0, 360]
    unit: degrees
    help: "The turn from one bead to the next. Near 120 the spirals have three arms, near 90 four, and near 144 five."
  looseness: { default: 0.04, range: [-0.1, 0.4], help: "Above 0, the spirals unwind. Below 0, they close into rings." }
  bead: { default: 0.15, range: [0.02, 1.5], curve: log, help: The size of the beads. Large ones overlap like scales. }
  radius: { default: 0.45, range: [0.02, 0.5], unit: heights, help: The radius of the disc that is copied. }
  ball: { default: 1, range: [0, 1], help: Lights each copy as a glossy ball. }
  upright: { default: true, help: Keeps every copy upright. Otherwise they turn with the spirals. }
  shadow: { default: 0.7, range: [0, 1], help: How dark a shadow each bead casts on those behind it. }
  metal: { default: 0.3, range: [0, 1], help: Turns the balls from lacquer to polished metal. }
  ground: { type: color, default: "#00000000", help: "The colour behind the beads, which fades away from them." }
  palette: { type: palette, default: ["#ffffff", "#ffffff"], help: "Tints the beads, from large to small." }
  repeats: { default: 1, range: [0.25, 8], curve: log, help: "How often the palette repeats, there and back." }
  speed: { default: 0, range: [-2, 2], unit: per second, help: Cycles the tints. }
  zoom: { default: 0.5, range: [-1, 6], unit: doublings, help: Magnifies the set. }
  focus: { default: 0, range: [0, 1], help: Pans from the middle of the set to the eye of a spiral. }
  angle: { default: 0, range: [-360, 360], unit: degrees, help: Rotates the set. }
  spin: { default: 0, range: [-180, 180], unit: degrees per second, help: Rotates the set continuously. }
  depth: { type: whole, default: 64, range: [1, 200], help: The most beads along a spiral. More take longer to draw. }
phases:
  cycled: { speed: speed, wrap: 2 }
  spun: { speed: spin, wrap: 360 }
values:
  # The eye is the fixed point of z² + seed, at which the map turns by `shape` and grows by `looseness`.
  eye_x: 0.5 * (1 + looseness) * cos(shape * pi() / 180)
  eye_y: 0.5 * (1 + looseness) * sin(shape * pi() / 180)
  span: 2 * 0.5 ^ zoom
  cosine: cos((angle + spun) * pi() / 180)
  sine: sin((angle + spun) * pi() / 180)
*/

// Lights a ball of radius 1 from the upper left. `footprint` is the size of a pixel on it.
fn lit(paint: vec4f, place: vec2f, footprint: f32) -> vec4f {
    let normal = vec3f(place, sqrt(saturate(1.0 - dot(place, place))));
    let diffuse = saturate(0.2 + 0.8 * dot(normal, vec3f(-0.45, 0.6, 0.66)));
    let grazing = (1.0 - normal.z) * (1.0 - normal.z);
    let bounce = 1.6 * grazing * smoothstep(0.1, 1.0, dot(place, vec2f(0.6, -0.8)));
    let to_lamp = turn(place - vec2f(-0.3, 0.42), vec2f(0.82, -0.57)) * vec2f(0.62, 1.0);
    let blur = 0.02 + 0.6 * footprint;
    let glint = 0.35 / (0.08 + blur) * (1.0 - smoothstep(-blur, blur, length(to_lamp) - 0.1))
        + 0.3 / pow(1.0 + 50.0 * dot(to_lamp, to_lamp), 2.0);
    // Metal mirrors a bright sky that ends at a curved horizon, above a dark floor.
    let above = 2.0 * normal.z * dot(normal, vec3f(-0.3, 0.9, 0.3)) - 0.3;
    let haze = (1.0 - above) * diffuse;
    let sky = smoothstep(-2.0 * blur, 2.0 * blur, above) * (0.12 + 3.2 * haze * haze);
    let body = paint.rgb * (0.03 + mix(1.3 * diffuse * diffuse * diffuse, sky, params.metal) + bounce);
    return vec4f(body + (glint + bounce * vec3f(0.02, 0.04, 0.07)) * paint.a, paint.a);
}

struct Bead {
    light: vec4f,
    shadow: f32,
}

// The bead that an orbit meets as it passes `z`, near the origin.
fn bead_at(z: vec2f, derivative: vec2f) -> Bead {
    let stretch = max(length(derivative), 1e-9);
    let footprint = stretch * canvas.pixel / params.bead;
    let place = turn(z, vec2f(derivative.x, -derivative.y)) / (stretch * params.bead);
    let shadow = params.shadow * (1.0 - smoothstep(0.7, 1.5, distance(place, vec2f(0.15, -0.25))));
    // A bead smaller than a pixel covers only its share of the pixel.
    let covered = saturate((1.0 - length(place)) / footprint + 0.5) * min(1.0, 3.0 / footprint);
    var light = vec4f();
    if covered > 0.0 {
        let inside = 1.0 / max(length(place), 1.0);
        let read_at = select(z / params.bead, place, params.upright > 0.0) * inside * params.radius;
        let smallness = params.repeats * max(log2(0.14 * stretch / params.bead), 0.0) / 5.0 + params.cycled;
        let tint = palette(1.0 - abs(1.0 - 2.0 * fract(0.5 * smallness)));
        let paint = soften(picture_texture, read_at, 0.3 * params.radius * min(footprint, 1.0)) * tint;
        light = mix(paint, lit(min(paint, vec4f(4.0)), place * inside, footprint), params.ball) * covered;
    }
    return Bead(light, shadow * saturate(1.5 - 2.0 * footprint));
}

fn color(light: vec4f, at: vec2f) -> vec4f {
    let eye = vec2f(params.eye_x, params.eye_y);
    let seed = eye - turn(eye, eye);
    // The derivative of z by the position on the screen, which gives each bead's size and turn.
    var derivative = vec2f(params.cosine, -params.sine) * params.span;
    var z = turn(at, derivative) + eye * params.focus;
    var sum = vec4f();
    var open = 1.0;
    var index = 0.0;
    // The inner loop only finds the next bead. Shading it there would cost every neighbouring pixel at every step.
    var found = true;
    while found && sum.a < 0.99 {
        found = false;
        var at_bead = vec4f();
        for (; !found && index < params.depth && dot(z, z) < 256.0; index += 1.0) {
            found = dot(z, z) < 3.3 * params.bead * params.bead;
            at_bead = vec4f(z, derivative);
            // The limit keeps an orbit that never leaves from overflowing.
            derivative = clamp(2.0 * turn(z, derivative), vec2f(-1e8), vec2f(1e8));
            z = turn(z, z) + seed;
        }
        if found {
            let bead = bead_at(at_bead.xy, at_bead.zw);
            sum += vec4f(bead.light.rgb * open, bead.light.a) * (1.0 - saturate(sum.a));
            open *= 1.0 - bead.shadow;
        }
    }
    // The number of steps before the orbit left, made continuous.
    let stay = max(index + 2.0 - log2(log2(max(dot(z, z), 256.0))), 0.0);
    let glow = stay * stay * stay / (stay * stay * stay + 15000.0);
    return sum + vec4f(params.ground.rgb * glow * open, params.ground.a) * (1.0 - saturate(sum.a));
}
