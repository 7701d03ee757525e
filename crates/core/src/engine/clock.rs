//! `TickClock`: the engine's time, which is counted in ticks and never read from a real clock.

use crate::time::{Date, Seconds, TickGrid};

/// Motion catches up by no more than this in one tick. Any longer gap is a stall, and no slow frame.
const MAX_STEP: Seconds = Seconds(0.5);

pub struct TickClock {
    grid: TickGrid,
    /// The number of the tick that is running or runs next. Dropped ticks count.
    pub tick: u64,
    /// When the command that is being applied arrived, or when the running tick started.
    pub now: Seconds,
    /// The ticks that were dropped since the last one that ran.
    skipped: u64,
    /// Those of them whose motion the next tick makes up for.
    made_up: u64,
    /// The last `Command::Date`, and when it was applied.
    date: Option<(Date, Seconds)>,
}

impl TickClock {
    pub fn new(tick_rate: f64) -> Self {
        Self { grid: TickGrid::new(tick_rate), tick: 0, now: Seconds(0.0), skipped: 0, made_up: 0, date: None }
    }

    pub fn tick_rate(&self) -> f64 {
        self.grid.rate()
    }

    /// Sets the rate from the next tick on. Call it between ticks.
    pub fn set_tick_rate(&mut self, tick_rate: f64) {
        self.grid = self.grid.with_rate(self.tick, tick_rate);
    }

    pub fn tick_start(&self) -> Seconds {
        self.grid.start_of(self.tick)
    }

    /// The time that this tick covers, including the ticks that were dropped before it.
    pub fn dt(&self) -> Seconds {
        Seconds((self.skipped + 1) as f64 / self.tick_rate())
    }

    pub fn skip(&mut self, ticks: u64) {
        self.tick += ticks;
        self.skipped += ticks;
    }

    pub fn skip_and_make_up(&mut self, ticks: u64) {
        self.skip(ticks);
        self.made_up += ticks;
    }

    /// How many ticks' worth of motion this tick has.
    pub fn span(&self) -> f64 {
        ((self.made_up + 1) as f64).min(MAX_STEP.0 * self.tick_rate()).max(1.0)
    }

    pub fn finish_tick(&mut self) {
        self.tick += 1;
        (self.skipped, self.made_up) = (0, 0);
    }

    pub fn set_date(&mut self, date: Date) {
        self.date = Some((date, self.tick_start()));
    }

    pub fn date(&self) -> Date {
        let Some((date, set_at)) = self.date else { return Date { year: 2000.0, month: 1.0, day: 1.0, second: 0.0 } };
        Date { second: date.second + self.tick_start().0 - set_at.0, ..date }
    }
}
