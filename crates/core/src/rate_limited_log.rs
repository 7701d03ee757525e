//! Counts bad input that arrives during a show, and logs it at a limited rate.

use std::{
    fmt::Display,
    time::{Duration, Instant},
};

const PERIOD: Duration = Duration::from_secs(5);
const LINES_PER_PERIOD: u32 = 5;
const MAX_LINE_CHARS: usize = 300;

/// Logs one kind of bad input as warnings, at most 5 in 5 seconds. Dropping it logs the total.
pub struct RateLimitedLog {
    subject: &'static str,
    total: u64,
    period_start: Instant,
    lines_in_period: u32,
}

impl RateLimitedLog {
    /// `subject` names what is counted, in the plural.
    pub fn about(subject: &'static str) -> Self {
        Self { subject, total: 0, period_start: Instant::now(), lines_in_period: 0 }
    }

    /// Counts one, and logs `message` if the rate allows. Otherwise `message` is not even formatted.
    pub fn add(&mut self, message: impl Display) {
        self.total += 1;
        if self.period_start.elapsed() > PERIOD {
            (self.period_start, self.lines_in_period) = (Instant::now(), 0);
        }
        if self.lines_in_period < LINES_PER_PERIOD {
            self.lines_in_period += 1;
            // The text comes from the network, so drop control characters that could drive the terminal.
            let line: String = message.to_string().chars().filter(|c| !c.is_control()).take(MAX_LINE_CHARS).collect();
            log::warn!("{line} ({} so far: {})", self.subject, self.total);
        }
    }
}

impl Drop for RateLimitedLog {
    fn drop(&mut self) {
        if self.total > 0 {
            log::warn!("{} in all: {}", self.subject, self.total);
        }
    }
}
