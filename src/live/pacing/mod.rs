//! Keeps the frames on time.

pub mod governor;
pub mod meter;
