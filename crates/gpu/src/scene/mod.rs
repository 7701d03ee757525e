//! Runs the passes of the active scenes, and owns their histories and buffers.

pub mod compositor;
pub mod master_chain;
pub mod prefetch;
pub mod renderer;
pub mod resources;
pub mod stage_buffers;
pub mod uniforms;
