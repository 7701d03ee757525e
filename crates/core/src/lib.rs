//! Afterimage without a GPU, devices or threads: setlists and effects, the engine, and the render graph.

pub mod analysis;
pub mod asset;
pub mod board;
pub mod command;
pub mod complaint;
pub mod config;
pub mod effect;
pub mod engine;
pub mod files;
pub mod frame;
pub mod fuse;
pub mod glsl;
pub mod param;
pub mod projection;
#[cfg(test)]
mod properties;
pub mod setlist;
pub mod size;
pub mod suggest;
#[cfg(any(test, feature = "testing"))]
pub mod testing;
pub mod time;
pub mod yaml;
