//! Onset detection by spectral flux, with a threshold that adapts to the recent flux.

use std::collections::VecDeque;

use super::{
    auto_gain::AutoGain,
    spectrum::{HOP_SECONDS, Spectrum},
};

const BANDS: usize = 20;
/// Each band is compared with its maximum over this many hops, leaving out the newest. That hides the flutter of low
/// tones and of noise, and lets a hit that spans two hops count in full.
const HISTORY_HOPS: usize = 6;
/// Bands more than this factor below the recent peak count for little.
const DYNAMIC_RANGE: f32 = 40.0;
/// The threshold is this plus `MEAN_FLUX_FACTOR` times the mean flux.
const MIN_FLUX: f32 = 1.2;
const MEAN_FLUX_FACTOR: f32 = 2.5;
const MEAN_FLUX_SECONDS: f64 = 0.5;
const MIN_GAP_SECONDS: f64 = 0.09;

#[derive(Default)]
pub struct OnsetDetector {
    /// The band amplitudes and the level of each recent hop, newest first.
    past: VecDeque<([f32; BANDS], f32)>,
    loudness: AutoGain,
    mean_flux: f32,
    /// Whether the flux was above the threshold in the previous hop.
    rising: bool,
    /// Whether it crossed the threshold in the previous hop.
    began: bool,
    /// The time until another onset may begin.
    refractory_seconds: f64,
}

impl OnsetDetector {
    /// Takes one hop, and returns whether a hit began in the previous one.
    pub fn detect(&mut self, spectrum: &Spectrum, level: f32, gate: f32) -> bool {
        let bands: [f32; BANDS] = spectrum.bars();
        let floor = (self.loudness.full_scale(level, gate) / DYNAMIC_RANGE).max(gate / 2.0);
        let earlier = || self.past.iter().skip(1);
        let flux_in = |band: usize| {
            let before = earlier().map(|(bands, _)| bands[band]).fold(0.0, f32::max);
            ((bands[band] + floor) / (before + floor)).ln().max(0.0)
        };
        let flux: f32 = (0..BANDS).map(flux_in).sum();
        // A sound that is cut off causes as much flux as one that starts. One hop later, the level tells them apart.
        let quietest = self.past.iter().skip(2).map(|(_, level)| *level).reduce(f32::min);
        let ended = quietest.is_some_and(|before| level < 0.85 * before);
        let hit = self.began && !ended;
        let rising = flux > MIN_FLUX + MEAN_FLUX_FACTOR * self.mean_flux && level > gate;
        self.began = rising && !self.rising && self.refractory_seconds <= 0.0;
        self.rising = rising;
        self.refractory_seconds = if hit { MIN_GAP_SECONDS } else { self.refractory_seconds - HOP_SECONDS };
        self.mean_flux += (flux.min(2.0 * MIN_FLUX) - self.mean_flux) * (HOP_SECONDS / MEAN_FLUX_SECONDS) as f32;
        self.past.truncate(HISTORY_HOPS - 1);
        self.past.push_front((bands, level));
        hit
    }
}
