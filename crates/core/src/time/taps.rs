//! Tap tempo.

use super::grid::{BeatGrid, LineFit};

const MAX_TAPS: usize = 12;
/// In seconds. A shorter gap is a bouncing button, and a longer one starts a new series.
const GAPS: std::ops::RangeInclusive<f64> = 0.12..=2.5;
/// A gap that differs from the series' interval by more than this fraction starts a new series.
const NEW_TEMPO_TOLERANCE: f64 = 0.2;

/// The times of the current series of taps, in seconds.
#[derive(Default)]
pub struct TapTempo(Vec<f64>);

impl TapTempo {
    /// Returns the tapped grid, from the second tap of a series on.
    pub fn tap(&mut self, seconds: f64) -> Option<BeatGrid> {
        let gap = self.0.last().map_or(f64::INFINITY, |last| seconds - last);
        if gap < *GAPS.start() {
            return None;
        }
        let kept = match self.0.len() {
            _ if gap > *GAPS.end() => 0,
            2.. if (gap / LineFit::of(&self.0).interval - 1.0).abs() > NEW_TEMPO_TOLERANCE => 0,
            taps => taps.min(MAX_TAPS - 1),
        };
        self.0.drain(..self.0.len() - kept);
        self.0.push(seconds);
        let fit = (self.0.len() > 1).then(|| LineFit::of(&self.0))?;
        Some(BeatGrid { seconds: fit.last, beat: 0.0, bpm: 60.0 / fit.interval })
    }
}
