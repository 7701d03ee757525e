//! Smooths a change of value over a fixed time.

use super::Range;

/// Long enough to hide the steps of a 7-bit knob, short enough to feel immediate.
const SECONDS: f64 = 0.08;

#[derive(Clone, Copy, Debug)]
pub struct Glide {
    from: f64,
    now: f64,
    to: f64,
    progress: f64,
}

impl Glide {
    pub fn resting(value: f64) -> Self {
        Self { from: value, now: value, to: value, progress: 1.0 }
    }

    /// The value that was set, whether or not the glide has reached it.
    pub fn target(&self) -> f64 {
        self.to
    }

    pub fn glide_to(&mut self, to: f64) {
        if to != self.to {
            *self = Self { from: self.now, now: self.now, to, progress: 0.0 };
        }
    }

    /// Moves on by `seconds` along the curve of `range`.
    pub fn advance(&mut self, seconds: f64, range: Range) -> f64 {
        if self.progress < 1.0 {
            self.progress += seconds / SECONDS;
            self.now = range.between([self.from, self.to], self.progress);
        }
        self.now
    }
}
