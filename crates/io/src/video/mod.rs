//! Video in and out: sources, sinks, and the FFmpeg child process that both use.

mod ffmpeg;
pub mod sink;
pub mod source;

pub use sink::{Encoder, Recipe, check_stream, is_rendered};
pub use source::{Feed, camera_names, check_clip};
