//! Reads a clip's frames in order from any time, whatever its format.

use std::sync::{Arc, atomic::Ordering::Relaxed};

use anyhow::{Context, Result};

use super::{
    decoding::{ClipFrame, Decoding, Frames, Micros, SECOND},
    ffmpeg_frames, hap,
    probe::{ClipInfo, Format, StreamInfo, reports_truncation, truncation_message},
};
use afterimage_core::{
    clip::Clip,
    status::{Status, Topic},
    video_frame::VideoFrame,
};

/// How long before a wanted time a seek goes. In a file without an index a seek lands between keyframes, and the next
/// keyframe may come too late. Each run-up is tried in turn, and at last the file is decoded from its start.
const RUN_UPS: [Micros; 4] = [0, 2 * SECOND, 12 * SECOND, 60 * SECOND];

/// Every method blocks. Dropping it ends its FFmpeg.
pub struct Reader {
    frames: Frames,
    /// The frame that `next` returns. Its end is known only once the frame after it has been decoded.
    coming: Option<(Micros, VideoFrame)>,
    length: Micros,
    pub decoding: Decoding,
}

impl Reader {
    /// Starts at the frame that shows at `from`, or at an earlier one. A file that is cut short is reported to `status`.
    pub fn open(clip: &Clip, info: &ClipInfo, decoding: Decoding, from: Micros, status: &Status) -> Result<Self> {
        let start = |mut frames: Frames| -> Result<Self> {
            Ok(Self { coming: frames.next().transpose()?, frames, length: info.length, decoding })
        };
        let reader = match &info.format {
            Format::Pictures(pictures) => start(pictures.frames(clip, decoding, from)?)?,
            Format::Ffmpeg(stream) => {
                seek(stream, from, |seek| start(stream_frames(clip, stream, &decoding, seek, status)?))?
            }
        };
        Some(reader).filter(|reader| reader.coming.is_some()).context("it has no frames")
    }

    /// The start of the frame that `next` returns. `None` after the last.
    pub fn position(&self) -> Option<Micros> {
        self.coming.as_ref().map(|(start, _)| *start)
    }

    /// The frames leave no gap, and the last one lasts to the clip's end.
    pub fn next(&mut self) -> Result<Option<ClipFrame>> {
        let Some((start, pixels)) = self.coming.take() else { return Ok(None) };
        let after = self.frames.next().transpose()?.map(|(time, frame)| (time.max(start + 1), frame));
        self.coming = after.filter(|(time, _)| *time < self.length);
        let end = self.position().unwrap_or(self.length.max(start + 1));
        Ok(Some(ClipFrame { start, end, detail: self.decoding.detail, pixels: Arc::new(pixels) }))
    }
}

/// `open` takes the timestamp to seek to, or `None` for the start of the file.
fn seek(stream: &StreamInfo, from: Micros, open: impl Fn(Option<Micros>) -> Result<Reader>) -> Result<Reader> {
    let untried = RUN_UPS.iter().enumerate().skip(stream.failed_run_ups.load(Relaxed));
    for (index, run_up) in untried.take_while(|(_, run_up)| stream.is_seekable && from - *run_up > SECOND / 2) {
        if stream.origin.get().is_none() {
            open(None)?;
        }
        let reader = stream.origin.get().and_then(|origin| open(Some(origin + from - run_up)).ok());
        match reader.filter(|reader| reader.position().is_some_and(|first| first <= from)) {
            Some(reader) => return Ok(reader),
            None => stream.failed_run_ups.store(index + 1, Relaxed),
        }
    }
    open(None)
}

/// The frames, with their times counted from the clip's first.
fn stream_frames(
    clip: &Clip,
    stream: &StreamInfo,
    decoding: &Decoding,
    seek: Option<Micros>,
    status: &Status,
) -> Result<Frames> {
    let (path, status) = (clip.path.clone(), status.clone());
    // A seek into the middle of a packet logs the same warnings.
    let on_log_line = move |line: &str| {
        if seek.is_none() && reports_truncation(line) {
            status.error(Topic::TruncatedClip(path.display().to_string()), truncation_message(&path));
        }
    };
    // Blocks cannot be scaled down to save memory.
    let mut frames = match stream.is_plain_hap && decoding.takes_blocks && decoding.detail.zoom >= 0 {
        true => hap::frames(stream, decoding, seek, on_log_line)?,
        false => ffmpeg_frames::frames(stream, decoding, seek, on_log_line)?,
    };
    let Some((timestamp, first)) = frames.next().transpose()? else { return Ok(Box::new(std::iter::empty())) };
    let known = *stream.origin.get_or_init(|| timestamp);
    let origin = if seek.is_some() { known } else { timestamp };
    let frames = [Ok((timestamp, first))].into_iter().chain(frames);
    Ok(Box::new(frames.map(move |frame| frame.map(|(timestamp, frame)| (timestamp.saturating_sub(origin), frame)))))
}
