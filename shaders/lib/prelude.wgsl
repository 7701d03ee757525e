// What every effect can use. docs/writing-effects.md lists it.

const PI = 3.14159265;
const TAU = 6.28318531;

struct Canvas {
    size: vec2f,        // in pixels
    extent: vec2f,      // the top right corner
    uv_scale: vec2f,
    pixel: f32,         // the size of a pixel, in picture heights
    dt: f32,            // the length of a tick, in seconds
    seed: u32,          // different in every tick
    brightness: f32,
    share: vec2f,       // in a fade, the scene's weight for light from 0 to 1, and for light beyond
}

struct Sound {
    bars: array<vec4f, 16>,
    points: array<vec4f, 64>,
    bins: array<vec4f, 64>,
}

@group(0) @binding(0) var<uniform> canvas: Canvas;
@group(0) @binding(1) var<uniform> sound: Sound;

// In the source chain, how far the loop has carried the history at this pixel in this tick. A
// swept shape starts that far from where it was, so that its trail has no steps. It is zero
// where that is not known.
var<private> drift: vec2f;

// Places

fn to_uv(at: vec2f) -> vec2f {
    return at * canvas.uv_scale + 0.5;
}

fn from_uv(uv: vec2f) -> vec2f {
    return (uv - 0.5) * vec2f(2.0 * canvas.extent.x, -1.0);
}

// The unit vector at an angle in radians. A GPU's own sine may be off by 0.0005, which a loop would
// add up to a zoom; this one is exact for small angles.
fn heading(angle: f32) -> vec2f {
    let h = 0.5 * angle - PI * floor(angle * (1.0 / TAU) + 0.5);
    let q = h * h;
    let sine = h + h * q * ((q * (1.0 / 120.0) - 1.0 / 6.0) + q * q * (q * 2.69488e-6 - 1.0 / 5040.0));
    let cosine = (1.0 - 0.5 * q) + q * q * ((1.0 / 24.0 - q * (1.0 / 720.0)) + q * q * 2.41342e-5);
    return vec2f(1.0 - 2.0 * sine * sine, 2.0 * sine * cosine);
}

// The angle of `at` from -PI to PI, within 0.000002. Unlike atan2, it is defined at the origin.
fn angle_of(at: vec2f) -> f32 {
    let size = abs(at);
    let t = min(size.x, size.y) / max(max(size.x, size.y), 1e-20);
    let q = t * t;
    var angle = t * ((0.99997722 - q * 0.33262276) + q * q * ((0.19353993 - q * 0.11642529) + q * q * (0.052646 - q * 0.01171859)));
    angle = select(angle, 0.5 * PI - angle, size.y > size.x);
    angle = select(angle, PI - angle, at.x < 0.0);
    return select(angle, -angle, at.y < 0.0);
}

// Turns `at` counter-clockwise by the angle of the unit vector `by`.
fn turn(at: vec2f, by: vec2f) -> vec2f {
    return vec2f(at.x * by.x - at.y * by.y, at.x * by.y + at.y * by.x);
}

fn distance_to_line(at: vec2f, start: vec2f, end: vec2f) -> f32 {
    let along = end - start;
    return distance(at, start + along * saturate(dot(at - start, along) / (dot(along, along) + 1e-12)));
}

// How much of a pixel a shape covers, from the distance to its outline, negative inside.
fn coverage(outside: f32) -> f32 {
    return saturate(0.5 - outside * canvas.size.y);
}

// The same for a disc, from the distance to its centre. It fades over the share `softness` of its
// radius, and one smaller than a pixel dims.
fn disc(away: f32, radius: f32, softness: f32) -> f32 {
    let inside = saturate((radius + 0.5 * canvas.pixel - away) / (canvas.pixel + softness * radius));
    return mix(inside, inside * inside * inside, softness) * saturate(2.0 * radius * canvas.size.y);
}

