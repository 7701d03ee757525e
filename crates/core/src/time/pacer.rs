//! Decides how many ticks each frame runs.

use std::time::Duration;

/// How far, in ticks, the show may run ahead of or behind the clock before a frame changes its
/// number of ticks. Without it, a jittery display gets 0 or 2 ticks on half its frames.
const HYSTERESIS: f64 = 0.75;

/// A frame that takes this many times its due length has missed a refresh.
const LATE: f64 = 1.75;
/// After this many frames on time, a frame may run one more tick again.
const FRAMES_TO_RECOVER: u32 = 30;

/// Keeps the tick rate steady on a display of any refresh rate.
pub struct Pacer {
    tick_rate: f64,
    /// `None` without a display.
    refresh_rate: Option<f64>,
    ticks_per_frame: f64,
    /// The ticks that are due by the clock and have not run. Negative while the show is ahead.
    debt: f64,
    /// How many ticks fewer a frame may run, because frames have been late.
    cut_back: f64,
    frames_on_time: u32,
}

/// What one frame has to do.
#[derive(Debug, PartialEq)]
pub struct DueTicks {
    /// The ticks to run. It may be 0.
    pub ticks: u64,
    /// The ticks to skip, because the machine is behind. The first tick that runs makes up for them.
    pub dropped: u64,
}

impl Pacer {
    /// Both rates are in hertz, and must be above 0.
    pub fn new(tick_rate: f64, refresh_rate: Option<f64>) -> Self {
        let mut pacer =
            Self { tick_rate, refresh_rate, ticks_per_frame: 1.0, debt: 0.0, cut_back: 0.0, frames_on_time: 0 };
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
        let passed = elapsed.as_secs_f64() * self.tick_rate;
        self.debt += passed;
        let nominal = self.ticks_per_frame.round();
        let owed = if (self.debt - nominal).abs() <= HYSTERESIS + 1e-6 { nominal } else { self.debt.round().max(0.0) };
        self.debt -= owed;
        // One extra tick covers a hiccup. On a GPU that stays behind, each tick delays the next frame, so it gets fewer.
        let usual = (self.ticks_per_frame - 0.05).ceil();
        let ticks = owed.min((usual + 1.0 - self.cut_back).max(1.0));
        self.frames_on_time += 1;
        if owed > usual || passed > LATE * self.ticks_per_frame {
            (self.cut_back, self.frames_on_time) = ((self.cut_back + 1.0).min(usual), 0);
        } else if self.frames_on_time == FRAMES_TO_RECOVER {
            (self.cut_back, self.frames_on_time) = ((self.cut_back - 1.0).max(0.0), 0);
        }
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
    fn a_slow_gpu_gets_one_tick_a_frame_and_all_of_them_again_when_it_recovers() {
        for tick_rate in [60, 240] {
            let mut pacer = Pacer::new(tick_rate as f64, Some(60.0));
            let due: Vec<_> = (0..100).map(|_| pacer.due(Duration::from_millis(40))).collect();
            assert!(due[4..].iter().all(|due| due.ticks == 1), "{due:?}");
            assert!(due.iter().map(|due| due.ticks + due.dropped).sum::<u64>().abs_diff(4 * tick_rate) <= 1);
            assert_eq!(ticks(&mut pacer, [1.0 / 60.0; 120].into_iter())[100..], [tick_rate / 60; 20]);
        }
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
