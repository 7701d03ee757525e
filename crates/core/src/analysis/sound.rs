//! The result of the analysis.

use super::beat::DetectedBeat;

/// The length of [`SoundShape::spectrum`].
pub const SPECTRUM_BARS: usize = 64;
/// The length of [`SoundShape::waveform`].
pub const WAVEFORM_POINTS: usize = 256;
/// The length of [`SoundShape::samples`].
pub const RECENT_SAMPLES: usize = 512;
/// The length of [`SoundShape::bins`].
pub const SPECTRUM_BINS: usize = 256;
/// A level of the spectrum or the bins is its amplitude to this power.
pub(super) const LEVEL_EXPONENT: f32 = 0.6;

/// The result of the analysis for one tick. The default is silence without bands.
#[derive(Clone, Debug)]
pub struct Sound {
    /// The level of each of the analyser's bands, from 0 to 1.
    pub bands: Vec<f32>,
    /// Whether a hit began since the previous tick.
    pub onset: bool,
    /// The drums that were hit since the previous tick.
    pub drums: Drums,
    /// Where the music stands between a breakdown and a drop.
    pub structure: Structure,
    /// The spectral centroid, from 0 for a dull sound to 1 for a bright one.
    pub brightness: f32,
    /// The key's place on the circle of fifths, as a hue: 0 for C major or A minor, and 1/12 more for each sharp. It glides
    /// the shorter way round, so it may wrap from 1 to 0.
    pub key: f32,
    /// `None` until a beat is found, and while beat tracking is off.
    pub beat: Option<DetectedBeat>,
    /// What shaders read.
    pub shape: SoundShape,
    /// What visualisers read beside that.
    pub relative: RelativeLevels,
}

/// The bass, the middle and the treble, each against its average over the last seconds. So 1 is usual, 0.7 is quiet and 1.3 is
/// loud. Silence that lasts gives 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RelativeLevels {
    /// At this moment.
    pub now: [f32; 3],
    /// Smoothed over a few frames.
    pub smoothed: [f32; 3],
}

impl Default for RelativeLevels {
    fn default() -> Self {
        Self { now: [1.0; 3], smoothed: [1.0; 3] }
    }
}

/// Which drums were hit.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Drums {
    /// The bass drum, but not a note of the bass line.
    pub kick: bool,
    /// A snare or a clap.
    pub snare: bool,
    /// A hi-hat, open or closed.
    pub hat: bool,
}

impl Drums {
    /// The drums that either has.
    pub(super) fn union(self, other: Self) -> Self {
        Self { kick: self.kick || other.kick, snare: self.snare || other.snare, hat: self.hat || other.hat }
    }
}

/// The music's course over some bars. Each number is from 0 to 1, and moves smoothly.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Structure {
    /// How full and driving the last bars were, against the last minutes.
    pub energy: f32,
    /// Rises while the music works towards a drop, and falls to 0 at the drop.
    pub build: f32,
    /// Rises to 1 within two bars of the kick's leaving, and falls to 0 when it returns.
    pub breakdown: f32,
    /// Whether the kick has ended a breakdown or a build since the previous tick.
    pub drop: bool,
}

/// The spectrum and the waveform, laid out as the shaders' `sound` uniform. That ends before `samples`.
#[derive(Clone, Copy, Debug, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct SoundShape {
    /// Levels from 0 to 1, evenly spaced in pitch from 40 Hz to 14 kHz.
    pub spectrum: [f32; SPECTRUM_BARS],
    /// About 21 ms of samples, from -1 to 1.
    pub waveform: [f32; WAVEFORM_POINTS],
    /// Levels from 0 to 1, evenly spaced in frequency from 0 to 22.05 kHz.
    pub bins: [f32; SPECTRUM_BINS],
    /// The newest 21 ms, for visualisers. Unlike the `waveform`, they keep their treble and are not triggered.
    pub samples: [f32; RECENT_SAMPLES],
}

/// Which parts of a [`SoundShape`] some effects read. A journal records only those.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct ShapeParts {
    /// Whether [`SoundShape::spectrum`] is read.
    pub spectrum: bool,
    /// Whether [`SoundShape::waveform`] is read.
    pub waveform: bool,
    /// Whether [`SoundShape::bins`] is read.
    pub bins: bool,
    /// Whether [`Sound::relative`] and [`SoundShape::samples`] are read.
    pub visualiser: bool,
}

impl ShapeParts {
    /// The parts that either reads.
    pub fn union(self, other: Self) -> Self {
        Self {
            spectrum: self.spectrum || other.spectrum,
            waveform: self.waveform || other.waveform,
            bins: self.bins || other.bins,
            visualiser: self.visualiser || other.visualiser,
        }
    }
}

impl Default for Sound {
    fn default() -> Self {
        Self {
            bands: Vec::new(),
            onset: false,
            drums: Drums::default(),
            structure: Structure::default(),
            brightness: 0.0,
            key: 0.0,
            beat: None,
            shape: bytemuck::Zeroable::zeroed(),
            relative: RelativeLevels::default(),
        }
    }
}

impl Sound {
    /// Adds the hits of an `earlier` result that no tick has taken.
    pub fn keep_hits_of(&mut self, earlier: &Self) {
        self.onset |= earlier.onset;
        self.drums = self.drums.union(earlier.drums);
        self.structure.drop |= earlier.structure.drop;
    }

    /// The spectrum, the waveform, the bins, the relative levels now and smoothed, and the samples.
    pub fn parts(&mut self) -> [&mut [f32]; 6] {
        let (SoundShape { spectrum, waveform, bins, samples }, RelativeLevels { now, smoothed }) =
            (&mut self.shape, &mut self.relative);
        [spectrum, waveform, bins, now, smoothed, samples]
    }

    /// Forgets the hits, once a tick has taken them.
    pub fn clear_hits(&mut self) {
        (self.onset, self.drums, self.structure.drop) = (false, Drums::default(), false);
    }
}

impl SoundShape {
    /// The amplitude of one of the `bins`, against that of the loudest in the last seconds.
    pub fn amplitude(&self, bin: usize) -> f64 {
        f64::from(self.bins[bin].clamp(0.0, 1.0).powf(LEVEL_EXPONENT.recip()))
    }
}
