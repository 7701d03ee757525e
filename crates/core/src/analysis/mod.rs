//! Turns sound into signals. All lengths are in seconds and hertz, so the sample rate changes nothing.

mod beat;
mod follower;
mod onset;
mod spectrum;
#[cfg(test)]
mod tests;

use std::collections::VecDeque;

pub use beat::Pulse;
use beat::Tracker;
use follower::Follower;
use onset::Onsets;
use spectrum::{HOP, Spectrum, Transform};

/// The stretch over which `level` is measured: one cycle of the lowest bass.
const LEVEL_SECONDS: f64 = 0.02;
/// What lies under this many hertz is an offset, not sound.
const DC_CORNER: f64 = 8.0;
/// A band this far under the whole sound holds only leakage and distortion.
const LEAKAGE: f32 = 0.004;
/// Steady hiss up to this many times the gate counts as silence too.
const LOUDEST_HISS: f32 = 10.0;
const HISS_SECONDS: f64 = 0.75;

pub const SPECTRUM_BARS: usize = 64;
pub const WAVEFORM_POINTS: usize = 256;
pub const SPECTRUM_BINS: usize = 256;

/// A range of frequencies to follow.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Band {
    /// In hertz. `None` is the whole sound.
    pub hertz: Option<[f64; 2]>,
    pub attack: f64,
    pub release: f64,
}

/// What one tick knows of the sound.
#[derive(Clone, Debug)]
pub struct Sound {
    /// From 0 to 1, for each of the analyser's bands.
    pub bands: Vec<f32>,
    /// Whether a hit began since the tick before.
    pub onset: bool,
    /// The beat, once one has been found.
    pub pulse: Option<Pulse>,
    pub shape: Shape,
}

/// The sound as effects draw it.
#[derive(Clone, Copy, Debug, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Shape {
    /// From 0 to 1, low to high, evenly spaced in pitch.
    pub spectrum: [f32; SPECTRUM_BARS],
    /// From -1 to 1.
    pub waveform: [f32; WAVEFORM_POINTS],
    /// From 0 to 1, evenly spaced in hertz.
    pub bins: [f32; SPECTRUM_BINS],
}

/// Which parts of a [`Shape`] some effects read. A journal records only those.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct ShapeParts {
    /// Whether [`Shape::spectrum`] is read.
    pub spectrum: bool,
    /// Whether [`Shape::waveform`] is read.
    pub waveform: bool,
    /// Whether [`Shape::bins`] is read.
    pub bins: bool,
}

impl ShapeParts {
    /// The parts that either reads.
    pub fn union(self, other: Self) -> Self {
        Self {
            spectrum: self.spectrum || other.spectrum,
            waveform: self.waveform || other.waveform,
            bins: self.bins || other.bins,
        }
    }
}

/// In the order of [`Shape::parts`].
impl From<ShapeParts> for [bool; 3] {
    fn from(parts: ShapeParts) -> Self {
        [parts.spectrum, parts.waveform, parts.bins]
    }
}

impl Default for Sound {
    fn default() -> Self {
        Self { bands: Vec::new(), onset: false, pulse: None, shape: bytemuck::Zeroable::zeroed() }
    }
}

impl Shape {
    /// The spectrum, the waveform and the bins.
    pub fn parts(&mut self) -> [&mut [f32]; 3] {
        [&mut self.spectrum, &mut self.waveform, &mut self.bins]
    }
}

/// How to listen.
#[derive(Clone, Copy, Debug)]
pub struct Trim {
    /// `/audio/gain` and `/audio/gate`, in decibels.
    pub gain: f64,
    pub gate: f64,
    /// The tempos among which to look for the beat, if it is wanted.
    pub bpm: Option<[f64; 2]>,
}

pub struct Analyser {
    rate: f64,
    /// The newest window of samples.
    recent: VecDeque<f32>,
    heard: u64,
    hops: u64,
    offset: Option<f32>,
    transform: Transform,
    /// The noise density at each recent hop. Their least is the hiss.
    noise: VecDeque<f32>,
    followers: Vec<(Band, Follower)>,
    loudest_bar: Follower,
    loudest_bin: Follower,
    loudest_sample: Follower,
    onsets: Onsets,
    tracker: Tracker,
    sound: Sound,
}

impl Analyser {
    pub fn new(rate: u32, bands: &[Band]) -> Self {
        let transform = Transform::new(rate);
        Self {
            rate: rate.into(),
            recent: vec![0.0; transform.window_length()].into(),
            heard: 0,
            hops: 0,
            offset: None,
            transform,
            noise: VecDeque::new(),
            followers: bands.iter().map(|&band| (band, Follower::default())).collect(),
            loudest_bar: Follower::default(),
            loudest_bin: Follower::default(),
            loudest_sample: Follower::default(),
            onsets: Onsets::default(),
            tracker: Tracker::default(),
            sound: Sound { bands: vec![0.0; bands.len()], ..Sound::default() },
        }
    }

    /// Follows other bands from now on. Those that it followed already go on as they were.
    pub fn retune(&mut self, bands: &[Band]) {
        let before = |band: &Band| self.followers.iter().zip(&self.sound.bands).find(|((known, _), _)| known == band);
        let going_on =
            |band: &Band| before(band).map_or(((*band, Follower::default()), 0.0), |(known, value)| (*known, *value));
        (self.followers, self.sound.bands) = bands.iter().map(going_on).unzip();
    }

