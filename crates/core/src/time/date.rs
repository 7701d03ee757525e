//! The local date and time of day, as formulas and ISF's `DATE` see them.

use serde::{Deserialize, Serialize};

/// A local date and time of day. It serializes as `[year, month, day, second]`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "[f64; 4]", into = "[f64; 4]")]
pub struct Date {
    /// Such as 2026.
    pub year: f64,
    /// From 1 to 12.
    pub month: f64,
    /// Of the month, from 1.
    pub day: f64,
    /// Seconds since midnight.
    pub second: f64,
}

impl From<[f64; 4]> for Date {
    fn from([year, month, day, second]: [f64; 4]) -> Self {
        Self { year, month, day, second }
    }
}

impl From<Date> for [f64; 4] {
    fn from(date: Date) -> Self {
        [date.year, date.month, date.day, date.second]
    }
}
