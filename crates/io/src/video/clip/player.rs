//! Plays one clip: a thread decodes ahead of the playhead, and the performance thread takes the frames.

use std::{ops::RangeInclusive, sync::Arc, time::Instant};

use anyhow::{Context, Error, Result};
use parking_lot::{Condvar, Mutex};

use super::{
    decoding::{ClipFrame, Decoding, Micros, SECOND},
    frame_store::{Demand, FrameStore, time_of},
    probe::{ClipInfo, cannot_play, probe, stamp},
    reader::Reader,
};
use crate::video::RETRY_INTERVAL;
use afterimage_core::{
    clip::{Clip, Playhead},
    status::{Status, Topic},
};

/// A decoder that is further behind than this seeks, and otherwise decodes its way there.
const MAX_CATCH_UP: Micros = 2 * SECOND;

/// What a tick wants of a clip.
#[derive(Clone, Copy, PartialEq)]
pub struct FrameRequest {
    /// Says which frame shows, and which will follow.
    pub playhead: Playhead,
    /// The time of the frame, if a replay knows it.
    pub at: Option<Micros>,
    /// How frames are decoded.
    pub decoding: Decoding,
    /// The bytes that this player's frames may take. It keeps a few frames however small that is.
    pub allowance: usize,
}

/// What is known of a clip before its player starts. Clones share the frames.
#[derive(Clone)]
pub struct Preloaded {
    pub(super) info: Arc<ClipInfo>,
    pub(super) frames: Vec<ClipFrame>,
}

/// Opens and decodes on its own thread. After a failure it reports to the show's status, and retries. Dropping it does
/// not block.
pub struct ClipPlayer {
    shared: Arc<Shared>,
    /// The frame that was last counted as late.
    last_late: Option<Micros>,
}

struct Shared {
    clip: Arc<Clip>,
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    info: Option<Arc<ClipInfo>>,
    store: FrameStore,
    request: Option<FrameRequest>,
    error: Option<String>,
    is_closed: bool,
}

impl State {
    fn demand(&self) -> Option<Demand> {
        let (FrameRequest { playhead, at, decoding, allowance }, info) = (self.request?, self.info.as_ref()?);
        let &ClipInfo { length, interval, .. } = &**info;
        let at = at.map_or_else(|| time_of(&playhead, length), |at| at.clamp(0, length - 1));
        Some(Demand { at, playhead, length, interval, detail: decoding.detail, allowance })
    }

    fn exact(&self) -> Option<&ClipFrame> {
        self.demand().and_then(|demand| self.store.exact(demand.at, demand.detail))
    }
}

impl ClipPlayer {
    /// Starts from the frames that are `preloaded`. Where several have one for the same time, the last wins.
    pub fn open(clip: Arc<Clip>, preloaded: impl IntoIterator<Item = Preloaded>, status: Status) -> Self {
        let mut state = State::default();
        for Preloaded { info, frames } in preloaded {
            if state.info.get_or_insert(info.clone()).stamp == info.stamp {
                frames.into_iter().for_each(|frame| state.store.insert(frame));
            }
        }
        let shared = Arc::new(Shared { clip, state: Mutex::new(state), changed: Condvar::new() });
        let worker = shared.clone();
        std::thread::spawn(move || worker.run(&status));
        Self { shared, last_late: None }
    }

    /// What it plays.
    pub fn clip(&self) -> &Arc<Clip> {
        &self.shared.clip
    }

    /// The frames that it holds, for another player of the same clip. `None` until the clip is open.
    pub fn share(&self) -> Option<Preloaded> {
        let state = self.shared.state.lock();
        Some(Preloaded { info: state.info.clone()?, frames: state.store.frames().cloned().collect() })
    }

    /// The bytes of the frames that it holds.
    pub fn bytes(&self) -> usize {
        self.shared.state.lock().store.frames().map(|frame| frame.pixels.bytes.len()).sum()
    }

    /// Returns the clip's length and the decoded frame that is nearest to the request, at once. `None` before the
    /// first frame. It adds one to `late_frames` for each frame that was not ready.
    pub fn nearest(&mut self, request: FrameRequest, late_frames: &mut u64) -> Option<(Micros, ClipFrame)> {
        let mut state = self.shared.state.lock();
        if state.request.replace(request) != Some(request) {
            self.shared.changed.notify_all();
        }
        let Demand { at, length, interval, .. } = state.demand()?;
        let frame = state.store.nearest(at)?;
        if !(frame.start..frame.end).contains(&at) && self.last_late.replace(at / interval) != Some(at / interval) {
            *late_frames += 1;
        }
        Some((length, frame.clone()))
    }

