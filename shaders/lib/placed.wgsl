
// Samples an image with the fit, scale, anchor, position, angle and colour given by a `placed` effect's parameters.
fn placed(image: texture_2d<f32>, at: vec2f) -> vec4f {
    let image_pixels = vec2f(textureDimensions(image));
    let stretched = canvas.extent / image_pixels;
    let fitted = select(min(stretched.x, stretched.y), max(stretched.x, stretched.y), params.fit == FIT_COVER);
    let half_size =
        max(image_pixels * select(vec2f(fitted), stretched, params.fit == FIT_STRETCH) * params.scale, vec2f(1e-9));
    let centre = vec2f(params.side, params.level) * (canvas.extent - half_size) + vec2f(params.x, params.y);
    let local = turn(at - centre, vec2f(params.cosine, -params.sine));
    let texels_per_pixel = 0.5 * canvas.pixel * image_pixels / half_size;
    let light = textureSampleLevel(image, clamping, local / half_size * vec2f(0.5, -0.5) + 0.5,
        max(log2(max(texels_per_pixel.x, texels_per_pixel.y)) - 0.3, 0.0));
    let inside = coverage(abs(local.x) - half_size.x) * coverage(abs(local.y) - half_size.y)
        * saturate(half_size.y * canvas.size.y * 2.0);
    return light * params.color * inside;
}
