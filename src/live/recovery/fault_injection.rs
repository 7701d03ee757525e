//! Causes a fault on a schedule, to rehearse the recovery from it.

use std::time::Instant;

pub struct FaultInjector {
    /// In seconds. `None` switches the drill off.
    period: Option<f64>,
    last: Option<Instant>,
}

impl FaultInjector {
    pub fn every(period: Option<f64>) -> Self {
        Self { period, last: None }
    }

    /// True once in each period, counted from the first call.
    pub fn is_due(&mut self) -> bool {
        let Some(period) = self.period else { return false };
        let is_due = self.last.get_or_insert_with(Instant::now).elapsed().as_secs_f64() >= period;
        self.last.take_if(|_| is_due);
        is_due
    }
}
