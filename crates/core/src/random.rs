//! Random numbers that are the same in every run.

/// A number in `0..1` that depends only on `seed`. It uses SplitMix64, because the standard hasher may change between
/// Rust releases.
pub fn random_unit(seed: u64) -> f64 {
    let mix = |bits: u64, (shift, factor): (u32, u64)| (bits ^ bits >> shift).wrapping_mul(factor);
    let start = seed.wrapping_mul(0x9E37_79B9_7F4A_7C15);
    let bits = [(30, 0xBF58_476D_1CE4_E5B9), (27, 0x94D0_49BB_1331_11EB)].into_iter().fold(start, mix);
    (bits >> 40) as f64 / f64::from(1 << 24)
}
