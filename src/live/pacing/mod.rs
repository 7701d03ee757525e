//! The live show's clock: when ticks are due, how long frames take, and which canvas scale keeps up.

mod governor;
mod meter;

use std::time::{Duration, Instant};

use governor::Governor;
use meter::FrameMeter;

use afterimage_core::{size::Size, time::Pacer};
use afterimage_io::http::Health;

pub struct Pacing {
    pacer: Pacer,
    meter: FrameMeter,
    governor: Governor,
    started: Instant,
    frame_began: Instant,
}

impl Pacing {
    pub fn new(tick_rate: f64, canvas: Size) -> Self {
        let (pacer, now) = (Pacer::new(tick_rate, None), Instant::now());
        Self { pacer, meter: FrameMeter::new(canvas), governor: Governor::default(), started: now, frame_began: now }
    }

    /// Makes this moment the engine's time 0.
    pub fn start(&mut self) {
        self.started = Instant::now();
        self.frame_began = self.started;
    }

    /// The engine's time 0.
    pub fn started(&self) -> Instant {
        self.started
    }

    /// `refresh_rate` is in hertz, and `None` for a headless show.
    pub fn time_to_next_tick(&mut self, tick_rate: f64, refresh_rate: Option<f64>) -> Duration {
        self.pacer.set_rates(tick_rate, refresh_rate);
        self.pacer.wait().saturating_sub(self.frame_began.elapsed())
    }

    /// Returns how many ticks this frame runs, and how many it drops. Call it when all waiting is over.
    pub fn begin_frame(&mut self) -> (u64, u64) {
        let now = Instant::now();
        let due = self.pacer.due(now - std::mem::replace(&mut self.frame_began, now));
        self.meter.add_ticks(&due);
        (due.ticks, due.dropped)
    }

    /// Measures the frame, with the time that it waited for the GPU. Returns true twice a second, when the rates are
    /// new.
    pub fn end_frame(&mut self, gpu_wait: Duration, guard_acts: bool) -> bool {
        self.meter.add_frame(gpu_wait + self.frame_began.elapsed(), guard_acts)
    }

    /// The fields about sound and video are left for the caller to fill in.
    pub fn health(&self) -> Health {
        self.meter.health
    }

    /// The scale that the canvas should change to, if any. Call it once each time that the rates are new.
    pub fn next_scale(&mut self, is_governed: bool) -> Option<f64> {
        let health = &mut self.meter.health;
        let scale = if is_governed { self.governor.scale(health.fps / self.pacer.frame_rate()) } else { 1.0 };
        (std::mem::replace(&mut health.scale, scale) != scale).then_some(scale)
    }

    /// Another scene may be lighter, so the governor soon tries a larger canvas.
    pub fn note_scene_change(&mut self) {
        self.governor.reset_backoff();
    }
}
