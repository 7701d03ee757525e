//! Musical time, and the pacing of ticks against a real clock.

mod clock;
mod date;
mod grid;
mod pacer;
mod span;
mod taps;
mod tempo;

pub use clock::Clock;
pub use date::Date;
pub use grid::Grid;
pub use pacer::Pacer;
pub use span::Span;
pub use taps::Taps;
pub use tempo::{BEATS_PER_BAR, Tempo};
