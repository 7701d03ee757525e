//! The power spectrum of the newest sound, and measures of it.

use spectrum_analyzer::{FrequencyLimit, samples_fft_to_spectrum, windows::hann_window};

/// The hop size: the seconds from one analysis window to the next.
pub const HOP: f64 = 1.0 / 120.0;
/// Long enough to tell a kick from a snare, short enough for the bass to answer within three frames.
const WINDOW_SECONDS: f64 = 0.042;
const LONGEST_TRANSFORM: usize = 32768;
/// A tone spreads this many hertz to each side under the window.
const SPREAD: f64 = 3.0 / WINDOW_SECONDS;
const LOWEST_BAR: f64 = 40.0;
const HIGHEST_BAR: f64 = 14000.0;
/// ISF files are written for spectra of sound at 44.1 kHz.
const HIGHEST_BIN: f64 = 22050.0;

pub struct Transform {
    rate: u32,
    weights: Vec<f32>,
    /// The windowed samples, padded with zeros to a power of two.
    padded: Vec<f32>,
}

pub struct Spectrum {
    /// Scaled so that the bins add up to the mean square of the sound.
    power: Vec<f32>,
    hertz_per_bin: f64,
}

impl Transform {
    pub fn new(rate: u32) -> Self {
        let length = ((f64::from(rate) * WINDOW_SECONDS) as usize).clamp(8, LONGEST_TRANSFORM);
        let mut weights = hann_window(&vec![1.0; length]);
        let padded = vec![0.0; length.next_power_of_two()];
        let energy: f32 = weights.iter().map(|weight| weight * weight).sum();
        let scale = (2.0 / (energy * padded.len() as f32)).sqrt();
        weights.iter_mut().for_each(|weight| *weight *= scale);
        Self { rate, weights, padded }
    }

    pub fn window_length(&self) -> usize {
        self.weights.len()
    }

    pub fn spectrum(&mut self, window: &[f32]) -> Spectrum {
        for ((padded, sample), weight) in self.padded.iter_mut().zip(window).zip(&self.weights) {
            *padded = sample * weight;
        }
        let power = match samples_fft_to_spectrum(&self.padded, self.rate, FrequencyLimit::All, None) {
            Ok(spectrum) => spectrum.data().iter().map(|(_, magnitude)| magnitude.val().powi(2)).collect(),
            Err(_) => vec![0.0; self.padded.len() / 2 + 1],
        };
        Spectrum { power, hertz_per_bin: f64::from(self.rate) / self.padded.len() as f64 }
    }
}

impl Spectrum {
    /// The first bin at or above `hertz`.
    fn bin(&self, hertz: f64) -> usize {
        ((hertz / self.hertz_per_bin).ceil() as usize).min(self.power.len())
    }

    /// The root mean square of the sound between two frequencies.
    ///
    /// Near an edge, each bin counts on the side where its neighbourhood's power is centred.
    /// Otherwise automatic gain would raise the skirt of a tone outside the band to full range.
    pub fn amplitude(&self, [low, high]: [f64; 2]) -> f32 {
        let inner = self.bin(low + SPREAD)..self.bin(high - SPREAD);
        let belongs = |bin: &usize| inner.contains(bin) || (low..high).contains(&self.centre_around(*bin));
        (self.bin(low - SPREAD)..self.bin(high + SPREAD)).filter(belongs).map(|bin| self.power[bin]).sum::<f32>().sqrt()
    }

    fn centre_around(&self, bin: usize) -> f64 {
        let hertz = bin as f64 * self.hertz_per_bin;
        let near = self.bin(hertz - SPREAD)..self.bin(hertz + SPREAD);
        let total: f64 = near.clone().map(|bin| f64::from(self.power[bin])).sum();
        let moment: f64 = near.map(|bin| f64::from(self.power[bin]) * bin as f64).sum();
        if total > 0.0 { moment / total * self.hertz_per_bin } else { hertz }
    }

    /// The power per hertz of whatever is not a tone.
    pub fn noise_density(&self) -> f32 {
        let mut bins = self.power[..self.bin(HIGHEST_BAR)].to_vec();
        let middle = bins.len() / 2;
        let median = *bins.select_nth_unstable_by(middle, f32::total_cmp).1;
        // The power of noise in a bin is exponentially distributed, with its median at ln 2 of its mean.
        median / (std::f32::consts::LN_2 * self.hertz_per_bin as f32)
    }

    /// The amplitudes of `N` bands, evenly spaced in pitch.
    pub fn bars<const N: usize>(&self) -> [f32; N] {
        self.slices(|share| LOWEST_BAR * (HIGHEST_BAR / LOWEST_BAR).powf(share))
    }

    /// The amplitudes of `N` bands, evenly spaced in hertz.
    pub fn bins<const N: usize>(&self) -> [f32; N] {
        self.slices(|share| share * HIGHEST_BIN)
    }

    /// `hertz` gives the edge that has a share of the slices under it.
    fn slices<const N: usize>(&self, hertz: impl Fn(f64) -> f64) -> [f32; N] {
        let edge = |bar: usize| hertz(bar as f64 / N as f64) / self.hertz_per_bin + 0.5;
        std::array::from_fn(|bar| {
            let (from, to) = (edge(bar), edge(bar + 1));
            let covered = from as usize..(to.ceil() as usize).min(self.power.len());
            let share = |bin: usize| (to.min(bin as f64 + 1.0) - from.max(bin as f64)) as f32;
            covered.map(|bin| self.power[bin] * share(bin)).sum::<f32>().max(0.0).sqrt()
        })
    }
}
