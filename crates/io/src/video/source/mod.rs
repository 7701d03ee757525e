//! Video sources: the [`VideoSource`] trait, and the clips, cameras and incoming streams that implement it.
//!
//! To add a kind of source, implement the trait in a new file here and select it in `open.rs`.

mod avfoundation;
mod cameras;
mod clip;
mod decoder;
mod feed;
mod open;
mod probe;

use std::{sync::Arc, time::Duration};

use anyhow::Result;
pub use cameras::camera_names;
#[cfg(test)]
pub(crate) use decoder::parse_showinfo;
pub use feed::Feed;
pub use open::{clip_path, is_live, open_source};
pub use probe::{ClipInfo, check_clip, probe_clip};

use afterimage_core::{playhead::Playhead, video_frame::VideoFrame};

/// How long a failed source waits before it is opened again.
const RETRY_INTERVAL: Duration = Duration::from_secs(1);

/// Supplies the frames of one clip, camera or incoming stream.
///
/// The performance thread calls these methods, so a source opens and decodes on a thread of its own. After a failure it
/// reports to the show's status and retries. Dropping a source closes it without blocking.
pub trait VideoSource: Send {
    /// Returns the requested frame, or `None` before the first one has arrived. A live source ignores `request`, and
    /// returns its newest frame at once. Only a blocking request can fail.
    fn frame(&mut self, request: FrameRequest) -> Result<Option<NumberedFrame>>;

    /// Goes back to the first frame and waits there for the next request. Does nothing for a live source.
    fn rewind(&mut self) {}

    /// How many frames were decoded too late for [`FrameRequest::Nearest`] since the last call.
    fn take_late_frames(&mut self) -> u64 {
        0
    }
}

/// Which frame a tick wants from a [`VideoSource`], and whether it can wait for it.
#[derive(Clone, Copy)]
pub enum FrameRequest {
    /// The decoded frame that is nearest to the playhead. Never blocks, so a live show uses it.
    Nearest(Playhead),
    /// The frame at the playhead. Blocks until that is decoded.
    Exact(Playhead),
    /// The frame with this [`NumberedFrame::number`]. Blocks until that is decoded.
    Number(u64),
}

/// A frame, with the number by which a replay can request it again.
#[derive(Clone)]
pub struct NumberedFrame {
    /// Counts from 0, and keeps counting when the clip loops. Always 0 for a live source, which is never replayed.
    pub number: u64,
    /// The pixels. A source returns the same `Arc` for as long as the frame stays the same.
    pub frame: Arc<VideoFrame>,
}
