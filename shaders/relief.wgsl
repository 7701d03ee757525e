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
  # On a large canvas that is several pixels, so the heights are smoothed first. On a small one the same smoothing comes
  # free: the slopes are measured half a pixel aside, and read back between their texels.
  is_large: canvas_height > 720
  aside: (1 - is_large) * 0.5 / canvas_height
  # The blur spans two or three texels, which is smooth enough to mirror a straight edge. Texels of less than two pixels
  # would add nothing to that.
  rows: min(canvas_height, max(canvas_height / 2, 180), 2 ^ (ceil(2 * log(2, 2 / radius)) / 2))
  is_coarse: canvas_height > 2.1 * rows
  reach: max(radius, 0.7 / canvas_height)
  # A narrow blur has seven taps, and a wider one eleven. They stand `spacing` standard deviations apart.
  is_wide: reach * rows > 1.7
  spacing: 0.85 - 0.25 * is_wide
buffers:
  heights: { height: "max(is_large * min(canvas_height, 1080), 1)" }
  # These two have a surface's slope in xy, and its height in z.
  sharp: { height: "min(canvas_height, 1080)" }
  rounded: { height: rows }
  shrunk: { height: (1 + 0.5 * is_coarse) * rows }
  across: { height: rows }
passes:
  - repeat: is_large
    passes: [{ run: measure, into: heights }, { run: slope_heights, into: sharp }]
  - { run: slope_map, into: sharp, repeat: 1 - is_large }
  - { run: shrink, into: shrunk }
  - { run: blur_across, into: across }
  - { run: blur_up, into: rounded }
*/

const GREY = vec4f(0.3, 0.5, 0.2, 0.0);

// Heights are stored about 0, where half floats are finest. Light above 1 still rises, ever more slowly.
fn height_of(grey: vec4f) -> vec4f {
    let level = max(grey, vec4f());
    return sqrt(level / (0.8 + 0.2 * level) + 0.002) - 0.5;
}

fn measure(at: vec2f, texel: vec2i) -> vec4f {
    return height_of(vec4f(dot(soften(map_texture, at, 0.6 * params.fine_reach), GREY)));
}

// Four diagonal taps, each reduced to one number by `weights`.
fn corners(image: texture_2d<f32>, at: vec2f, weights: vec4f) -> vec4f {
    let uv = to_uv(at);
    let offsets = vec4f(canvas.uv_scale, -canvas.uv_scale) * params.fine_reach;
    return weights * mat4x4f(textureSampleLevel(image, clamping, uv + offsets.xy, 0.0),
        textureSampleLevel(image, clamping, uv + offsets.zy, 0.0),
        textureSampleLevel(image, clamping, uv + offsets.xw, 0.0),
        textureSampleLevel(image, clamping, uv + offsets.zw, 0.0));
}

fn surface(levels: vec4f) -> vec4f {
    let slope = vec2f(dot(levels, vec4f(1.0, -1.0, 1.0, -1.0)), dot(levels, vec4f(1.0, 1.0, -1.0, -1.0)));
    return 0.25 * vec4f(slope / params.fine_reach, dot(levels, vec4f(1.0)), 0.0);
}

fn slope_heights(at: vec2f, texel: vec2i) -> vec4f {
    return surface(corners(heights_texture, at, vec4f(1.0, 0.0, 0.0, 0.0)));
}

fn slope_map(at: vec2f, texel: vec2i) -> vec4f {
    return surface(height_of(corners(map_texture, at + params.aside, GREY)));
}

fn shrink(at: vec2f, texel: vec2i) -> vec4f {
    let centre = at - params.aside;
    if params.is_coarse > 0.0 {
        return 0.5 * (soften(sharp_texture, centre, 0.15 / params.rows) + soften(sharp_texture, centre, 0.45 / params.rows)).zzzz;
    }
    return soften(sharp_texture, centre, 0.3 / params.rows).zzzz;
}

// Two opposite taps of a Gaussian blur: what they add to the blurred xy, and to the derivative of x.
fn gaussian_pair(image: texture_2d<f32>, uv: vec2f, stride: vec2f, tap: f32) -> vec3f {
    let ahead = textureSampleLevel(image, clamping, uv + tap * stride, 0.0).xy;
    let behind = textureSampleLevel(image, clamping, uv - tap * stride, 0.0).xy;
    let deviations = tap * params.spacing;
    return exp(-0.5 * deviations * deviations) * vec3f(ahead + behind, deviations * (ahead.x - behind.x));
}

// A Gaussian blur of xy along `direction`, and in z the derivative of x.
fn gaussian(image: texture_2d<f32>, at: vec2f, direction: vec2f) -> vec3f {
    let uv = to_uv(at);
    let stride = params.spacing * params.reach * direction * canvas.uv_scale;
    var sum = vec3f(textureSampleLevel(image, clamping, uv, 0.0).xy, 0.0) + gaussian_pair(image, uv, stride, 1.0)
        + gaussian_pair(image, uv, stride, 2.0) + gaussian_pair(image, uv, stride, 3.0);
    if params.is_wide > 0.0 {
        sum += gaussian_pair(image, uv, stride, 4.0) + gaussian_pair(image, uv, stride, 5.0);
    }
    // These factors, about 1 / √τ, make the weights add up to 1.
    return vec3f(sum.xy, sum.z / params.reach) * params.spacing * mix(0.39981, 0.39927, params.is_wide);
}

fn blur_across(at: vec2f, texel: vec2i) -> vec4f {
    return vec4f(gaussian(shrunk_texture, at, vec2f(1.0, 0.0)).xz, 0.0, 0.0);
}

fn blur_up(at: vec2f, texel: vec2i) -> vec4f {
    return vec4f(gaussian(across_texture, at, vec2f(0.0, 1.0)).yzx, 0.0);
}

// Texels of more than two pixels would show as facets in a mirror.
fn broad_surface(at: vec2f) -> vec4f {
    if params.is_coarse > 0.0 {
        return soften(rounded_texture, at, 0.35 / params.rows);
    }
    return rounded(at);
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
    let fine = sharp(at - params.aside);
    let broad = broad_surface(at);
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
