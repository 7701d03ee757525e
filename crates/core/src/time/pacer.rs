//! Decides how many ticks each frame runs.

use std::time::Duration;

/// How far, in ticks, the show may run ahead of or behind the clock before a frame changes its
/// number of ticks. Without it, a jittery display gets 0 or 2 ticks on half its frames.
const HYSTERESIS: f64 = 0.75;

/// Keeps the tick rate steady on a display of any refresh rate.
pub struct Pacer {
    tick_rate: f64,
    /// `None` without a display.
    refresh_rate: Option<f64>,
    ticks_per_frame: f64,
    /// The ticks that are due by the clock and have not run. Negative while the show is ahead.
    debt: f64,
}

/// What one frame has to do.
#[derive(Debug, PartialEq)]
pub struct DueTicks {
    /// The ticks to run. It may be 0.
    pub ticks: u64,
    /// The ticks to skip, because the machine is too far behind.
    pub dropped: u64,
}

impl Pacer {
    /// Both rates are in hertz, and must be above 0.
    pub fn new(tick_rate: f64, refresh_rate: Option<f64>) -> Self {
        let mut pacer = Self { tick_rate, refresh_rate, ticks_per_frame: 1.0, debt: 0.0 };
        pacer.set_rates(tick_rate, refresh_rate);
        pacer
    }

    /// Adapts to another setlist or display. Without a `refresh_rate`, the last one stays.
    pub fn set_rates(&mut self, tick_rate: f64, refresh_rate: Option<f64>) {
        self.debt *= tick_rate / std::mem::replace(&mut self.tick_rate, tick_rate);
        self.refresh_rate = refresh_rate.or(self.refresh_rate);
        self.ticks_per_frame = self.refresh_rate.map_or(1.0, |refresh_rate| (tick_rate / refresh_rate).max(1.0));
    }

    /// The frames per second of a show that keeps up: the lower of the two rates.
    pub fn frame_rate(&self) -> f64 {
        self.tick_rate / self.ticks_per_frame
    }

    /// How long after the last call to `due` the next tick may run.
    pub fn wait(&self) -> Duration {
        Duration::from_secs_f64((1.0 - HYSTERESIS - self.debt).max(0.0) / self.tick_rate)
    }

    /// Call it once per frame, with the time since the previous call.
    pub fn due(&mut self, elapsed: Duration) -> DueTicks {
        self.debt += elapsed.as_secs_f64() * self.tick_rate;
        let nominal = self.ticks_per_frame.round();
        let owed = if (self.debt - nominal).abs() <= HYSTERESIS + 1e-6 { nominal } else { self.debt.round().max(0.0) };
        self.debt -= owed;
        // At most one extra tick, because more would make the next frame later still.
        let ticks = owed.min((self.ticks_per_frame - 0.05).ceil() + 1.0);
        DueTicks { ticks: ticks as u64, dropped: (owed - ticks) as u64 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ticks(pacer: &mut Pacer, frames: impl Iterator<Item = f64>) -> Vec<u64> {
        frames.map(|seconds| pacer.due(Duration::from_secs_f64(seconds)).ticks).collect()
    }

    #[test]
    fn a_jittery_display_gets_one_tick_a_frame() {
        let frames = (0..600).map(|n| 1.0 / 60.0 + if n % 2 == 0 { -0.009 } else { 0.009 });
        assert_eq!(ticks(&mut Pacer::new(60.0, Some(60.0)), frames), [1; 600]);
    }

    #[test]
    fn speed_is_the_same_on_every_display() {
        for (tick_rate, refresh) in [(60, 144), (60, 30), (60, 50), (240, 60), (30, 60)] {
            let mut pacer = Pacer::new(tick_rate.into(), Some(refresh.into()));
            let total: u64 = ticks(&mut pacer, (0..refresh * 10).map(|_| 1.0 / f64::from(refresh))).iter().sum();
            assert!(total.abs_diff(tick_rate as u64 * 10) <= 1, "{total} ticks at {tick_rate} on {refresh} Hz");
        }
    }

    #[test]
    fn a_slower_display_lowers_the_due_frame_rate_and_costs_no_tick() {
        let mut pacer = Pacer::new(60.0, Some(144.0));
        assert_eq!(pacer.frame_rate(), 60.0);
        pacer.set_rates(60.0, Some(24.0));
        assert_eq!(pacer.frame_rate(), 24.0);
        assert!(ticks(&mut pacer, [1.0 / 24.0; 240].into_iter()).iter().sum::<u64>().abs_diff(600) <= 1);
    }

    #[test]
    fn a_stall_costs_one_extra_tick_and_the_rest_is_dropped() {
        let mut pacer = Pacer::new(60.0, Some(59.94));
        assert_eq!(pacer.due(Duration::from_secs(1)), DueTicks { ticks: 2, dropped: 58 });
        assert_eq!(pacer.due(Duration::from_secs_f64(1.0 / 60.0)), DueTicks { ticks: 1, dropped: 0 });
    }

    #[test]
    fn sleeping_for_the_returned_wait_yields_one_tick() {
        let mut pacer = Pacer::new(60.0, Some(144.0));
        for _ in 0..100 {
            assert_eq!(pacer.due(pacer.wait()).ticks, 1);
        }
        assert!((pacer.wait().as_secs_f64() - 1.0 / 60.0).abs() < 1e-6);
    }
}
