//! The two units of the show's time, and a duration in either.

use std::ops::Sub;

/// A length of time, or a time counted from the start of the first tick.
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd)]
pub struct Seconds(pub f64);

impl Sub for Seconds {
    type Output = Self;

    fn sub(self, earlier: Self) -> Self {
        Self(self.0 - earlier.0)
    }
}

/// A length in beats, or a position counted from the first beat.
#[derive(Clone, Copy)]
pub struct Beats(pub f64);

/// A duration that is either fixed or follows the tempo.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TimeSpan {
    /// The same at any tempo.
    Seconds(f64),
    /// Follows the tempo.
    Beats(f64),
}

impl Default for TimeSpan {
    fn default() -> Self {
        Self::Seconds(0.0)
    }
}

impl TimeSpan {
    /// Its length in seconds at a tempo.
    pub fn seconds(self, bpm: f64) -> f64 {
        let seconds = match self {
            Self::Seconds(seconds) => seconds,
            Self::Beats(beats) => beats * 60.0 / bpm,
        };
        // Dividing by -0 would make a fade or a glide run backward for ever.
        seconds.abs()
    }

    /// How many times the duration has passed when the show is at `seconds` and `beat`.
    pub(crate) fn count(self, seconds: f64, beat: f64) -> f64 {
        match self {
            Self::Seconds(length) => seconds / length,
            Self::Beats(length) => beat / length,
        }
    }
}
