//! Reads a series of hops at a fractional index.

/// Linear interpolation between two of `values`. Returns 0 beyond the last pair.
pub fn interpolate(values: &[f32], index: f64) -> f32 {
    let Some([before, after]) = values.get(index as usize..).and_then(<[f32]>::first_chunk) else { return 0.0 };
    before + (after - before) * index.fract() as f32
}
