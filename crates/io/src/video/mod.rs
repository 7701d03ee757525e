//! Video in and out: sources, sinks, and the FFmpeg child process that both use.

mod ffmpeg;
pub mod sink;
pub mod source;

pub use sink::encoder::{Encoder, Recipe, check_stream, is_rendered};
#[cfg(test)]
pub use source::decoder::note;
pub use source::{
    cameras::camera_names,
    clip::{Clip, Due, Numbered},
    feed::Feed,
    probe::{check_clip, probe},
};
