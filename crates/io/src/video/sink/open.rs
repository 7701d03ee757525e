//! Chooses the kind of sink for an entry of the config's `streams`.

use super::{encoder, stream::Destination};
use afterimage_core::{config::StreamConfig, size::Size};

/// Describes how to send frames of `size` at `fps` to `stream`. Opens nothing, and never blocks.
pub fn stream_destination(stream: &StreamConfig, size: Size, fps: f64) -> Destination {
    encoder::destination(stream, size, fps)
}
