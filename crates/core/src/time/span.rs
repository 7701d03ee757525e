//! A length of time, on the clock or in the music.

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Span {
    Seconds(f64),
    Beats(f64),
}

impl Span {
    pub const NONE: Self = Self::Seconds(0.0);

    pub fn seconds(self, bpm: f64) -> f64 {
        match self {
            Self::Seconds(seconds) => seconds,
            Self::Beats(beats) => beats * 60.0 / bpm,
        }
    }

    /// How many of these have passed by that second and that beat.
    pub fn count(self, seconds: f64, beat: f64) -> f64 {
        match self {
            Self::Seconds(length) => seconds / length,
            Self::Beats(length) => beat / length,
        }
    }
}
