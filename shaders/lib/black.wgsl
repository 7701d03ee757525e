// Fills the target with opaque black, for a blackout.

@fragment
fn main() -> @location(0) vec4f {
    return vec4f(0.0, 0.0, 0.0, 1.0);
}
