//! Estimates the beat's period, in hops, from the autocorrelation of the spectral flux.

use crate::analysis::spectrum::HOP_SECONDS;

/// Eight of the slowest beats.
const LAGS: usize = (12.1 / HOP_SECONDS) as usize;
const MEMORY_SECONDS: f64 = 6.0;
/// The prior over tempos is a log-Gaussian with this centre and a standard deviation of `PRIOR_OCTAVES`. Dancers and
/// drummers prefer tempos near it.
const PRIOR_BPM: f64 = 132.0;
const PRIOR_OCTAVES: f64 = 1.25;
/// Another tempo must score this many times better to replace the current one.
const HYSTERESIS: f32 = 1.15;
/// The ratio of one candidate period to the previous one.
const SEARCH_STEP: f64 = 1.001;

pub struct PeriodEstimator {
    /// By lag in hops. Older flux fades out over `MEMORY_SECONDS`.
    autocorrelation: Vec<f32>,
}

impl Default for PeriodEstimator {
    fn default() -> Self {
        Self { autocorrelation: vec![0.0; LAGS] }
    }
}

impl PeriodEstimator {
    /// Takes one hop. `flux_history` has the newest first.
    pub fn update(&mut self, flux_history: &[f32]) {
        let kept = (-HOP_SECONDS / MEMORY_SECONDS).exp() as f32;
        for (autocorrelation, earlier) in self.autocorrelation.iter_mut().zip(flux_history) {
            *autocorrelation = *autocorrelation * kept + flux_history[0] * earlier + 1e-20;
        }
    }

    /// The most likely period in a range, and its periodicity, which is at most about 1.
    pub fn best(&self, [shortest, longest]: [f64; 2], current: Option<f64>) -> Option<(f64, f32)> {
        // For a range without the preferred tempo, the prior is centred on the range.
        let preferred =
            Some(60.0 / (PRIOR_BPM * HOP_SECONDS)).filter(|preferred| (shortest..=longest).contains(preferred));
        let prior = preferred.unwrap_or((shortest * longest).sqrt());
        let periods = std::iter::successors(Some(shortest), |period| Some(period * SEARCH_STEP));
        let scored = periods.take_while(|period| *period <= longest).map(|period| {
            let octaves = (prior / period).log2() / PRIOR_OCTAVES;
            let is_current = current.is_some_and(|current| (period / current - 1.0).abs() < 0.03);
            let weighted = self.score(period) * (-0.5 * octaves * octaves).exp() as f32;
            (period, weighted * if is_current { HYSTERESIS } else { 1.0 })
        });
        let (period, _) = scored.max_by(|a, b| a.1.total_cmp(&b.1))?;
        let period = self.refine(period).clamp(shortest, longest);
        Some((period, self.periodicity(period)))
    }

    /// The normalised autocorrelation at a lag.
    fn at(&self, lag: f64) -> f32 {
        interpolate(&self.autocorrelation, lag) / self.autocorrelation[0]
    }

    /// How strongly the music repeats after 1, 2, 3, 4 and 8 such periods.
    fn periodicity(&self, period: f64) -> f32 {
        let weighted = [(1.0, 0.25), (2.0, 0.25), (3.0, 0.075), (4.0, 0.25), (8.0, 0.25)];
        weighted.into_iter().map(|(beats, weight)| weight * self.at(beats * period)).sum()
    }

    /// A true beat repeats over bars, and is subdivided in two or three. A period that is subdivided much further is
    /// too long.
    fn score(&self, period: f64) -> f32 {
        let divided = self.at(period / 2.0).max(0.5 * self.at(period / 3.0));
        let finer = self.at(period / 8.0).max(0.0);
        self.periodicity(period) + 0.075 * divided - 0.1 * finer
    }

    /// Linear interpolation peaks only on whole hops. Parabolas through the peaks at each multiple of the period find
    /// the fraction.
    fn refine(&self, period: f64) -> f64 {
        let (mut sum, mut weights) = (0.0, 0.0);
        for beats in (1..=8).map(f64::from) {
            let near = (beats * period).round() as usize;
            let Some(around) = self.autocorrelation.get(near - 2..=near + 2) else { break };
            let peak = (1..=3).max_by(|a, b| around[*a].total_cmp(&around[*b])).unwrap_or(2);
            let [before, top, after] = [peak - 1, peak, peak + 1].map(|lag| f64::from(around[lag]));
            if top > before.max(after).max(0.0) {
                let lag = (near + peak - 2) as f64 + 0.5 * (before - after) / (before - 2.0 * top + after);
                sum += top * beats * lag;
                weights += top * beats * beats;
            }
        }
        if weights > 0.0 { sum / weights } else { period }
    }
}

/// Linear interpolation of `values` at a fractional index. Returns 0 beyond the last pair.
pub fn interpolate(values: &[f32], index: f64) -> f32 {
    let Some([before, after]) = values.get(index as usize..).and_then(<[f32]>::first_chunk) else { return 0.0 };
    before + (after - before) * index.fract() as f32
}
