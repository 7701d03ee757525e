//! Video in and out: sources and sinks.

pub mod sink;
pub mod source;

pub use sink::{Encoder, EncoderSettings, check_stream, is_rendered};
pub use source::{Feed, camera_names, check_clip};
