//! Decides when a render runs a tick, and when it writes a frame.

use afterimage_core::time::TickGrid;

/// In ticks. It keeps a frame that falls exactly on a tick's end from being a rounding error early.
const ROUNDING: f64 = 1e-7;

pub struct Schedule {
    seconds: f64,
    /// `None` if only the last picture is written.
    fps: Option<f64>,
    pub frames: u64,
    /// The grid of the next tick, and those before it.
    grid: TickGrid,
    earlier_grids: Vec<TickGrid>,
    tick: u64,
    frame: u64,
}

impl Schedule {
    pub fn new(seconds: f64, tick_rate: f64, fps: Option<f64>) -> Self {
        let frames = fps.map_or(1, |fps| (seconds * fps).round() as u64);
        Self { seconds, fps, frames, grid: TickGrid::new(tick_rate), earlier_grids: Vec::new(), tick: 0, frame: 0 }
    }

    /// When the next tick, or an earlier one, starts.
    pub fn start_of(&self, tick: u64) -> f64 {
        let grid = [&self.grid].into_iter().chain(self.earlier_grids.iter().rev()).find(|grid| grid.first() <= tick);
        grid.map_or(0.0, |grid| grid.start_of(tick).0)
    }

    /// The start and the end of the next tick.
    pub fn next_tick(&self) -> [f64; 2] {
        [0, 1].map(|step| self.start_of(self.tick + step))
    }

    /// The ticks between the start of the next one and `seconds`.
    fn ticks_until(&self, seconds: f64) -> f64 {
        let first = self.grid.first();
        (seconds - self.start_of(first)) * self.grid.rate() - (self.tick - first) as f64
    }

    fn are_ticks_done(&self) -> bool {
        self.ticks_until(self.seconds) < 0.5
    }

    /// Whether all the ticks that the next frame shows have run.
    pub fn is_frame_due(&self) -> bool {
        let has_its_ticks = |fps| self.ticks_until((self.frame + 1) as f64 / fps) + ROUNDING < 1.0;
        self.frame < self.frames && (self.are_ticks_done() || self.fps.is_some_and(has_its_ticks))
    }

    pub fn is_done(&self) -> bool {
        self.are_ticks_done() && self.frame == self.frames
    }

    /// `tick_rate` is that of the tick after it.
    pub fn finish_tick(&mut self, tick_rate: f64) {
        self.tick += 1;
        if tick_rate != self.grid.rate() {
            self.earlier_grids.push(self.grid);
            self.grid = self.grid.with_rate(self.tick, tick_rate);
        }
    }

    pub fn finish_frame(&mut self) {
        self.frame += 1;
    }
}
