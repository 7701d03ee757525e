//! When each tick starts, in a show whose tick rate can change.

use super::Seconds;

/// Ticks at one rate, from the tick at which that rate began. Times are computed and not summed, so they never drift.
#[derive(Clone, Copy)]
pub struct TickGrid {
    first: u64,
    start: Seconds,
    rate: f64,
}

impl TickGrid {
    /// `rate` ticks a second from time 0.
    pub fn new(rate: f64) -> Self {
        Self { first: 0, start: Seconds(0.0), rate }
    }

    /// Ticks a second.
    pub fn rate(&self) -> f64 {
        self.rate
    }

    /// The first tick at this rate.
    pub fn first(&self) -> u64 {
        self.first
    }

    /// When a tick starts that is not before [`Self::first`].
    pub fn start_of(&self, tick: u64) -> Seconds {
        Seconds(self.start.0 + (tick - self.first) as f64 / self.rate)
    }

    /// The grid in which `tick` and those after it come at `rate`.
    pub fn with_rate(self, tick: u64, rate: f64) -> Self {
        if rate == self.rate { self } else { Self { first: tick, start: self.start_of(tick), rate } }
    }
}
