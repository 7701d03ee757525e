// The passes that every MilkDrop preset may need beside its own shaders. They work on sRGB values.

struct Corner {
    @builtin(position) position: vec4f,
    @location(0) color: vec4f,
    @location(1) uv: vec4f,
    @location(2) extra: vec2f,
}

@vertex
fn place(@location(0) position: vec2f, @location(1) color: vec4f, @location(2) uv: vec4f, @location(3) extra: vec2f) -> Corner {
    return Corner(vec4f(position, 0.0, 1.0), color, uv, extra);
}

@group(1) @binding(1) var image: texture_2d<f32>;
@group(1) @binding(2) var image_sampler: sampler;

fn read(uv: vec2f) -> vec3f {
    return textureSampleLevel(image, image_sampler, uv, 0.0).rgb;
}

// `extra.x` is 1 for a colour that covers, and 0 for one that is added.
fn colored(corner: Corner) -> vec4f {
    return vec4f(corner.color.rgb, corner.extra.x) * corner.color.a;
}

fn textured(corner: Corner) -> vec4f {
    return colored(corner) * vec4f(read(corner.uv.xy), 1.0);
}

fn feed(corner: Corner) -> vec4f {
    return textureSampleLevel(image, image_sampler, corner.uv.xy, 0.0) * corner.color;
}

fn warp(corner: Corner) -> vec4f {
    return vec4f(read(corner.uv.xy) * corner.color.a, 1.0);
}

// Two bilinear samples, `reach` texels to either side. `extra` is one texel in the blur's direction.
fn pair(corner: Corner, reach: f32) -> vec3f {
    return read(corner.uv.xy + reach * corner.extra) + read(corner.uv.xy - reach * corner.extra);
}

// MilkDrop's weights are 4, 3.8, 3.5, 2.9, 1.9, 1.2, 0.7 and 0.3. The colour holds the scale and the bias of the result.
fn blur_across(corner: Corner) -> vec4f {
    let sum = 7.8 * pair(corner, 0.974) + 6.4 * pair(corner, 2.906) + 3.1 * pair(corner, 4.774) + pair(corner, 6.6);
    return vec4f(sum / 36.6 * corner.color.x + corner.color.y, 1.0);
}

// The colour holds how much the edges are darkened.
fn blur_down(corner: Corner) -> vec4f {
    let sum = 14.2 * pair(corner, 0.901) + 4.1 * pair(corner, 2.488);
    let inside = min(corner.uv.xy, 1.0 - corner.uv.xy);
    let edge = mix(1.0, saturate(5.0 * sqrt(max(min(inside.x, inside.y), 0.0))), corner.color.x);
    return vec4f(sum / 36.6 * edge, 1.0);
}

// Each number of `extra` holds two switches as its bits: brighten and darken, and solarize and invert.
fn filtered(color: vec3f, corner: Corner) -> vec4f {
    let second = corner.extra > vec2f(1.5);
    let first = corner.extra - 2.0 * vec2f(second) > vec2f(0.5);
    var shown = saturate(color * corner.color.rgb);
    shown = select(shown, sqrt(shown), first.x);
    shown = select(shown, shown * shown, second.x);
    shown = select(shown, 4.0 * shown * (1.0 - shown), first.y);
    return vec4f(select(shown, 1.0 - shown, second.y), 1.0);
}

fn composite(corner: Corner) -> vec4f {
    return filtered(read(corner.uv.xy), corner);
}

fn composite_with_echo(corner: Corner) -> vec4f {
    return filtered(mix(read(corner.uv.xy), read(corner.uv.zw), corner.color.a), corner);
}
