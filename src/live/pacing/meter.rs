//! Measures the frames, and says when the GPU falls behind.

use std::time::{Duration, Instant};

use afterimage_core::size::Size;
use afterimage_io::http::Health;

const WINDOW: Duration = Duration::from_millis(500);
const LATE_REPORTS_EVERY: Duration = Duration::from_secs(10);

pub struct Meter {
    pub health: Health,
    since: Instant,
    /// The milliseconds of each frame since then.
    frames: Vec<f64>,
    /// When dropped ticks were last reported, and their number then.
    reported: (Instant, u64),
    guarded: Option<Instant>,
}

impl Meter {
    pub fn new(canvas: Size) -> Self {
        let (fps, frame_ms, worst_ms, dropped, late_frames, hears_sound, guard_acts) = Default::default();
        let health =
            Health { canvas, scale: 1.0, fps, frame_ms, worst_ms, dropped, late_frames, hears_sound, guard_acts };
        Self { health, since: Instant::now(), frames: Vec::new(), reported: (Instant::now(), 0), guarded: None }
    }

    /// True if that has ended a `WINDOW`, so that the rates are new.
    pub fn frame(&mut self, busy: Duration, dropped: u64, guard_acts: bool) -> bool {
        self.frames.push(1000.0 * busy.as_secs_f64());
        self.health.dropped += dropped;
        if guard_acts && self.guarded.replace(Instant::now()).is_none_or(|last| last.elapsed() > LATE_REPORTS_EVERY) {
            log::info!("The flash guard is dimming the picture");
        }
        self.health.guard_acts = self.guarded.is_some_and(|last| last.elapsed() < WINDOW);
        if self.reported.0.elapsed() > LATE_REPORTS_EVERY {
            let (_, before) = std::mem::replace(&mut self.reported, (Instant::now(), self.health.dropped));
            if let dropped @ 1.. = self.health.dropped - before {
                log::warn!(
                    "the GPU fell behind (ticks dropped: {dropped}); if that goes on, choose a smaller `--size`, or `--governor`"
                );
            }
        }
        let ends = self.since.elapsed() >= WINDOW;
        if ends {
            let count = self.frames.len() as f64;
            self.health.fps = count / std::mem::replace(&mut self.since, Instant::now()).elapsed().as_secs_f64();
            self.health.frame_ms = self.frames.iter().sum::<f64>() / count;
            self.health.worst_ms = self.frames.drain(..).fold(0.0, f64::max);
        }
        ends
    }
}
