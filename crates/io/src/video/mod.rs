//! Video in and out, through FFmpeg as a child process.

mod avfoundation;
mod cameras;
mod clip;
mod codecs;
mod decoder;
mod encoder;
mod feed;
mod ffmpeg;
mod matroska;
mod probe;
pub mod sink;

use std::time::Duration;

pub use cameras::camera_names;
pub use clip::{Clip, Due, Numbered};
#[cfg(test)]
pub use decoder::note;
pub use encoder::{Encoder, Recipe, check_stream, is_rendered};
pub use feed::Feed;
pub use probe::{check_clip, probe};

/// How long a source that has failed rests before it is opened again.
const RETRY: Duration = Duration::from_secs(1);
