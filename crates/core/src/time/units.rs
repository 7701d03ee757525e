//! The two units of the show's time.

use std::ops::Sub;

/// A length of time, or a time counted from the start of the first tick.
#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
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
