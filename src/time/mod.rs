//! Musical time, and the pacing of ticks against a real clock.

mod pacer;
mod tempo;

pub use pacer::Pacer;
pub use tempo::Tempo;
