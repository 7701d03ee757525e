//! Beat grids, and the least-squares fit that finds one in jittery times.

/// Beats at a steady tempo, anchored at one point in time.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BeatGrid {
    /// The time of the anchor.
    pub seconds: f64,
    /// The beat count at the anchor. It may have a fraction.
    pub beat: f64,
    /// Beats per minute.
    pub bpm: f64,
}

impl BeatGrid {
    /// The beat count at any time, before or after the anchor.
    pub fn beat_at(self, seconds: f64) -> f64 {
        self.beat + (seconds - self.seconds) * self.bpm / 60.0
    }
}

/// The evenly spaced times that are nearest to a series, by least squares. All fields are in seconds.
pub struct LineFit {
    /// The last time, without its jitter.
    pub last: f64,
    pub interval: f64,
    /// The standard error of `interval`.
    pub interval_error: f64,
}

impl LineFit {
    /// It needs at least two times.
    pub fn of(times: &[f64]) -> Self {
        let count = times.len() as f64;
        let (middle, mean) = ((count - 1.0) / 2.0, times.iter().sum::<f64>() / count);
        let centred = || times.iter().enumerate().map(|(n, time)| (n as f64 - middle, time - mean));
        let squared_indices: f64 = centred().map(|(n, _)| n * n).sum();
        let interval = centred().map(|(n, time)| n * time).sum::<f64>() / squared_indices;
        let squared_residuals: f64 = centred().map(|(n, time)| (time - n * interval).powi(2)).sum();
        let interval_error = (squared_residuals / (count - 2.0).max(1.0) / squared_indices).sqrt();
        Self { last: mean + middle * interval, interval, interval_error }
    }
}
