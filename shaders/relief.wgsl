/*
version: 1
description: >
  Lights the picture as a surface whose bright areas stand high, from matte plaster to wet paint, chrome and nacre.
  Transparent areas stay empty. Follow it with `tonemap`, since its highlights are brighter than white. It applies in
  full on every tick.
group: Colour and focus
params:
  preset:
    help: Sets `gloss`, `roughness`, `metal`, `nacre`, `refraction` and `shadow`.
    sets:
      wet: { gloss: 1, roughness: 0.1, metal: 0, nacre: 0, refraction: 0.01, shadow: 0.6 }
      matte: { gloss: 0, roughness: 1, metal: 0, nacre: 0, refraction: 0, shadow: 0.9 }
      satin: { gloss: 0.5, roughness: 0.8, metal: 0.3, nacre: 0, refraction: 0, shadow: 0.7 }
      chrome: { gloss: 1, roughness: 0.05, metal: 1, nacre: 0, refraction: 0, shadow: 0.4 }
      nacre: { gloss: 0.7, roughness: 0.4, metal: 0.5, nacre: 0.6, refraction: 0.01, shadow: 0.5 }
      glass: { gloss: 1.3, roughness: 0, metal: 0, nacre: 0, refraction: 0.12, shadow: 0.2 }
  map:
    type: image
    default: picture
    help: "What gives the surface its shape: `picture`, `source`, a layer or an image file."
  depth: { default: 1, range: [-4, 4], help: How steep the surface is. Negative sinks the bright areas. }
  radius: { default: 0.012, range: [0.004, 0.08], curve: log, unit: heights, help: How widely edges are rounded. }
  detail: { default: 0.3, range: [0, 1], help: "How much the finest lines show, against the rounded forms." }
  ridges: { default: 0, range: [0, 40], help: "The number of ridges that follow the contours, from black to white." }
  gloss: { default: 1, range: [0, 4], help: The brightness of the highlights. }
  roughness: { default: 0.1, range: [0, 1], help: Blurs the highlights and the reflections. }
  metal: { default: 0, range: [0, 1], help: "Turns paint into a mirror of `room`." }
  stain: { default: 0.5, range: [0, 1], help: How much the picture's colours tint the metal. }
  nacre: { default: 0, range: [0, 1], help: "The strength of the shifting colours of a thin film, as on pearl or oil." }
  film: { default: 1.5, range: [0.3, 5], help: The film's thickness. A thicker one has more bands of colour. }
  refraction: { default: 0.01, range: [-0.5, 0.5], unit: heights, help: "How far slopes bend the picture, like glass." }
  shadow: { default: 0.6, range: [0, 1], help: How dark the hollows and the slopes that face away from the lamp are. }
  angle: { default: 125, range: [-360, 360], unit: degrees, help: "Where the lamp stands. At 90, it is at the top." }
  spin: { default: 6, range: [-360, 360], unit: degrees per second, help: Carries the lamps around the picture. }
  lamp: { type: color, default: "#fff6ea", help: The colour of the main lamp's highlights. }
  rim: { type: color, default: "#78a0dc", help: The colour of the low lamp opposite it. }
  room:
    type: palette
    default: ["#000000", "#10141c", "#566478", "#c8d2dc", "#ffffff"]
    help: "The colours that the surface reflects, from dark to bright."
phases:
  spun: { speed: spin / 360 }
values:
  cosine: cos((angle / 180 + 2 * spun) * pi())
  sine: sin((angle / 180 + 2 * spun) * pi())
  # Half the distance over which the finest slopes are measured.
  fine_reach: max(0.0014, 0.5 / canvas_height)
  # The blur spans two or three texels at any radius, which is smooth enough to mirror a straight edge.
  rows: min(canvas_height, 2 ^ (ceil(2 * log(2, 2 / radius)) / 2))
  reach: max(radius, 0.7 / canvas_height)
buffers:
  heights: { height: "min(canvas_height, 1080)" }
  shrunk: { height: "min(canvas_height, 1.5 * rows)" }
  across: { height: rows }
  # The rounded surface's slope in xy, and its height in z.
  rounded: { height: rows }
passes:
  - { run: measure, into: heights }
  - { run: shrink, into: shrunk }
  - { run: blur_across, into: across }
  - { run: blur_up, into: rounded }
*/

