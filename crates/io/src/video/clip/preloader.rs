//! Keeps the first frames of every clip of a show in memory, so that a clip shows in the tick after it is chosen.

use std::{
    collections::{HashMap, VecDeque},
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::{Context, Result};
use parking_lot::{Condvar, Mutex};

use super::{
    decoding::{ClipFrame, Decoding, HEAD},
    frame_store::{overlaps, stretch_from},
    player::Preloaded,
    probe::{ClipInfo, Stamp, cannot_play, probe, stamp},
    reader::Reader,
};
use crate::video::RETRY_INTERVAL;
use afterimage_core::{
    clip::{Clip, Playhead},
    plan::Detail,
    setlist::SetlistLibrary,
    stage_state::warm_up_plan,
    status::{Status, Topic},
};

/// A first frame is halved at most this often to fit its share of the memory.
const MIN_ZOOM: i8 = -8;
/// More faults than this would hide all others on the page.
const MAX_REPORTED: usize = 8;

/// Reads one clip at a time on its own thread, and reports those that are unplayable to the show's status. No method
/// blocks.
pub struct Preloader(Arc<Shared>);

#[derive(Default)]
struct Shared {
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    /// The version of the show that the thread has yet to take up, and its budget in bytes.
    revision: Option<(Arc<SetlistLibrary>, usize)>,
    /// The clips that have been tried.
    loaded: HashMap<PathBuf, Loaded>,
    /// The bytes of their frames.
    bytes: usize,
    urgent: Vec<PathBuf>,
    is_busy: bool,
    is_closed: bool,
}

/// A clip, and each way in which a stage starts it.
#[derive(Clone, PartialEq)]
struct Wanted {
    clip: Arc<Clip>,
    starts: Vec<(Playhead, Detail)>,
}

struct Loaded {
    wanted: Wanted,
    stamp: Stamp,
    /// `None` if it is unplayable.
    preloaded: Option<Preloaded>,
}

fn bytes<'a>(frames: impl IntoIterator<Item = &'a ClipFrame>) -> usize {
    frames.into_iter().map(|frame| frame.pixels.bytes.len()).sum()
}

impl Loaded {
    fn bytes(&self) -> usize {
        bytes(self.preloaded.iter().flat_map(|preloaded| &preloaded.frames))
    }
}

impl Preloader {
    /// Each clip gets its own `detail` in place of that of `decoding`.
    pub fn start(decoding: Decoding, status: Status) -> Self {
        let shared = Arc::<Shared>::default();
        let (wanted, queue) = Default::default();
        let worker = Worker { shared: shared.clone(), decoding, status, wanted, queue, share: 0 };
        std::thread::spawn(move || worker.run());
        Self(shared)
    }

    /// Takes up the clips of this version of the show, and drops all others. Their frames take at most `budget` bytes.
    pub fn revise(&self, library: Arc<SetlistLibrary>, budget: usize) {
        let mut state = self.0.state.lock();
        (state.revision, state.is_busy) = (Some((library, budget)), true);
        self.0.changed.notify_all();
    }

    /// `None` if the clip's turn has not come, or it is unplayable.
    pub fn get(&self, clip: &Arc<Clip>) -> Option<Preloaded> {
        self.0.state.lock().loaded.get(&clip.path).filter(|loaded| loaded.wanted.clip == *clip)?.preloaded.clone()
    }

    /// Returns whether the clip's turn has come, and otherwise puts it first.
    pub fn hurry(&self, clip: &Clip) -> bool {
        let mut state = self.0.state.lock();
        let has_come = state.loaded.contains_key(&clip.path);
        if !has_come && !state.urgent.contains(&clip.path) {
            state.urgent.push(clip.path.clone());
        }
        has_come
    }

    /// The bytes of the frames that it holds.
    pub fn bytes(&self) -> usize {
        self.0.state.lock().bytes
    }

    /// Whether some clip's turn has yet to come.
    pub fn is_busy(&self) -> bool {
        self.0.state.lock().is_busy
    }
}

impl Drop for Preloader {
    fn drop(&mut self) {
        self.0.state.lock().is_closed = true;
        self.0.changed.notify_all();
    }
}

struct Worker {
    shared: Arc<Shared>,
    decoding: Decoding,
    status: Status,
    wanted: HashMap<PathBuf, Wanted>,
    queue: VecDeque<PathBuf>,
    /// The bytes that one start of one clip may take.
    share: usize,
}

impl Worker {
    fn run(mut self) {
        let shared = self.shared.clone();
        loop {
            let mut state = shared.state.lock();
            if state.is_closed {
                return;
            } else if let Some((library, budget)) = state.revision.take() {
                drop(state);
                self.revise(&library, budget);
            } else if let Some(path) = state.urgent.pop().or_else(|| self.queue.pop_front()) {
                drop(state);
                self.load(&path);
            } else {
                state.is_busy = false;
                // Files are replaced, and a file that is still being copied cannot be read yet.
                if shared.changed.wait_for(&mut state, RETRY_INTERVAL).timed_out() {
                    self.queue.extend(self.wanted.keys().cloned());
                }
            }
        }
    }

