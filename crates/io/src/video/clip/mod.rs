//! Reads clips: probing, decoding from any time, keeping frames in memory, and preloading the start of each.
//!
//! A frame is known by its time in the clip, since a file's packets and tags do not reliably count its frames.

mod decoding;
mod ffmpeg_frames;
mod frame_store;
mod hap;
mod packets;
mod pictures;
mod player;
mod preloader;
mod probe;
mod reader;
mod thumbnails;

pub use decoding::{ClipFrame, Decoding, Micros};
#[cfg(test)]
pub(crate) use packets::Timeline;
pub use player::{ClipPlayer, FrameRequest, Preloaded};
pub use preloader::Preloader;
pub(crate) use probe::check_playable;
pub use probe::{check_clip, frame_times};
pub(crate) use thumbnails::Thumbnails;
