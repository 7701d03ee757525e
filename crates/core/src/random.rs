//! Chance that repeats from one run to the next.

/// A number from 0 to 1 that depends on `seed` alone, by SplitMix64. The standard hasher may change between builds.
pub fn random_unit(seed: u64) -> f64 {
    let stir = |bits: u64, (shift, factor): (u32, u64)| (bits ^ bits >> shift).wrapping_mul(factor);
    let start = seed.wrapping_mul(0x9E37_79B9_7F4A_7C15);
    let bits = [(30, 0xBF58_476D_1CE4_E5B9), (27, 0x94D0_49BB_1331_11EB)].into_iter().fold(start, stir);
    (bits >> 40) as f64 / f64::from(1 << 24)
}
