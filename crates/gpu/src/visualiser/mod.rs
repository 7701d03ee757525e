//! Loads presets, and draws the steps of their visualisers into their stages' buffers.

pub mod checker;
pub mod compiler;
mod geometry;
pub mod loader;
mod pipeline;
pub mod player;
pub mod players;
mod running;