// Heights are stored about 0, where half floats are finest. Light above 1 still rises, ever more slowly.
fn measure(at: vec2f, texel: vec2i) -> vec4f {
    let level = max(dot(soften(map_texture, at, 0.6 * params.fine_reach).rgb, vec3f(0.3, 0.5, 0.2)), 0.0);
    return vec4f(sqrt(level / (0.8 + 0.2 * level) + 0.002) - 0.5);
}

fn shrink(at: vec2f, texel: vec2i) -> vec4f {
    return 0.5 * (soften(heights_texture, at, 0.15 / params.rows) + soften(heights_texture, at, 0.45 / params.rows));
}

// The weights of an eleven-tap Gaussian blur, and of its derivative.
fn gaussian(tap: f32) -> vec2f {
    return exp(-0.18 * tap * tap) * vec2f(0.2395, 0.1437 * tap / params.reach);
}

fn blur_across(at: vec2f, texel: vec2i) -> vec4f {
    var sum = vec2f();
    for (var tap = -5.0; tap <= 5.0; tap += 1.0) {
        sum += shrunk(at + vec2f(0.6 * tap * params.reach, 0.0)).r * gaussian(tap);
    }
    return vec4f(sum, 0.0, 0.0);
}

fn blur_up(at: vec2f, texel: vec2i) -> vec4f {
    var sum = vec3f();
    for (var tap = -5.0; tap <= 5.0; tap += 1.0) {
        sum += across(at + vec2f(0.0, 0.6 * tap * params.reach)).yxx * gaussian(tap).xyx;
    }
    return vec4f(sum, 0.0);
}

// The finest slope in xy, and the height in z, from four diagonal taps.
fn fine_surface(at: vec2f) -> vec3f {
    let reach = vec2f(params.fine_reach, -params.fine_reach);
    let corners = vec4f(heights(at + reach.xx).r, heights(at + reach.yx).r, heights(at + reach.xy).r,
        heights(at + reach.yy).r);
    let slope = vec2f(dot(corners, vec4f(1.0, -1.0, 1.0, -1.0)), dot(corners, vec4f(1.0, 1.0, -1.0, -1.0)));
    return 0.25 * vec3f(slope / params.fine_reach, dot(corners, vec4f(1.0)));
}

// How much of a lamp shows, given the signed distance to its outline. Blurring spreads its light without adding any.
fn lit(outside: f32, size: f32, blur: f32) -> f32 {
    return (1.0 - smoothstep(-blur, blur, outside)) * size / (size + blur);
}

// A room of curved panels, each of which brightens toward a hard edge. The edges are what reads as polish.
fn reflection(facing: vec2f, blur: f32) -> vec3f {
    let along = 2.3 * facing.x + 1.5 * facing.y * facing.y + 0.16 * heading(7.0 * facing.y + 3.0 * facing.x).y + 0.33;
    let place = fract(along);
    let edge = min(3.0 * blur, 0.5);
    let level = min(place / (1.0 - edge), (1.0 - place) / edge);
    return room(mix(level, 0.55, smoothstep(0.15, 0.6, blur))).rgb * max(1.0 + 1.1 * facing.x, 0.1);
}

