//! Finds the tempo in a performer's taps.

use super::grid::{Fit, Grid};

const MAX_TAPS: usize = 12;
/// In seconds. A shorter gap is a bouncing button, and a longer one ends the row.
const GAPS: std::ops::RangeInclusive<f64> = 0.12..=2.5;
/// A gap that differs from the row's by more than this share starts a new tempo.
const NEW_TEMPO: f64 = 0.2;

#[derive(Default)]
pub struct Taps(Vec<f64>);

impl Taps {
    /// From the second tap of a row on, gives the beats that were tapped.
    pub fn tap(&mut self, seconds: f64) -> Option<Grid> {
        let gap = self.0.last().map_or(f64::INFINITY, |last| seconds - last);
        if gap < *GAPS.start() {
            return None;
        }
        let kept = match self.0.len() {
            _ if gap > *GAPS.end() => 0,
            2.. if (gap / Fit::of(&self.0).interval - 1.0).abs() > NEW_TEMPO => 0,
            taps => taps.min(MAX_TAPS - 1),
        };
        self.0.drain(..self.0.len() - kept);
        self.0.push(seconds);
        let fit = (self.0.len() > 1).then(|| Fit::of(&self.0))?;
        Some(Grid { seconds: fit.last, beat: 0.0, bpm: 60.0 / fit.interval })
    }
}