    /// Blocks until the requested frame is decoded, and returns the clip's length with it.
    pub fn exact(&mut self, request: FrameRequest) -> Result<(Micros, ClipFrame)> {
        let mut state = self.shared.state.lock();
        state.request = Some(request);
        self.shared.changed.notify_all();
        self.shared.changed.wait_while(&mut state, |state| state.exact().is_none() && state.error.is_none());
        let found = state.info.as_ref().map(|info| info.length).zip(state.exact().cloned());
        found.ok_or_else(|| Error::msg(state.error.clone().unwrap_or_default()))
    }
}

impl Drop for ClipPlayer {
    fn drop(&mut self) {
        self.shared.state.lock().is_closed = true;
        self.shared.changed.notify_all();
    }
}

impl Shared {
    fn topic(&self) -> Topic {
        Topic::Clip(self.clip.path.display().to_string())
    }

    fn run(&self, status: &Status) {
        while !self.state.lock().is_closed {
            let Err(error) = self.decode(status) else { continue };
            self.state.lock().error = Some(format!("{error:#}"));
            self.changed.notify_all();
            // A render ends with this error, which must not be logged too.
            std::thread::sleep(RETRY_INTERVAL);
            if !self.state.lock().is_closed {
                status.error(self.topic(), format!("{error:#}"));
            }
        }
    }

    /// Keeps the store filled, until the player is closed or the file has been replaced. A file that has gone plays on
    /// from memory.
    fn decode(&self, status: &Status) -> Result<()> {
        let is_current = |info: &ClipInfo| stamp(&self.clip).is_none_or(|now| Some(now) == info.stamp);
        let known = self.state.lock().info.clone();
        let info = match known.filter(|info| is_current(info)) {
            Some(info) => info,
            None => {
                let info = Arc::new(probe(&self.clip)?);
                status.clear(Topic::TruncatedClip(self.clip.path.display().to_string()));
                let mut state = self.state.lock();
                (state.info, state.store) = (Some(info.clone()), FrameStore::default());
                info
            }
        };
        let (mut reader, mut checked) = (None::<Reader>, Instant::now());
        loop {
            if checked.elapsed() > RETRY_INTERVAL {
                checked = Instant::now();
                if !is_current(&info) {
                    return Ok(());
                }
            }
            let mut state = self.state.lock();
            if state.is_closed {
                return Ok(());
            }
            let work = state.demand().and_then(|demand| Some((state.store.next_stretch(&demand)?, demand)));
            let (Some((stretch, demand)), Some(request)) = (work, state.request) else {
                self.changed.wait_for(&mut state, RETRY_INTERVAL);
                continue;
            };
            drop(state);
            let is_near = |reader: &mut Reader| {
                let behind = reader.position().map(|position| stretch.start() - position);
                reader.decoding == request.decoding
                    && behind.is_some_and(|behind| (0..=demand.scaled(MAX_CATCH_UP)).contains(&behind))
            };
            let open = || Reader::open(&self.clip, &info, request.decoding, *stretch.start(), status);
            let near = reader.take().and_then(|reader| Some(reader).take_if(is_near));
            let read = near.map_or_else(open, Ok).and_then(|reader| self.read(reader, &stretch));
            reader = read.with_context(|| cannot_play(&self.clip))?;
            status.clear(self.topic());
        }
    }

    /// Decodes to the end of `stretch`, unless the playhead needs another one first. Returns the reader if it has
    /// frames left.
    fn read(&self, mut reader: Reader, stretch: &RangeInclusive<Micros>) -> Result<Option<Reader>> {
        while let Some(frame) = reader.next()? {
            let end = frame.end;
            let mut state = self.state.lock();
            state.store.insert(frame);
            state.error = None;
            let Some(demand) = state.demand().filter(|_| !state.is_closed) else { break };
            let evicted = state.store.evict(&demand);
            let is_elsewhere = end > *stretch.start() && !stretch.contains(&demand.at) && state.exact().is_none();
            drop(state);
            drop(evicted);
            self.changed.notify_all();
            if end > *stretch.end() || is_elsewhere {
                break;
            }
        }
        Ok(reader.position().map(|_| reader))
    }
}
