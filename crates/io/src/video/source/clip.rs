//! A looping clip, decoded a few frames ahead on its own thread.

use std::{
    collections::VecDeque,
    ffi::OsString,
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use anyhow::{Context, Error, Result, ensure};
use parking_lot::{Condvar, Mutex, MutexGuard};

use super::{
    FrameRequest, NumberedFrame, RETRY_INTERVAL, VideoSource,
    decoder::Decoder,
    probe::{cannot_play, probe_clip, reports_truncation, truncation_message},
};
use crate::ffmpeg;
use afterimage_core::status::{Status, Topic};

/// Includes the frame on screen.
const QUEUED_FRAMES: usize = 4;
const FRAME_TIMEOUT: Duration = Duration::from_secs(30);
/// In a live show, a decoder that is further behind than this stops catching up and continues from where it is.
const MAX_LAG_SECONDS: f64 = 2.0;
/// In seconds. Containers round their timestamps to a millisecond.
const TIMESTAMP_TOLERANCE: f64 = 0.0006;

pub struct Clip {
    path: PathBuf,
    status: Status,
    playing: DecodeThread,
    /// A second decoder that waits at the first frame, so that a restart is instant.
    standby: Option<DecodeThread>,
    /// The last playhead's `start_tick`. `None` while the clip waits at its first frame.
    start_tick: Option<u64>,
    /// The last frame returned, which stays on screen while the queue is empty.
    shown: Option<NumberedFrame>,
    late_frames: u64,
}

/// Decodes the clip from its first frame, and stops when this handle is dropped.
struct DecodeThread(Arc<SharedQueue>);

#[derive(Default)]
struct SharedQueue {
    queue: Mutex<FrameQueue>,
    changed: Condvar,
}

#[derive(Default)]
struct FrameQueue {
    /// Each frame with its start time in seconds, which keeps rising when the clip loops.
    frames: VecDeque<(f64, NumberedFrame)>,
    request: Option<FrameRequest>,
    clip_seconds: f64,
    /// The lag that the decoder has given up catching up on.
    skipped_seconds: f64,
    late_frames: u64,
    error: Option<String>,
    is_closed: bool,
}

impl Clip {
    pub fn open(path: PathBuf, status: Status) -> Self {
        let playing = DecodeThread::start(&path, &status);
        Self { path, status, playing, standby: None, start_tick: None, shown: None, late_frames: 0 }
    }

    fn restart(&mut self) {
        self.playing = self.standby.take().unwrap_or_else(|| DecodeThread::start(&self.path, &self.status));
    }

    /// Whether `request` goes back in the clip. A decoder can only go forward.
    fn needs_restart(&mut self, request: FrameRequest) -> bool {
        match request {
            FrameRequest::Nearest(playhead) | FrameRequest::Exact(playhead) => {
                self.start_tick.replace(playhead.start_tick).is_some_and(|previous| previous != playhead.start_tick)
            }
            FrameRequest::Number(number) => self.playing.0.lock().current().is_some_and(|first| first.number > number),
        }
    }
}

impl VideoSource for Clip {
    fn frame(&mut self, request: FrameRequest) -> Result<Option<NumberedFrame>> {
        if self.needs_restart(request) {
            self.restart();
        }
        let shared = &self.playing.0;
        let mut queue = shared.lock();
        queue.request = Some(request);
        queue.drop_past_frames();
        shared.changed.notify_all();
        if !matches!(request, FrameRequest::Nearest(_)) {
            // The first frame is known to be the right one only when a second is queued that is not yet due.
            shared.changed.wait_while(&mut queue, |queue| queue.frames.len() < 2 && queue.error.is_none());
            return queue.error.clone().map_or(Ok(queue.current()), |error| Err(Error::msg(error)));
        }
        self.late_frames += std::mem::take(&mut queue.late_frames);
        let current = queue.current();
        drop(queue);
        self.shown = current.or(self.shown.take());
        if self.shown.is_some() && self.standby.is_none() {
            self.standby = Some(DecodeThread::start(&self.path, &self.status));
        }
        Ok(self.shown.clone())
    }

    fn rewind(&mut self) {
        if self.start_tick.take().is_some() {
            self.restart();
            self.shown = None;
        }
    }

    fn take_late_frames(&mut self) -> u64 {
        std::mem::take(&mut self.late_frames)
    }
}

impl FrameQueue {
    /// The requested time, on the clock of `frames`.
    fn position(&self) -> f64 {
        let Some(FrameRequest::Nearest(playhead) | FrameRequest::Exact(playhead)) = self.request else { return 0.0 };
        playhead.position(self.clip_seconds) - self.skipped_seconds
    }

    fn is_due(&self, seconds: f64, number: u64) -> bool {
        match self.request {
            Some(FrameRequest::Number(requested)) => number <= requested,
            Some(_) => seconds <= self.position() + TIMESTAMP_TOLERANCE,
            None => false,
        }
    }

    /// Drops each frame whose successor is due.
    fn drop_past_frames(&mut self) {
        while self.frames.get(1).is_some_and(|(seconds, next)| self.is_due(*seconds, next.number)) {
            self.frames.pop_front();
        }
    }

    fn current(&self) -> Option<NumberedFrame> {
        self.frames.front().map(|(_, frame)| frame.clone())
    }
}

impl DecodeThread {
    fn start(path: &Path, status: &Status) -> Self {
        let (shared, path, status) = (Arc::<SharedQueue>::default(), path.to_owned(), status.clone());
        let handle = Self(shared.clone());
        std::thread::spawn(move || {
            while let Err(error) = shared.decode(&path, &status) {
                shared.lock().error = Some(format!("{error:#}"));
                shared.changed.notify_all();
                std::thread::sleep(RETRY_INTERVAL);
                if shared.lock().is_closed {
                    return;
                }
                status.error(Topic::Clip(path.display().to_string()), format!("{error:#}"));
            }
        });
        handle
    }
}

impl Drop for DecodeThread {
    fn drop(&mut self) {
        self.0.lock().is_closed = true;
        self.0.changed.notify_all();
    }
}

impl SharedQueue {
    fn lock(&self) -> MutexGuard<'_, FrameQueue> {
        self.queue.lock()
    }

    /// Fills the queue until it is closed.
    fn decode(&self, path: &Path, status: &Status) -> Result<()> {
        let (info, name) = (probe_clip(path)?, path.display().to_string());
        self.lock().clip_seconds = info.seconds;
        let codec = info.decoder.into_iter().flat_map(|decoder| ["-c:v", decoder]);
        let options = ["-stream_loop", "-1"].into_iter().chain(codec).chain(["-i"]);
        let input: Vec<_> = options.map(OsString::from).chain([ffmpeg::file_url(path)]).collect();
        let (mut number, mut seconds, mut interval) = (0, self.lock().position(), 0.0);
        // FFmpeg cannot seek in every kind of file. It then exits after one loop, and is started again.
        loop {
            let (message, topic, reporter) =
                (truncation_message(path), Topic::TruncatedClip(name.clone()), status.clone());
            let on_log_line = move |line: &str| {
                if reports_truncation(line) {
                    reporter.error(topic.clone(), message.clone());
                }
            };
            let mut decoder = Decoder::open(&input, on_log_line).with_context(|| cannot_play(path))?;
            let mut last_timestamp = None;
            let mut next_frame = || decoder.next_frame(FRAME_TIMEOUT, || !self.lock().is_closed);
            while let Some((timestamp, frame)) = next_frame().with_context(|| cannot_play(path))? {
                // Where timestamps do not rise, the last interval is repeated. A one-frame clip has only its length.
                let gap = last_timestamp.replace(timestamp).map(|last| timestamp - last).filter(|gap| *gap > 0.0);
                interval = gap.unwrap_or(if number == 1 { info.seconds } else { interval });
                seconds += interval;
                if number == 0 {
                    status.clear(Topic::Clip(name.clone()));
                }
                self.push(seconds, NumberedFrame { number, frame: Arc::new(frame) });
                number += 1;
            }
            if self.lock().is_closed {
                return Ok(());
            }
            ensure!(last_timestamp.is_some(), "{}: it has no frames", cannot_play(path));
        }
    }

    /// Blocks while the queue is full.
    fn push(&self, seconds: f64, frame: NumberedFrame) {
        let mut queue = self.lock();
        self.changed.wait_while(&mut queue, |queue| queue.frames.len() >= QUEUED_FRAMES && !queue.is_closed);
        queue.late_frames += u64::from(frame.number > 0 && queue.is_due(seconds, frame.number));
        let lag = queue.position() - seconds;
        if lag > MAX_LAG_SECONDS && matches!(queue.request, Some(FrameRequest::Nearest(_))) {
            queue.skipped_seconds += lag;
        }
        queue.frames.push_back((seconds, frame));
        queue.drop_past_frames();
        self.changed.notify_all();
    }
}
