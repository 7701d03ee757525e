//! A ramp to each new value: a short one that smooths a knob, or a timed one.

use super::Range;
use crate::time::Seconds;

/// Long enough to hide the steps of a 7-bit knob, short enough to feel immediate.
const SMOOTHING: Seconds = Seconds(0.08);

#[derive(Clone, Copy, Debug)]
pub struct Glide {
    from: f64,
    now: f64,
    to: f64,
    progress: f64,
    /// `None` while it only smooths.
    length: Option<Seconds>,
}

impl Glide {
    /// A glide that has arrived at `value`.
    pub fn resting(value: f64) -> Self {
        Self { from: value, now: value, to: value, progress: 1.0, length: None }
    }

    /// The value that was set, whether or not the glide has reached it.
    pub fn target(&self) -> f64 {
        self.to
    }

    /// Whether a glide that was given a length is under way.
    pub fn is_timed(&self) -> bool {
        self.length.is_some() && self.progress < 1.0
    }

    /// How far a timed glide has come, or else the target.
    pub fn glided(&self) -> f64 {
        if self.is_timed() { self.now } else { self.to }
    }

    pub fn glide_to(&mut self, to: f64, length: Option<Seconds>) {
        if to != self.to || length.is_some() || self.is_timed() {
            *self = Self { from: self.now, now: self.now, to, progress: 0.0, length };
        }
    }

    /// Advances by `seconds` along the curve of `range`, and returns the current value.
    pub fn advance(&mut self, seconds: f64, range: Range) -> f64 {
        if self.progress < 1.0 {
            self.progress += seconds / self.length.unwrap_or(SMOOTHING).0;
            self.now = range.value_between([self.from, self.to], self.progress);
        }
        self.now
    }
}
