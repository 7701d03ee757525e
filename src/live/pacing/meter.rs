//! Measures the frame rate and frame times, and logs dropped ticks and the flash guard's activity.

use std::time::{Duration, Instant};

use afterimage_core::{size::Size, time::DueTicks};
use afterimage_io::http::Health;

const MEASUREMENT_PERIOD: Duration = Duration::from_millis(500);
const LOG_INTERVAL: Duration = Duration::from_secs(10);

pub struct FrameMeter {
    pub health: Health,
    period_began: Instant,
    /// Of each frame in the current period.
    frame_ms: Vec<f64>,
    /// The ticks that have run and that were dropped in the current period.
    period_ticks: [u64; 2],
    /// When dropped ticks were last checked for the log, and their total then.
    last_check: (Instant, u64),
    guard_last_acted: Option<Instant>,
}

impl FrameMeter {
    pub fn new(canvas: Size) -> Self {
        let (fps, frame_ms, worst_ms, dropped, late_frames, hears_sound, guard_acts) = Default::default();
        let health = Health {
            canvas,
            scale: 1.0,
            step: 1.0,
            fps,
            frame_ms,
            worst_ms,
            dropped,
            late_frames,
            hears_sound,
            guard_acts,
        };
        let now = Instant::now();
        Self {
            health,
            period_began: now,
            frame_ms: Vec::new(),
            period_ticks: [0; 2],
            last_check: (now, 0),
            guard_last_acted: None,
        }
    }

    pub fn add_ticks(&mut self, due: &DueTicks) {
        self.health.dropped += due.dropped;
        self.period_ticks = [self.period_ticks[0] + due.ticks, self.period_ticks[1] + due.dropped];
    }

    /// Returns true if this frame ends a measurement period, and so updates the rates in `health`.
    pub fn add_frame(&mut self, duration: Duration, guard_acts: bool) -> bool {
        let now = Instant::now();
        self.frame_ms.push(1000.0 * duration.as_secs_f64());
        if guard_acts && self.guard_last_acted.replace(now).is_none_or(|last| now - last > LOG_INTERVAL) {
            log::info!("The flash guard is dimming the picture");
        }
        self.health.guard_acts = self.guard_last_acted.is_some_and(|last| now - last < MEASUREMENT_PERIOD);
        if now - self.last_check.0 > LOG_INTERVAL {
            let (_, before) = std::mem::replace(&mut self.last_check, (now, self.health.dropped));
            if let dropped @ 1.. = self.health.dropped - before {
                log::warn!(
                    "the GPU fell behind, so the show took longer steps (ticks dropped: {dropped}); for smoother motion, choose a smaller `--size`, or `--governor`"
                );
            }
        }
        let period = now - self.period_began;
        if period < MEASUREMENT_PERIOD {
            return false;
        }
        let count = self.frame_ms.len() as f64;
        self.period_began = now;
        let [ran, dropped] = std::mem::take(&mut self.period_ticks);
        self.health.step = 1.0 + dropped as f64 / ran.max(1) as f64;
        self.health.fps = count / period.as_secs_f64();
        self.health.frame_ms = self.frame_ms.iter().sum::<f64>() / count;
        self.health.worst_ms = self.frame_ms.drain(..).fold(0.0, f64::max);
        true
    }
}
