//! The schedule of `--lose-gpu-every` and `--panic-every`, which test recovery.

use std::time::Instant;

pub struct FaultInjector {
    /// In seconds. `None` injects no faults.
    period: Option<f64>,
    period_began: Option<Instant>,
}

impl FaultInjector {
    pub fn every(period: Option<f64>) -> Self {
        Self { period, period_began: None }
    }

    /// True once in each period, counted from the first call.
    pub fn is_due(&mut self) -> bool {
        let Some(period) = self.period else { return false };
        self.period_began.get_or_insert_with(Instant::now);
        self.period_began.take_if(|began| began.elapsed().as_secs_f64() >= period).is_some()
    }
}
