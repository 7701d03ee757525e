//! Finds where the beats fall, by laying a comb of them over the recent hits.

use super::interpolate::interpolate;
use crate::analysis::spectrum::HOP;

const MEMORY_SECONDS: f64 = 5.0;
/// Another place must score this much better to replace the one that is expected.
const LOYALTY: f32 = 1.25;
const PLACES: usize = 128;

/// How much of a beat has passed since the last, at the first of `rises`.
pub fn find(rises: &[f32], period: f64, expected: Option<f64>) -> f64 {
    let score = |phase: f64| {
        let teeth = (0..).map(|beat| (f64::from(beat) + phase) * period).take_while(|age| *age < rises.len() as f64);
        let sum: f32 = teeth.map(|age| interpolate(rises, age) * (-age * HOP / MEMORY_SECONDS).exp() as f32).sum();
        let is_expected = expected.map(|expected| phase - expected).is_some_and(|off| (off - off.round()).abs() < 0.1);
        sum * if is_expected { LOYALTY } else { 1.0 }
    };
    let scored = (0..PLACES).map(|place| place as f64 / PLACES as f64).map(|phase| (phase, score(phase)));
    scored.max_by(|a, b| a.1.total_cmp(&b.1)).map_or(0.0, |(phase, _)| phase)
}
