//! Small neural networks that hear the drums, the beat and the phrase. The scripts in `training` made their weights.

mod booms;
mod frames;
mod hits;
mod network;
mod phrase;

pub use frames::{BeatGuess, FrameNetworks, Levels, PHASES, SLOWEST_BPM};
pub use hits::HitPicker;
pub use phrase::{BEATS_PER_PHRASE, PhraseNetwork};

use super::spectrum::HOP_SECONDS;

pub const HOPS_PER_FRAME: u64 = 2;
/// The time from one frame of the networks to the next.
pub const FRAME_SECONDS: f64 = HOPS_PER_FRAME as f64 * HOP_SECONDS;