// The same for a line, from the distance to its middle. One thinner than a pixel dims.
fn stroke(away: f32, thickness: f32) -> f32 {
    return coverage(abs(away) - 0.5 * max(thickness, canvas.pixel)) * saturate(thickness * canvas.size.y);
}

// The signed distance to a regular polygon with a corner on the x axis. Above 0, `star` pulls the sides' middles in.
fn distance_to_polygon(at: vec2f, radius: f32, sides: f32, star: f32) -> f32 {
    let wedge = turn(at, heading(-floor(angle_of(at) * sides / TAU + 0.5) * TAU / sides));
    let folded = vec2f(wedge.x, abs(wedge.y));
    let slant = heading(PI / sides);
    let corner = vec2f(radius, 0.0);
    let side = slant * (radius * slant.x * (1.0 - star)) - corner;
    let outside = (folded.x - radius) * side.y - folded.y * side.x >= 0.0;
    return distance_to_line(folded, corner, corner + side) * select(-1.0, 1.0, outside);
}

// The distance to an outline swept from one signed distance to another. One that jumped is not swept.
fn swept(before: f32, now: f32) -> f32 {
    let start = select(now, before, abs(now - before) < 12.0 * canvas.dt);
    return max(max(min(start, now), -max(start, now)), 0.0);
}

// The velocity of light at `offset` from a magnet whose `force` is inward and sideways.
// The core is soft, so nothing overshoots it.
fn magnet_field(offset: vec2f, force: vec2f, radius: f32) -> vec2f {
    let far = dot(offset, offset);
    let reach = radius * radius;
    return turn(offset, force * -reach) * inverseSqrt((far + 0.04 * reach) * ((far + reach) * (far + reach)));
}

// Light

fn luma(light: vec3f) -> f32 {
    return dot(light, vec3f(0.2126, 0.7152, 0.0722));
}

fn brightest(light: vec3f) -> f32 {
    return max(light.r, max(light.g, light.b));
}

fn to_srgb(light: vec3f) -> vec3f {
    return select(1.055 * pow(max(light, vec3f(0.003)), vec3f(1.0 / 2.4)) - 0.055, 12.92 * max(light, vec3f()), light <= vec3f(0.0031308));
}

// The same for light from 0 to 1, within a hundredth of an 8-bit level, and much cheaper.
fn to_screen(light: vec3f) -> vec3f {
    let lit = saturate(light);
    let root = sqrt(lit);
    let curve = (1.1226894 * root + 0.08133206 * lit - 0.064611) + sqrt(root) * (0.19613233 - 0.33550848 * root);
    return select(curve, 12.92 * lit, lit <= vec3f(0.0031308));
}

fn from_srgb(encoded: vec3f) -> vec3f {
    return select(pow(max(encoded + 0.055, vec3f(0.05)) / 1.055, vec3f(2.4)), encoded / 12.92, encoded <= vec3f(0.04045));
}

// How bright light looks, from 0 to 1.
fn brightness(light: vec4f) -> f32 {
    return to_screen(vec3f(brightest(light.rgb))).r;
}

// Light as a picture, with the alpha that its brightness implies.
fn glowing(light: vec3f) -> vec4f {
    return vec4f(light, saturate(brightest(light)));
}

// Keeps the share `keep` of light, but fades channels where `tint` is dark up to four times as fast.
fn fade(light: vec4f, keep: f32, tint: vec4f) -> vec4f {
    let squared = keep * keep;
    return light * vec4f(mix(vec3f(squared * squared), vec3f(keep), tint.rgb), keep);
}

// The mean of four reads of a texture, each `reach` from `at` along both axes.
fn soften(picture: texture_2d<f32>, at: vec2f, reach: f32) -> vec4f {
    let uv = to_uv(at);
    let d = vec4f(canvas.uv_scale, -canvas.uv_scale) * reach;
    return 0.25 * (textureSampleLevel(picture, clamping, uv + d.xy, 0.0) + textureSampleLevel(picture, clamping, uv + d.zy, 0.0)
        + textureSampleLevel(picture, clamping, uv + d.xw, 0.0) + textureSampleLevel(picture, clamping, uv + d.zw, 0.0));
}

