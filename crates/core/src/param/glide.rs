//! Parameter smoothing: a ramp of fixed duration to each new value.

use super::Range;

/// Long enough to hide the steps of a 7-bit knob, short enough to feel immediate.
const GLIDE_SECONDS: f64 = 0.08;

#[derive(Clone, Copy, Debug)]
pub struct Glide {
    from: f64,
    now: f64,
    to: f64,
    progress: f64,
}

impl Glide {
    /// A glide that has arrived at `value`.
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

    /// Advances by `seconds` along the curve of `range`, and returns the current value.
    pub fn advance(&mut self, seconds: f64, range: Range) -> f64 {
        if self.progress < 1.0 {
            self.progress += seconds / GLIDE_SECONDS;
            self.now = range.value_between([self.from, self.to], self.progress);
        }
        self.now
    }
}
