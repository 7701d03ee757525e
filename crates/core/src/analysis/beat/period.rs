//! Finds the length of a beat, in hops, from how the music repeats itself.

use super::interpolate::interpolate;
use crate::analysis::spectrum::HOP;

/// Eight of the slowest beats.
const LAGS: usize = (12.1 / HOP) as usize;
const MEMORY_SECONDS: f64 = 6.0;
/// Dancers and drummers prefer tempos near this one, within about this many octaves.
const LIKELIEST_BPM: f64 = 132.0;
const OCTAVES: f64 = 1.25;
/// Another tempo must score this much better to replace the one that is held.
const LOYALTY: f32 = 1.15;
const STEP: f64 = 1.001;

pub struct Periods {
    /// The autocorrelation of the rises, with older ones fading.
    likeness: Vec<f32>,
}

impl Default for Periods {
    fn default() -> Self {
        Self { likeness: vec![0.0; LAGS] }
    }
}

impl Periods {
    /// `rises` has the newest first.
    pub fn hear(&mut self, rises: &[f32]) {
        let kept = (-HOP / MEMORY_SECONDS).exp() as f32;
        for (likeness, earlier) in self.likeness.iter_mut().zip(rises) {
            *likeness = *likeness * kept + rises[0] * earlier + 1e-20;
        }
    }

    /// The likeliest period between two, and how strongly the music repeats at it, up to 1.
    pub fn best(&self, [shortest, longest]: [f64; 2], held: Option<f64>) -> Option<(f64, f32)> {
        // A range that leaves the usual tempo out says what is likely instead.
        let usual = Some(60.0 / (LIKELIEST_BPM * HOP)).filter(|usual| (shortest..=longest).contains(usual));
        let likeliest = usual.unwrap_or((shortest * longest).sqrt());
        let periods = std::iter::successors(Some(shortest), |period| Some(period * STEP));
        let scored = periods.take_while(|period| *period <= longest).map(|period| {
            let octaves = (likeliest / period).log2() / OCTAVES;
            let is_held = held.is_some_and(|held| (period / held - 1.0).abs() < 0.03);
            (period, self.score(period) * (-0.5 * octaves * octaves).exp() as f32 * if is_held { LOYALTY } else { 1.0 })
        });
        let (period, _) = scored.max_by(|a, b| a.1.total_cmp(&b.1))?;
        let period = self.sharpen(period).clamp(shortest, longest);
        Some((period, self.repeats(period)))
    }

    fn at(&self, lag: f64) -> f32 {
        interpolate(&self.likeness, lag) / self.likeness[0]
    }

    fn repeats(&self, period: f64) -> f32 {
        let weighted = [(1.0, 0.25), (2.0, 0.25), (3.0, 0.075), (4.0, 0.25), (8.0, 0.25)];
        weighted.into_iter().map(|(beats, weight)| weight * self.at(beats * period)).sum()
    }

    /// A beat repeats over bars, and is divided in two or three. One that is divided much further is too slow.
    fn score(&self, period: f64) -> f32 {
        let divided = self.at(period / 2.0).max(0.5 * self.at(period / 3.0));
        let finer = self.at(period / 8.0).max(0.0);
        self.repeats(period) + 0.075 * divided - 0.1 * finer
    }

    /// Straight lines between hops peak on a hop. Parabolas through the peaks at each beat find the period between them.
    fn sharpen(&self, period: f64) -> f64 {
        let (mut sum, mut weights) = (0.0, 0.0);
        for beats in (1..=8).map(f64::from) {
            let near = (beats * period).round() as usize;
            let Some(around) = self.likeness.get(near - 2..=near + 2) else { break };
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
