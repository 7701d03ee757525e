//! Control sources: MIDI, OSC and Ableton Link.

#[cfg(feature = "link")]
pub mod link;
pub mod midi;
pub mod osc;
