//! Afterimage without a GPU, devices or threads: setlists and effects, the engine, and the render graph.

pub mod alignment;
pub mod analysis;
pub mod asset;
pub mod clip;
pub mod command;
pub mod config;
pub mod connection;
pub mod control;
pub mod cue;
pub mod diagnostic;
pub mod dmx;
pub mod effect;
pub mod engine;
pub mod files;
pub mod folders;
pub mod frame_format;
pub mod graph;
pub mod image_file;
pub mod import;
pub mod leds;
pub mod lut;
pub mod param;
pub mod plan;
pub mod projection;
#[cfg(test)]
mod properties;
pub mod random;
pub mod rate_limited_log;
mod set_value;
pub mod setlist;
pub mod shader_size;
pub mod size;
pub mod stage_state;
pub mod status;
pub mod suggest;
#[cfg(any(test, feature = "testing"))]
pub mod testing;
pub mod text;
pub mod time;
pub mod video_frame;
pub mod visualiser;
pub mod yaml;
