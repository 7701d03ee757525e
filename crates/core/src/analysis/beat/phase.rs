//! Estimates the beat's phase by matching a comb filter against the recent spectral flux.

use super::period::interpolate;
use crate::analysis::spectrum::HOP_SECONDS;

const MEMORY_SECONDS: f64 = 5.0;
/// Another phase must score this many times better to replace the expected one.
const HYSTERESIS: f32 = 1.25;
const CANDIDATES: usize = 128;

/// The fraction of a beat that has passed at the first of `flux_history`, which is the newest. `period` is in hops.
pub fn find(flux_history: &[f32], period: f64, expected: Option<f64>) -> f64 {
    let score = |phase: f64| {
        let teeth =
            (0..).map(|beat| (f64::from(beat) + phase) * period).take_while(|age| *age < flux_history.len() as f64);
        let sum: f32 =
            teeth.map(|age| interpolate(flux_history, age) * (-age * HOP_SECONDS / MEMORY_SECONDS).exp() as f32).sum();
        let is_expected = expected.map(|expected| phase - expected).is_some_and(|off| (off - off.round()).abs() < 0.1);
        sum * if is_expected { HYSTERESIS } else { 1.0 }
    };
    let scored = (0..CANDIDATES).map(|n| n as f64 / CANDIDATES as f64).map(|phase| (phase, score(phase)));
    scored.max_by(|a, b| a.1.total_cmp(&b.1)).map_or(0.0, |(phase, _)| phase)
}
