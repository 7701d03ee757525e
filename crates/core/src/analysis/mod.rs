//! Audio analysis: band levels, onsets, what is heard as music, and the spectrum and waveform that shaders read. All
//! constants are in seconds and hertz, so the results do not depend on the sample rate.

mod auto_gain;
mod beat;
mod chroma;
mod mono_mix;
mod music;
#[cfg(test)]
mod music_tests;
mod onset;
mod relative_levels;
mod rhythm;
mod sound;
mod spectrum;
mod structure;
#[cfg(test)]
mod test_music;
#[cfg(test)]
mod tests;
mod timbre;

use std::collections::VecDeque;

use auto_gain::AutoGain;
pub use beat::{DEFAULT_BPM_SEARCH, DetectedBeat};
use chroma::{Chroma, ChromaMeter};
pub use mono_mix::MonoMix;
use music::MusicListener;
use onset::OnsetDetector;
use relative_levels::RelativeLevelMeter;
use rhythm::HOPS_PER_FRAME;
use sound::LEVEL_EXPONENT;
pub use sound::{
    Drums, RECENT_SAMPLES, RelativeLevels, SPECTRUM_BARS, SPECTRUM_BINS, ShapeParts, Sound, SoundShape, Structure,
    WAVEFORM_POINTS,
};
use spectrum::{Fft, HOP_SECONDS, Spectrum};

/// The window of the RMS level: one cycle of the lowest bass.
const LEVEL_SECONDS: f64 = 0.02;
/// The cutoff of the high-pass filter that removes DC offset.
const DC_CUTOFF_HERTZ: f64 = 8.0;
/// A band below this fraction of the whole sound's amplitude holds only spectral leakage and distortion.
const LEAKAGE: f32 = 0.004;
/// The gate rises with the noise floor, up to this many times its setting.
const MAX_HISS: f32 = 10.0;
/// The noise floor is the minimum over this long.
const HISS_SECONDS: f64 = 0.75;

/// A frequency band whose level becomes a signal.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Band {
    /// The lower and the upper edge. `None` is the whole sound.
    pub hertz: Option<[f64; 2]>,
    /// The time constant of a rise, in seconds.
    pub attack: f64,
    /// The time constant of a fall, in seconds.
    pub release: f64,
}

/// The settings of the analysis that may change in any tick.
#[derive(Clone, Copy, Debug)]
pub struct AnalysisSettings {
    /// `/audio/gain`, in decibels.
    pub gain: f64,
    /// `/audio/gate`, in decibels relative to full scale. Quieter sound counts as silence.
    pub gate: f64,
    /// The lowest and the highest tempo to search. With `None`, no beat is reported.
    pub bpm: Option<[f64; 2]>,
}

/// Analyses one mono stream. It works on the caller's thread, with one FFT per 1/120 s of sound.
pub struct Analyser {
    /// The sample rate in hertz.
    rate: f64,
    /// The newest window of samples.
    recent: VecDeque<f32>,
    sample_count: u64,
    hops: u64,
    dc_offset: Option<f32>,
    fft: Fft,
    /// The noise density in each recent hop. Their minimum is the noise floor.
    noise: VecDeque<f32>,
    band_gains: Vec<(Band, AutoGain)>,
    bar_gain: AutoGain,
    bin_gain: AutoGain,
    waveform_gain: AutoGain,
    relative: RelativeLevelMeter,
    onsets: OnsetDetector,
    chroma: ChromaMeter,
    music: MusicListener,
    sound: Sound,
}

impl Analyser {
    /// `rate` is the sample rate in hertz, above 0. [`Sound::bands`] has the order of `bands`.
    pub fn new(rate: u32, bands: &[Band]) -> Self {
        let fft = Fft::new(rate);
        Self {
            rate: rate.into(),
            recent: vec![0.0; fft.window_length()].into(),
            sample_count: 0,
            hops: 0,
            dc_offset: None,
            fft,
            noise: VecDeque::new(),
            band_gains: bands.iter().map(|&band| (band, AutoGain::default())).collect(),
            bar_gain: AutoGain::default(),
            bin_gain: AutoGain::default(),
            waveform_gain: AutoGain::default(),
            relative: RelativeLevelMeter::default(),
            onsets: OnsetDetector::default(),
            chroma: ChromaMeter::new(rate),
            music: MusicListener::default(),
            sound: Sound { bands: vec![0.0; bands.len()], ..Sound::default() },
        }
    }

    /// Replaces the bands. A band that is in both lists keeps its state.
    pub fn set_bands(&mut self, bands: &[Band]) {
        let before = |band: &Band| self.band_gains.iter().zip(&self.sound.bands).find(|((known, _), _)| known == band);
        let kept =
            |band: &Band| before(band).map_or(((*band, AutoGain::default()), 0.0), |(known, value)| (*known, *value));
        (self.band_gains, self.sound.bands) = bands.iter().map(kept).unzip();
    }

