//! The outside world: one protocol or file format in each module.

pub mod audio;
pub mod control;
pub mod http;
pub mod journal;
pub mod pictures;
pub mod platform;
#[cfg(test)]
mod properties;
pub mod storage;
pub mod trace;
pub mod video;
