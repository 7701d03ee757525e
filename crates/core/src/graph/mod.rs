//! The render graph: turns a scene's stages into as few GPU passes as they allow.
//!
//! 1. `build` makes a node for each stage. Each node names the resources that it reads and writes.
//! 2. `schedule` orders the nodes by those names, and drops the nodes whose results nothing reads.
//! 3. `fuse` merges a node into the next if only that one reads its result. Warps compose as coordinates and all
//!    else acts pixel by pixel, so a whole chain is usually one pass with one texture read.
//! 4. `schedule` assigns scratch textures by their lifetimes.
//! 5. `codegen` writes the WGSL of each pass, and `program` collects the passes for the renderer.

mod accessors;
mod build;
mod check;
mod codegen;
mod foreign;
mod fuse;
mod node;
mod numbers;
mod pass;
mod program;
mod resource;
mod schedule;
#[cfg(test)]
mod tests;
mod touch;

pub use build::histories;
pub use check::check;
pub use foreign::foreign_passes;
pub use pass::{Binding, Pass, Shader, Specialised};
pub use program::{FadeSchedule, Program, ProgramOptions, Route, Schedule, Step, Trace};
pub use resource::{ExtraImage, PassTarget, Resource, Tap, Tick};
