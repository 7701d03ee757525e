//! The bass, the middle and the treble, each against its own recent average.

use super::sound::{SPECTRUM_BINS, SoundShape};

/// The edges of the bands, as indices into `SoundShape::bins`: about 0, 340, 2800 and 11000 Hz.
const EDGES: [usize; 4] = [0, 4, 33, SPECTRUM_BINS / 2];
/// The time constants in seconds.
const AVERAGE: f64 = 4.15;
const ATTACK: f64 = 0.021;
const RELEASE: f64 = 0.048;
/// A band whose average is lower than this is silent.
const SILENCE: f64 = 1e-4;

/// The levels of three bands. 1 is usual, 0.7 is quiet and 1.3 is loud. Silence that lasts gives 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RelativeLevels {
    /// At this moment.
    pub now: [f64; 3],
    /// Smoothed over a few frames.
    pub smoothed: [f64; 3],
}

impl Default for RelativeLevels {
    fn default() -> Self {
        Self { now: [1.0; 3], smoothed: [1.0; 3] }
    }
}

#[derive(Clone, Copy, Default)]
pub(crate) struct RelativeLevelMeter {
    /// The seconds for which it has heard something.
    heard: f64,
    average: [f64; 3],
    smoothed: [f64; 3],
}

impl RelativeLevelMeter {
    /// Takes the sound of the last `seconds`.
    pub fn measure(&mut self, sound: &SoundShape, seconds: f64) -> RelativeLevels {
        // Weighting by frequency keeps a band's lowest bins from drowning the others.
        let weighted = |bin: usize| sound.amplitude(bin) * (bin as f64 + 0.5);
        let now: [f64; 3] = std::array::from_fn(|band| (EDGES[band]..EDGES[band + 1]).map(weighted).sum());
        let is_silent = self.average.iter().chain(&now).all(|level| *level < SILENCE);
        self.heard = if is_silent { 0.0 } else { self.heard + seconds };
        let share = |time_constant: f64| 1.0 - (-seconds / time_constant).exp();
        let mut levels = RelativeLevels::default();
        for (band, now) in now.into_iter().enumerate() {
            let (average, smoothed) = (&mut self.average[band], &mut self.smoothed[band]);
            // At first the average is that of all that has been heard, and forgets the sound's onset soon.
            *average += (now - *average) * share((0.5 * self.heard).clamp(1e-3, AVERAGE));
            *smoothed += (now - *smoothed) * share(if now > *smoothed { ATTACK } else { RELEASE });
            if *average >= SILENCE {
                (levels.now[band], levels.smoothed[band]) = (now / *average, *smoothed / *average);
            }
        }
        levels
    }
}