// Chance

fn hash(seed: u32) -> u32 {
    var bits = (seed ^ (seed >> 16u)) * 0x7feb352du;
    bits = (bits ^ (bits >> 15u)) * 0x846ca68bu;
    return bits ^ (bits >> 16u);
}

// A number from 0 to 1 that depends only on `seed`.
fn random(seed: u32) -> f32 {
    return f32(hash(seed + 0x68bc21ebu) >> 8u) / 16777216.0;
}

// Two of them.
fn random_pair(seed: u32) -> vec2f {
    let bits = hash(seed + 0x02e5be93u);
    return vec2f(f32(bits >> 16u), f32(bits & 0xffffu)) / 65536.0;
}

// A seed for each texel or lattice point.
fn seed_of(texel: vec2i) -> u32 {
    return hash(bitcast<u32>(texel.x) * 0x9e3779b1u + bitcast<u32>(texel.y) * 0x85ebca77u);
}

// Gradient noise from about -1 to 1. It repeats every 256 along z, which is where to put time.
fn noise(at: vec3f) -> f32 {
    let cell = vec3i(floor(at));
    let f = fract(at);
    let ease = f * f * f * (f * (f * 6.0 - 15.0) + 10.0);
    return 1.3 * mix(noise_layer(cell, f, ease.xy), noise_layer(cell + vec3i(0, 0, 1), f - vec3f(0.0, 0.0, 1.0), ease.xy), ease.z);
}

fn noise_layer(cell: vec3i, f: vec3f, ease: vec2f) -> f32 {
    let low = mix(noise_corner(cell, f), noise_corner(cell + vec3i(1, 0, 0), f - vec3f(1.0, 0.0, 0.0)), ease.x);
    let high = mix(noise_corner(cell + vec3i(0, 1, 0), f - vec3f(0.0, 1.0, 0.0)), noise_corner(cell + vec3i(1, 1, 0), f - vec3f(1.0, 1.0, 0.0)), ease.x);
    return mix(low, high, ease.y);
}

fn noise_corner(cell: vec3i, offset: vec3f) -> f32 {
    let bits = hash(bitcast<u32>(cell.x) * 0x9e3779b1u + bitcast<u32>(cell.y) * 0x85ebca77u + bitcast<u32>(cell.z & 255) * 0xc2b2ae3du + 1u);
    return dot(vec3f(vec3i((vec3u(bits) >> vec3u(0u, 10u, 20u)) & vec3u(1023u))) / 511.5 - 1.0, offset);
}

// A smooth swirling velocity, about 1 long, that neither gathers nor spreads what it carries.
fn curl(at: vec3f) -> vec2f {
    let here = noise(at);
    return vec2f(noise(at + vec3f(0.0, 0.01, 0.0)) - here, here - noise(at + vec3f(0.01, 0.0, 0.0))) * 100.0;
}

// Sound

// The spectrum from 0 to 1, at a pitch from 0 (40 Hz) to 1 (14 kHz).
fn spectrum(pitch: f32) -> f32 {
    let bar = clamp(pitch * 64.0 - 0.5, 0.0, 62.999);
    let n = u32(bar);
    return mix(sound.bars[n / 4u][n % 4u], sound.bars[(n + 1u) / 4u][(n + 1u) % 4u], fract(bar));
}

// The waveform from -1 to 1, at a place from 0 to 1 in the last 21 ms.
fn waveform(place: f32) -> f32 {
    let point = clamp(place * 255.0, 0.0, 254.999);
    let n = u32(point);
    return mix(sound.points[n / 4u][n % 4u], sound.points[(n + 1u) / 4u][(n + 1u) % 4u], fract(point));
}