fn color(light: vec4f, at: vec2f) -> vec4f {
    let fine = fine_surface(at);
    let broad = soften(rounded_texture, at, 0.35 / params.rows);
    // Ridges fade out where they crowd closer than a few pixels.
    let ridge_room = saturate(1.5 - 5.0 * params.ridges * length(fine.xy) * canvas.pixel) * saturate(params.ridges);
    let ridge = heading(TAU * params.ridges * mix(broad.z, fine.z, sqrt(params.detail))).x * ridge_room;
    // The faintest detail is only the picture's rounding error, which a mirror would show as orange peel.
    let lines = fine.xy - broad.xy;
    let detail = 0.6 * params.detail * dot(lines, lines) / (dot(lines, lines) + 2.0);
    let slope = 0.15 * params.depth * (broad.xy + detail * lines) * (1.0 + 0.8 * ridge);
    // Steep slopes are eased, so that one `depth` suits both soft clouds and hard edges.
    let normal = normalize(vec3f(-slope, sqrt(1.0 + 1.6 * length(slope))));

    // `facing` is the normal with x toward the lamp. The eye is near, so even a flat area reflects a gradient.
    let toward_lamp = vec2f(params.cosine, params.sine);
    let facing = turn(normal.xy + 0.14 * at, vec2f(params.cosine, -params.sine));
    let blur = 0.004 + 0.22 * params.roughness * params.roughness + 0.4 * length(fwidth(facing));
    let softbox = length(max(abs(facing - vec2f(0.42, 0.0)) - vec2f(0.03, 0.15), vec2f())) - 0.06;
    // The lamps are brightest at one edge, so that a large highlight is not a flat patch.
    let hot = saturate(5.0 * facing.x - 1.55) / (1.0 + 30.0 * facing.y * facing.y);
    let key = (0.15 + 6.0 * hot * hot * hot) * lit(softbox, 0.1, blur);
    let pin = 4.0 * lit(distance(facing, vec2f(0.1, -0.3)) - 0.022, 0.04, blur);
    let low = saturate(-2.5 * facing.x - 0.8);
    let arc = 2.2 * low * low * low * lit(length(facing) - 0.72, 0.25, blur);
    let sheen = 0.12 / (1.0 + 40.0 * dot(facing - vec2f(0.42, 0.0), facing - vec2f(0.42, 0.0)));
    let highlights = params.lamp.rgb * (key + pin + sheen * sheen * 8.0) + params.rim.rgb * arc;

    // A place is in shadow if it lies below its surroundings, or below the ground between it and the lamp.
    let blocker = rounded(at + 1.2 * params.reach * toward_lamp).z;
    let sunk = max(params.depth * (0.5 * (broad.z + blocker) - fine.z), 0.0);
    let open = mix(1.0, 1.0 / (1.0 + 9.0 * sunk + 60.0 * sunk * sunk), params.shadow);
    let diffuse = max(0.72 * facing.x + 0.7 * normal.z, 0.0);
    let shade = mix(1.0, 0.05 + 1.8 * diffuse * diffuse, sqrt(params.shadow));

    // Each wavelength interferes with itself at its own period of the path through the film.
    let path = params.film * (0.9 * normal.z + 0.5 * facing.y + 0.9 * fine.z + 0.25);
    let film = mix(vec3f(1.0), 1.0 - cos(TAU * path * vec3f(0.84, 1.0, 1.19)), params.nacre);

    let paint = max(picture(at + params.refraction * normal.xy), vec4f());
    let mirrored = reflection(facing, blur);
    let fresnel = 0.5 * (1.0 - normal.z) * (1.0 - normal.z) * min(params.gloss, 1.0);
    let metal = mirrored * mix(vec3f(1.0), 2.0 * min(paint.rgb, vec3f(4.0)), params.stain);
    let present = smoothstep(0.0, 0.1, max(paint.a, brightest(paint.rgb)));
    let body = mix(min(paint.rgb, vec3f(64.0)) * shade + mirrored * fresnel * present, metal * present, params.metal);
    let shown = (body + highlights * params.gloss * present) * film * open;
    return vec4f(shown, saturate(max(mix(paint.a, present, params.metal), brightest(shown))));
}
