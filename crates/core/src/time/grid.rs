//! Evenly spaced beats, and fitting them to moments that are nearly so.

/// Beats at a steady tempo, of which `beat` falls at `seconds`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Grid {
    pub seconds: f64,
    pub beat: f64,
    pub bpm: f64,
}

impl Grid {
    pub fn beat_at(self, seconds: f64) -> f64 {
        self.beat + (seconds - self.seconds) * self.bpm / 60.0
    }
}

/// The straight line nearest to a row of moments, by least squares.
pub struct Fit {
    /// When the last moment would have come without jitter.
    pub last: f64,
    pub interval: f64,
    /// The standard error of `interval`.
    pub doubt: f64,
}

impl Fit {
    /// It takes two moments or more.
    pub fn of(moments: &[f64]) -> Self {
        let count = moments.len() as f64;
        let (middle, mean) = ((count - 1.0) / 2.0, moments.iter().sum::<f64>() / count);
        let centred = || moments.iter().enumerate().map(|(n, moment)| (n as f64 - middle, moment - mean));
        let spread: f64 = centred().map(|(n, _)| n * n).sum();
        let interval = centred().map(|(n, moment)| n * moment).sum::<f64>() / spread;
        let misses: f64 = centred().map(|(n, moment)| (moment - n * interval).powi(2)).sum();
        Self { last: mean + middle * interval, interval, doubt: (misses / (count - 2.0).max(1.0) / spread).sqrt() }
    }
}
