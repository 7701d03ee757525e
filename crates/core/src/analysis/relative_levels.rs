//! The bass, the middle and the treble, each against its own recent average, as visualisers expect them.

use super::{
    sound::RelativeLevels,
    spectrum::{HOP_SECONDS, Spectrum},
};

/// The edges of the bands, in hertz.
const EDGES: [f64; 4] = [20.0, 320.0, 2800.0, 11025.0];
/// The time constants in seconds.
const AVERAGE: f64 = 4.15;
const ATTACK: f64 = 0.021;
const RELEASE: f64 = 0.048;
/// After this many seconds of silence the averages are forgotten, and the levels return to 1.
const SILENCE_SECONDS: f64 = 3.0;

#[derive(Default)]
pub struct RelativeLevelMeter {
    /// The seconds since the sound began, and since it last was audible.
    heard: f64,
    silent: f64,
    average: [f64; 3],
    smoothed: [f64; 3],
}

impl RelativeLevelMeter {
    /// Takes one hop's spectrum, or `None` for silence.
    pub fn measure(&mut self, spectrum: Option<&Spectrum>) -> RelativeLevels {
        self.silent = if spectrum.is_some() { 0.0 } else { self.silent + HOP_SECONDS };
        if spectrum.is_none() && (self.heard == 0.0 || self.silent > SILENCE_SECONDS) {
            *self = Self::default();
            return RelativeLevels::default();
        }
        self.heard += HOP_SECONDS;
        let share = |time_constant: f64| 1.0 - (-HOP_SECONDS / time_constant).exp();
        let mut levels = RelativeLevels::default();
        for (band, (average, smoothed)) in self.average.iter_mut().zip(&mut self.smoothed).enumerate() {
            let now = spectrum.map_or(0.0, |spectrum| spectrum.tilted_sum([EDGES[band], EDGES[band + 1]]));
            // At first the average is that of all that has been heard, and soon forgets how the sound began.
            *average += (now - *average) * share((0.5 * self.heard).min(AVERAGE));
            *smoothed += (now - *smoothed) * share(if now > *smoothed { ATTACK } else { RELEASE });
            if *average > 0.0 {
                [levels.now[band], levels.smoothed[band]] = [now, *smoothed].map(|level| (level / *average) as f32);
            }
        }
        levels
    }
}
