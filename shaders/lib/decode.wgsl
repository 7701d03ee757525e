
// Decodes sRGB values from 0 to 1 to linear light with a polynomial. Accurate to a twentieth of an 8-bit level.
fn decode_srgb(encoded: vec3f) -> vec3f {
    let curve = 0.0009631 + encoded * (0.0315335
        + encoded * (0.528586 + encoded * (0.640133 + encoded * (encoded * 0.0731538 - 0.2743694))));
    return select(curve, encoded / 12.92, encoded <= vec3f(0.04045));
}
