//! Counts bad input that arrives during a show, and logs it at a limited rate.

use std::{
    fmt::Display,
    time::{Duration, Instant},
};

const PERIOD: Duration = Duration::from_secs(5);
const LINES_PER_PERIOD: u32 = 5;
const LONGEST_LINE: usize = 300;

/// One kind of complaint. Its total is logged when it is dropped.
pub struct RateLimitedLog {
    about: &'static str,
    total: u64,
    period_start: Instant,
    lines_in_period: u32,
}

impl RateLimitedLog {
    pub fn about(about: &'static str) -> Self {
        Self { about, total: 0, period_start: Instant::now(), lines_in_period: 0 }
    }

    /// Counts one. `complaint` is formatted only if it is logged.
    pub fn add(&mut self, complaint: impl Display) {
        self.total += 1;
        if self.period_start.elapsed() > PERIOD {
            (self.period_start, self.lines_in_period) = (Instant::now(), 0);
        }
        if self.lines_in_period < LINES_PER_PERIOD {
            self.lines_in_period += 1;
            // The text comes from the network, and must not drive the terminal.
            let line: String = complaint.to_string().chars().filter(|c| !c.is_control()).take(LONGEST_LINE).collect();
            log::warn!("{line} ({} so far: {})", self.about, self.total);
        }
    }
}

impl Drop for RateLimitedLog {
    fn drop(&mut self) {
        if self.total > 0 {
            log::warn!("{} in all: {}", self.about, self.total);
        }
    }
}