    /// Analyses the mono samples that have arrived since the previous tick. Full scale is ±1, and a sample that is not
    /// finite counts as 0.
    pub fn process(&mut self, samples: impl IntoIterator<Item = f32>, settings: AnalysisSettings) -> &Sound {
        let [gain, gate] = [settings.gain, settings.gate].map(|decibels| 10f64.powf(decibels / 20.0) as f32);
        let dc_coefficient = (std::f64::consts::TAU * DC_CUTOFF_HERTZ / self.rate).min(1.0) as f32;
        self.sound.clear_hits();
        for sample in samples {
            let sample = if sample.is_finite() { sample.clamp(-16.0, 16.0) } else { 0.0 };
            let dc_offset = self.dc_offset.get_or_insert(sample);
            // The tiny constant keeps the offset out of the denormal range, where arithmetic is slow.
            *dc_offset += (sample - *dc_offset) * dc_coefficient + 1e-20;
            let sample = (sample - *dc_offset) * gain;
            self.recent.pop_front();
            self.recent.push_back(sample);
            self.chroma.add(sample);
            self.sample_count += 1;
            if self.sample_count as f64 + 0.5 >= (self.hops + 1) as f64 * HOP_SECONDS * self.rate {
                self.hops += 1;
                self.process_hop(gate, settings.bpm);
            }
        }
        let last_frame = (self.hops - self.hops % HOPS_PER_FRAME) as f64 * HOP_SECONDS;
        let since_frame = self.sample_count as f64 / self.rate - last_frame;
        self.sound.beat = settings.bpm.and_then(|bpm| self.music.beat(since_frame, bpm));
        &self.sound
    }

    fn process_hop(&mut self, gate: f32, bpm: Option<[f64; 2]>) {
        let window = &*self.recent.make_contiguous();
        let newest = &window[window.len().saturating_sub((LEVEL_SECONDS * self.rate).ceil() as usize)..];
        let level = (newest.iter().map(|sample| sample * sample).sum::<f32>() / newest.len() as f32).sqrt();
        let spectrum = self.fft.spectrum(window);

        // A window that is still filling would lower the noise floor.
        if self.sample_count < 2 * window.len() as u64 {
            self.noise.clear();
        } else if self.noise.len() as f64 * HOP_SECONDS > HISS_SECONDS {
            self.noise.pop_front();
        }
        self.noise.push_back(spectrum.noise_density());
        let hiss = self.noise.iter().copied().fold(f32::MAX, f32::min);
        let nyquist = self.rate / 2.0;
        let gate_over = |hertz: f64| (2.0 * (hiss * hertz as f32).sqrt()).clamp(gate, gate * MAX_HISS);

        if self.music.is_kick_away() {
            let others = [&mut self.bar_gain, &mut self.bin_gain, &mut self.waveform_gain];
            self.band_gains.iter_mut().map(|(_, gain)| gain).chain(others).for_each(AutoGain::hold);
        }
        let leakage = spectrum.amplitude([0.0, nyquist]) * LEAKAGE;
        for ((band, auto_gain), signal) in self.band_gains.iter_mut().zip(&mut self.sound.bands) {
            let scaled = match band.hertz {
                None => auto_gain.scale(level, gate_over(nyquist)),
                Some(hertz) => auto_gain.scale(spectrum.amplitude(hertz), gate_over(hertz[1] - hertz[0]).max(leakage)),
            };
            *signal = auto_gain::smooth(*signal, scaled, band.attack, band.release);
        }

        let whole_gate = gate_over(nyquist);
        self.sound.onset |= self.onsets.detect(&spectrum, level, whole_gate);
        let is_audible = level > whole_gate;
        self.sound.relative = self.relative.measure(is_audible.then_some(&spectrum));
        if self.hops.is_multiple_of(HOPS_PER_FRAME) {
            let bands = if is_audible { spectrum.bars() } else { [0.0; SPECTRUM_BARS] };
            let chroma = || if is_audible { self.chroma.measure() } else { Chroma::default() };
            self.music.listen(&bands, chroma, gate, bpm, &mut self.sound);
        }
        let gate_gain = (level / whole_gate - 1.0).clamp(0.0, 1.0);
        self.update_spectrum(&spectrum, gate, gate_gain);
        self.update_waveform(gate, gate_gain);
    }

    fn update_spectrum(&mut self, spectrum: &Spectrum, gate: f32, gate_gain: f32) {
        let update = |shown: &mut [f32], amplitudes: &[f32], auto_gain: &mut AutoGain| {
            let full = auto_gain.full_scale(amplitudes.iter().copied().fold(0.0, f32::max), gate);
            for (shown, amplitude) in shown.iter_mut().zip(amplitudes) {
                *shown = auto_gain::smooth(*shown, gate_gain * (amplitude / full).powf(LEVEL_EXPONENT), 0.01, 0.12);
            }
        };
        update(&mut self.sound.shape.spectrum, &spectrum.bars::<SPECTRUM_BARS>(), &mut self.bar_gain);
        update(&mut self.sound.shape.bins, &spectrum.bins::<SPECTRUM_BINS>(), &mut self.bin_gain);
    }

    fn update_waveform(&mut self, gate: f32, gate_gain: f32) {
        let window = &*self.recent.make_contiguous();
        let half = window.len() / 2;
        // Like an oscilloscope, it triggers on the steepest rising zero crossing, so that a steady tone stands still.
        let reach = (half / 16).max(1);
        let rise = |at: usize| window[(at + reach).min(window.len() - 1)] - window[at.saturating_sub(reach)];
        let crossings = (1..half).filter(|&at| window[at - 1] < 0.0 && window[at] >= 0.0);
        let start = crossings.max_by(|&a, &b| rise(a).total_cmp(&rise(b))).unwrap_or(half);
        let shown = &window[start..start + half];
        let full = self.waveform_gain.full_scale(shown.iter().fold(0.0, |peak, sample| sample.abs().max(peak)), gate);
        let SoundShape { waveform, samples, .. } = &mut self.sound.shape;
        for (points, shown) in [(&mut waveform[..], shown), (samples, &window[window.len() - half..])] {
            let count = points.len();
            for (n, point) in points.iter_mut().enumerate() {
                let from = n * half / count;
                let part = &shown[from..((n + 1) * half / count).max(from + 1)];
                *point = gate_gain * part.iter().sum::<f32>() / (part.len() as f32 * full);
            }
        }
    }
}