    /// The clip with which a scene starts comes before the rest of any bank.
    fn revise(&mut self, library: &SetlistLibrary, budget: usize) {
        let (mut firsts, mut others) = (VecDeque::new(), Vec::new());
        self.wanted.clear();
        for id in library.drawables() {
            let stages = &library.scene(id).stages;
            let has_clips = stages.iter().any(|stage| stage.clips().next().is_some());
            let plans = if has_clips { warm_up_plan(library, id, self.decoding.canvas) } else { Vec::new() };
            for (stage, plan) in
                stages.iter().zip(&plans).flat_map(|(stage, plan)| plan.clips.iter().map(move |clip| (stage, clip)))
            {
                firsts.push_back(plan.clip.path.clone());
                for clip in stage.clips().filter(|(param, _)| *param == plan.param).flat_map(|(_, clips)| clips.iter())
                {
                    let wanted = self.wanted.entry(clip.path.clone()).or_insert_with(|| {
                        others.push(clip.path.clone());
                        Wanted { clip: clip.clone(), starts: Vec::new() }
                    });
                    let playhead = if *clip == plan.clip { plan.playhead } else { plan.playhead.restarted() };
                    // Only the direction of the speed decides which frames come first.
                    let start = (Playhead { speed: playhead.speed.signum(), ..playhead }, plan.detail);
                    wanted.starts.extend(Some(start).filter(|start| !wanted.starts.contains(start)));
                }
            }
        }
        self.queue = firsts.into_iter().chain(others).collect();
        self.share = budget / self.wanted.values().map(|wanted| wanted.starts.len()).sum::<usize>().max(1);

        let mut state = self.shared.state.lock();
        let gone: Vec<_> = state.loaded.extract_if(|path, _| !self.wanted.contains_key(path)).collect();
        state.bytes -= gone.iter().map(|(_, loaded)| loaded.bytes()).sum::<usize>();
        drop(state);
        gone.iter().for_each(|(path, _)| self.clear_faults(path));
    }

    fn clear_faults(&self, path: &Path) {
        self.status.clear(Topic::Clip(path.display().to_string()));
        self.status.clear(Topic::TruncatedClip(path.display().to_string()));
    }

    /// Does nothing if what has been loaded is still right.
    fn load(&self, path: &Path) {
        let Some(wanted) = self.wanted.get(path) else { return };
        let stamp = stamp(&wanted.clip);
        let is_right = |loaded: &Loaded| {
            let is_within_share = loaded.bytes() <= self.share * wanted.starts.len()
                || loaded
                    .preloaded
                    .iter()
                    .flat_map(|preloaded| &preloaded.frames)
                    .all(|frame| frame.detail.zoom <= MIN_ZOOM);
            loaded.wanted == *wanted && loaded.stamp == stamp && is_within_share
        };
        if self.shared.state.lock().loaded.get(path).is_some_and(is_right) {
            return;
        }
        self.clear_faults(path);
        let outcome = self.preload(wanted);
        let loaded = Loaded { wanted: wanted.clone(), stamp, preloaded: outcome.as_ref().ok().cloned() };
        let mut state = self.shared.state.lock();
        state.bytes += loaded.bytes();
        let replaced = state.loaded.insert(path.into(), loaded);
        state.bytes -= replaced.as_ref().map_or(0, Loaded::bytes);
        let failures = state.loaded.values().filter(|loaded| loaded.preloaded.is_none()).count();
        drop(state);
        let others = Topic::Clip(String::new());
        match outcome {
            Err(_) if failures > MAX_REPORTED => {
                self.status.error(others, "more clips cannot be played; `afterimage check` lists them all".into())
            }
            Err(error) => self.status.error(Topic::Clip(path.display().to_string()), format!("{error:#}")),
            Ok(_) if failures <= MAX_REPORTED => self.status.clear(others),
            Ok(_) => {}
        }
    }

    fn preload(&self, Wanted { clip, starts }: &Wanted) -> Result<Preloaded> {
        let info = probe(clip)?;
        let mut frames = Vec::new();
        for (playhead, detail) in starts {
            let mut detail = *detail;
            frames.extend(loop {
                let head = self.read_head(clip, &info, playhead, detail).with_context(|| cannot_play(clip))?;
                let excess = bytes(&head) as f64 / self.share.max(1) as f64;
                if excess <= 1.0 || detail.zoom <= MIN_ZOOM {
                    break head;
                }
                // A softer first frame is better than a late one.
                detail.zoom = (detail.zoom.min(0) - excess.log(4.0).ceil() as i8).max(MIN_ZOOM);
            });
        }
        Ok(Preloaded { info: info.into(), frames })
    }

    /// The frames that show first, as many as fit the share, and at least one.
    fn read_head(
        &self,
        clip: &Clip,
        info: &ClipInfo,
        playhead: &Playhead,
        detail: Detail,
    ) -> Result<VecDeque<ClipFrame>> {
        let stretch = stretch_from(playhead, info.length, HEAD);
        let mut reader =
            Reader::open(clip, info, Decoding { detail, ..self.decoding }, *stretch.start(), &self.status)?;
        let mut head = VecDeque::new();
        while reader.position().is_some_and(|next| next <= *stretch.end()) {
            head.extend(reader.next()?.filter(|frame| overlaps(frame, &stretch)));
            if head.len() > 1 && bytes(&head) > self.share {
                if !playhead.is_backward() {
                    head.pop_back();
                    break;
                }
                head.pop_front();
            }
        }
        Ok(head)
    }
}
