//! Musical time, the date, and the pacing of ticks against a real clock. Nothing here reads a clock itself.

mod clock;
mod date;
mod grid;
mod pacer;
mod span;
mod taps;
mod tempo;

pub(crate) use clock::Clock;
pub use date::Date;
pub use grid::Grid;
pub use pacer::{DueTicks, Pacer};
pub use span::Span;
pub(crate) use taps::Taps;
pub use tempo::BEATS_PER_BAR;
pub(crate) use tempo::Tempo;
