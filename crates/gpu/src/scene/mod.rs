//! Runs the passes of the active scenes, and owns their histories and buffers.
//!
//! The `compositor` keeps a `renderer` for each active scene. A renderer records the scene's passes, using its
//! `resources`, `uniforms` and `bind_groups`. A transition and the master bus each have a renderer too, in `given`.

mod bind_groups;
pub mod compositor;
mod given;
mod master_chain;
pub mod prefetch;
pub mod renderer;
mod resources;
mod stage_buffers;
pub mod uniforms;
