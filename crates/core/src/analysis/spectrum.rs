//! The power spectrum of the newest window of samples, and measurements on it.

use spectrum_analyzer::{FrequencyLimit, samples_fft_to_spectrum, windows::hann_window};

/// The hop size: the seconds from one analysis window to the next.
pub const HOP_SECONDS: f64 = 1.0 / 120.0;
/// Long enough to tell a kick from a snare, short enough for the bass to answer within three frames.
const WINDOW_SECONDS: f64 = 0.042;
/// In samples.
const MAX_WINDOW: usize = 32768;
/// The Hann window spreads a tone this far to each side.
const LEAKAGE_HERTZ: f64 = 3.0 / WINDOW_SECONDS;
const MIN_BAR_HERTZ: f64 = 40.0;
const MAX_BAR_HERTZ: f64 = 14000.0;
/// ISF files are written for spectra of sound at 44.1 kHz.
const MAX_BIN_HERTZ: f64 = 22050.0;

pub struct Fft {
    rate: u32,
    /// The Hann window, scaled for `Spectrum::power`.
    weights: Vec<f32>,
    /// The windowed samples, padded with zeros to a power of two.
    padded: Vec<f32>,
}

pub struct Spectrum {
    /// Scaled so that the bins add up to the mean square of the sound.
    power: Vec<f32>,
    hertz_per_bin: f64,
}

impl Fft {
    pub fn new(rate: u32) -> Self {
        Self::with_length(rate, ((f64::from(rate) * WINDOW_SECONDS) as usize).clamp(8, MAX_WINDOW))
    }

    /// For windows of `length` samples.
    pub fn with_length(rate: u32, length: usize) -> Self {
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
        let inner = self.bin(low + LEAKAGE_HERTZ)..self.bin(high - LEAKAGE_HERTZ);
        let belongs = |bin: &usize| inner.contains(bin) || (low..high).contains(&self.centre_around(*bin));
        let outer = self.bin(low - LEAKAGE_HERTZ)..self.bin(high + LEAKAGE_HERTZ);
        outer.filter(belongs).map(|bin| self.power[bin]).sum::<f32>().sqrt()
    }

    /// The sum of the magnitudes between two frequencies, each times its frequency. That keeps the lowest from drowning the others.
    pub fn tilted_sum(&self, [low, high]: [f64; 2]) -> f64 {
        (self.bin(low)..self.bin(high))
            .map(|bin| f64::from(self.power[bin].sqrt()) * bin as f64 * self.hertz_per_bin)
            .sum()
    }

    /// The spectral centroid of a bin's neighbourhood, in hertz.
    fn centre_around(&self, bin: usize) -> f64 {
        let hertz = bin as f64 * self.hertz_per_bin;
        let near = self.bin(hertz - LEAKAGE_HERTZ)..self.bin(hertz + LEAKAGE_HERTZ);
        let total: f64 = near.clone().map(|bin| f64::from(self.power[bin])).sum();
        let moment: f64 = near.map(|bin| f64::from(self.power[bin]) * bin as f64).sum();
        if total > 0.0 { moment / total * self.hertz_per_bin } else { hertz }
    }

    /// The noise power per hertz. It is estimated from the median bin, which tones do not affect.
    pub fn noise_density(&self) -> f32 {
        let mut bins = self.power[..self.bin(MAX_BAR_HERTZ)].to_vec();
        let middle = bins.len() / 2;
        let median = *bins.select_nth_unstable_by(middle, f32::total_cmp).1;
        // The power of noise in a bin is exponentially distributed, with its median at ln 2 of its mean.
        median / (std::f32::consts::LN_2 * self.hertz_per_bin as f32)
    }

    /// The amplitudes of `N` bands, evenly spaced in pitch.
    pub fn bars<const N: usize>(&self) -> [f32; N] {
        self.slices(|fraction| MIN_BAR_HERTZ * (MAX_BAR_HERTZ / MIN_BAR_HERTZ).powf(fraction))
    }

    /// The amplitudes of `N` bands, evenly spaced in hertz.
    pub fn bins<const N: usize>(&self) -> [f32; N] {
        self.slices(|fraction| fraction * MAX_BIN_HERTZ)
    }

    /// The amplitudes of `N` adjacent bands. `hertz` maps 0 to the lowest edge and 1 to the highest.
    pub fn slices<const N: usize>(&self, hertz: impl Fn(f64) -> f64) -> [f32; N] {
        let edge = |bar: usize| hertz(bar as f64 / N as f64) / self.hertz_per_bin + 0.5;
        std::array::from_fn(|bar| {
            let (from, to) = (edge(bar), edge(bar + 1));
            let covered = from as usize..(to.ceil() as usize).min(self.power.len());
            let fraction = |bin: usize| (to.min(bin as f64 + 1.0) - from.max(bin as f64)) as f32;
            covered.map(|bin| self.power[bin] * fraction(bin)).sum::<f32>().max(0.0).sqrt()
        })
    }
}