    /// Takes the mono samples that came since the tick before.
    pub fn hear(&mut self, samples: impl IntoIterator<Item = f32>, trim: Trim) -> &Sound {
        let [gain, gate] = [trim.gain, trim.gate].map(|decibels| 10f64.powf(decibels / 20.0) as f32);
        let drift = (std::f64::consts::TAU * DC_CORNER / self.rate).min(1.0) as f32;
        self.sound.onset = false;
        for sample in samples {
            let sample = if sample.is_finite() { sample.clamp(-16.0, 16.0) } else { 0.0 };
            let offset = self.offset.get_or_insert(sample);
            // The tiny constant keeps the offset out of the denormal range, where arithmetic is slow.
            *offset += (sample - *offset) * drift + 1e-20;
            self.recent.pop_front();
            self.recent.push_back((sample - *offset) * gain);
            self.heard += 1;
            if self.heard as f64 + 0.5 >= (self.hops + 1) as f64 * HOP * self.rate {
                self.hops += 1;
                self.hop(gate, trim.bpm);
            }
        }
        self.sound.pulse =
            trim.bpm.and_then(|_| self.tracker.pulse(self.heard as f64 / self.rate - self.hops as f64 * HOP));
        &self.sound
    }

    fn hop(&mut self, gate: f32, bpm: Option<[f64; 2]>) {
        let window = &*self.recent.make_contiguous();
        let newest = &window[window.len().saturating_sub((LEVEL_SECONDS * self.rate).ceil() as usize)..];
        let level = (newest.iter().map(|sample| sample * sample).sum::<f32>() / newest.len() as f32).sqrt();
        let spectrum = self.transform.spectrum(window);

        // A window that is still filling would pass for a quiet moment.
        if self.heard < 2 * window.len() as u64 {
            self.noise.clear();
        } else if self.noise.len() as f64 * HOP > HISS_SECONDS {
            self.noise.pop_front();
        }
        self.noise.push_back(spectrum.noise_density());
        let hiss = self.noise.iter().copied().fold(f32::MAX, f32::min);
        let nyquist = self.rate / 2.0;
        let gate_over = |hertz: f64| (2.0 * (hiss * hertz as f32).sqrt()).clamp(gate, gate * LOUDEST_HISS);

        let leakage = spectrum.amplitude([0.0, nyquist]) * LEAKAGE;
        for ((band, follower), signal) in self.followers.iter_mut().zip(&mut self.sound.bands) {
            let scaled = match band.hertz {
                None => follower.scale(level, gate_over(nyquist)),
                Some(hertz) => follower.scale(spectrum.amplitude(hertz), gate_over(hertz[1] - hertz[0]).max(leakage)),
            };
            *signal = follower::glide(*signal, scaled, band.attack, band.release);
        }

        let whole_gate = gate_over(nyquist);
        self.sound.onset |= self.onsets.detect(&spectrum, level, whole_gate);
        match bpm {
            Some(bpm) => self.tracker.hear(&spectrum, level, whole_gate, bpm),
            None if self.sound.pulse.is_some() => self.tracker = Tracker::default(),
            None => {}
        }
        let open = (level / whole_gate - 1.0).clamp(0.0, 1.0);
        self.draw_spectrum(&spectrum, gate, open);
        self.draw_waveform(gate, open);
    }

    fn draw_spectrum(&mut self, spectrum: &Spectrum, gate: f32, open: f32) {
        let draw = |shown: &mut [f32], amplitudes: &[f32], loudest: &mut Follower| {
            let full = loudest.full_scale(amplitudes.iter().copied().fold(0.0, f32::max), gate);
            for (shown, amplitude) in shown.iter_mut().zip(amplitudes) {
                *shown = follower::glide(*shown, open * (amplitude / full).powf(0.6), 0.01, 0.12);
            }
        };
        draw(&mut self.sound.shape.spectrum, &spectrum.bars::<SPECTRUM_BARS>(), &mut self.loudest_bar);
        draw(&mut self.sound.shape.bins, &spectrum.bins::<SPECTRUM_BINS>(), &mut self.loudest_bin);
    }

    fn draw_waveform(&mut self, gate: f32, open: f32) {
        let window = &*self.recent.make_contiguous();
        let half = window.len() / 2;
        // Starting where the sound rises most across zero holds a steady tone still.
        let reach = (half / 16).max(1);
        let rise = |at: usize| window[(at + reach).min(window.len() - 1)] - window[at.saturating_sub(reach)];
        let crossings = (1..half).filter(|&at| window[at - 1] < 0.0 && window[at] >= 0.0);
        let start = crossings.max_by(|&a, &b| rise(a).total_cmp(&rise(b))).unwrap_or(half);
        let shown = &window[start..start + half];
        let full = self.loudest_sample.full_scale(shown.iter().fold(0.0, |most, sample| sample.abs().max(most)), gate);
        for (n, point) in self.sound.shape.waveform.iter_mut().enumerate() {
            let from = n * half / WAVEFORM_POINTS;
            let part = &shown[from..((n + 1) * half / WAVEFORM_POINTS).max(from + 1)];
            *point = open * part.iter().sum::<f32>() / (part.len() as f32 * full);
        }
    }
}
