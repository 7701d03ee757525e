//! How a clip is to be decoded, and the frames that result.

use std::sync::Arc;

use anyhow::Result;

use afterimage_core::{plan::Detail, size::Size, video_frame::VideoFrame};

/// A time in a clip, in microseconds from its first frame.
pub type Micros = i64;
pub const SECOND: Micros = 1_000_000;
/// How much of a clip's start is kept decoded. It covers the time in which FFmpeg starts.
pub const HEAD: Micros = 400_000;

/// Frames in the order in which they are shown, each with its start.
pub type Frames = Box<dyn Iterator<Item = Result<(Micros, VideoFrame)>>>;

/// What decides the size and the format of decoded frames.
#[derive(Clone, Copy, PartialEq)]
pub struct Decoding {
    /// The canvas on which they are shown.
    pub canvas: Size,
    /// How the stage draws them.
    pub detail: Detail,
    /// Whether the GPU reads BC textures.
    pub takes_blocks: bool,
}

/// A frame, and the time for which it shows.
#[derive(Clone)]
pub struct ClipFrame {
    /// Inclusive.
    pub start: Micros,
    /// The start of the next frame, or the clip's length.
    pub end: Micros,
    /// What it was decoded for.
    pub detail: Detail,
    /// The same `Arc` for as long as the frame stays in memory.
    pub pixels: Arc<VideoFrame>,
}

impl Decoding {
    /// The width and height that the stage fits a frame to.
    pub(super) fn bounds(&self) -> [f64; 2] {
        [self.canvas.width, self.canvas.height].map(|side| f64::from(side) * f64::from(self.detail.zoom).exp2())
    }

    /// By how much a frame of this size in square pixels is scaled when it is drawn.
    pub(super) fn scale(&self, size: Size) -> f64 {
        let [width, height] = self.bounds();
        let (across, down) = (width / f64::from(size.width), height / f64::from(size.height));
        if self.detail.covers { across.max(down) } else { across.min(down) }
    }

    /// The largest whole number by which such a frame's sides can be divided without a visible loss.
    pub(super) fn reduction(&self, size: Size) -> u32 {
        ((self.scale(size).recip() + 1e-6) as u32).clamp(1, size.width.min(size.height).max(1))
    }
}
