//! A clip that loops, decoded a few frames ahead on a thread of its own.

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
    RETRY,
    decoder::Decoder,
    probe::{self, probe},
};
use crate::video::ffmpeg;
use afterimage_core::{
    playhead::Playhead,
    status::{Status, Topic},
    video_frame::Frame,
};

/// The frame that shows, and those after it.
const QUEUED_FRAMES: usize = 4;
const PATIENCE: Duration = Duration::from_secs(30);
/// A decoder that is this many seconds behind goes on from where it is, rather than racing.
const LONGEST_LAG: f64 = 2.0;
/// Containers round their times to a millisecond.
const ROUNDING: f64 = 0.0006;

/// Which frame is to show.
#[derive(Clone, Copy)]
pub enum Due {
    At(Playhead),
    /// Counted from the first, on through the loops.
    Number(u64),
}

pub type Numbered = (u64, Arc<Frame>);

pub struct Clip {
    pub path: PathBuf,
    status: Status,
    playing: Reel,
    /// Waits at the first frame, so that a restart needs no time.
    standby: Option<Reel>,
    take: Option<u64>,
    shown: Option<Numbered>,
}

/// One run of the decoder, which ends when this is dropped.
struct Reel(Arc<Shared>);

#[derive(Default)]
struct Shared {
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    queue: VecDeque<Decoded>,
    due: Option<Due>,
    length: f64,
    /// The seconds that it has given up catching up on.
    slipped: f64,
    may_slip: bool,
    /// Frames that were decoded only after their time.
    late: u64,
    fault: Option<String>,
    is_dropped: bool,
}

struct Decoded {
    number: u64,
    seconds: f64,
    frame: Arc<Frame>,
}

impl Clip {
    pub fn open(path: &Path, status: &Status) -> Self {
        Self {
            path: path.into(),
            status: status.clone(),
            playing: Reel::start(path, status),
            standby: None,
            take: None,
            shown: None,
        }
    }

    /// Waiting at its first frame.
    pub fn rewound(mut self) -> Self {
        if self.take.take().is_some() {
            (self.playing, self.shown) =
                (self.standby.take().unwrap_or_else(|| Reel::start(&self.path, &self.status)), None);
        }
        self
    }

    /// The nearest to what is due that has been decoded, with its number. Those that came too late are added to `late`.
    pub fn newest(&mut self, playhead: Playhead, late: &mut u64) -> Option<Numbered> {
        let mut state = self.turn_to(Due::At(playhead));
        *late += std::mem::take(&mut state.late);
        state.may_slip = true;
        let front = state.front();
        drop(state);
        self.shown = front.or(self.shown.take());
        if self.shown.is_some() && self.standby.is_none() {
            self.standby = Some(Reel::start(&self.path, &self.status));
        }
        self.shown.clone()
    }

    /// Waits for the very frame that is due.
    pub fn exactly(&mut self, due: Due) -> Result<Option<Numbered>> {
        drop(self.turn_to(due));
        let shared = &self.playing.0;
        let state = shared.wait_while(|state| state.queue.len() < 2 && state.fault.is_none());
        state.fault.clone().map_or(Ok(state.front()), |fault| Err(Error::msg(fault)))
    }

    fn turn_to(&mut self, due: Due) -> MutexGuard<'_, State> {
        let starts_again = match due {
            Due::At(playhead) => self.take.replace(playhead.take).is_some_and(|before| before != playhead.take),
            Due::Number(number) => self.playing.0.state().queue.front().is_some_and(|first| first.number > number),
        };
        if starts_again {
            self.playing = self.standby.take().unwrap_or_else(|| Reel::start(&self.path, &self.status));
        }
        let mut state = self.playing.0.state();
        state.due = Some(due);
        state.pass_by();
        self.playing.0.changed.notify_all();
        state
    }
}

impl State {
    fn position(&self) -> f64 {
        if let Some(Due::At(playhead)) = self.due { playhead.position(self.length) - self.slipped } else { 0.0 }
    }

    fn is_due(&self, decoded: &Decoded) -> bool {
        match self.due {
            Some(Due::At(_)) => decoded.seconds <= self.position() + ROUNDING,
            Some(Due::Number(number)) => decoded.number <= number,
            None => false,
        }
    }

    /// Drops each frame whose successor is due.
    fn pass_by(&mut self) {
        while self.queue.get(1).is_some_and(|next| self.is_due(next)) {
            self.queue.pop_front();
        }
    }

    fn front(&self) -> Option<Numbered> {
        self.queue.front().map(|first| (first.number, first.frame.clone()))
    }
}

impl Reel {
    fn start(path: &Path, status: &Status) -> Self {
        let (shared, path, status) = (Arc::<Shared>::default(), path.to_owned(), status.clone());
        let reel = Self(shared.clone());
        std::thread::spawn(move || {
            while let Err(error) = shared.decode(&path, &status) {
                shared.state().fault = Some(format!("{error:#}"));
                shared.changed.notify_all();
                std::thread::sleep(RETRY);
                if shared.state().is_dropped {
                    return;
                }
                status.error(Topic::Clip(path.display().to_string()), format!("{error:#}"));
            }
        });
        reel
    }
}

impl Drop for Reel {
    fn drop(&mut self) {
        self.0.state().is_dropped = true;
        self.0.changed.notify_all();
    }
}

impl Shared {
    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock()
    }

    fn wait_while(&self, holds: impl FnMut(&mut State) -> bool) -> MutexGuard<'_, State> {
        let mut state = self.state();
        self.changed.wait_while(&mut state, holds);
        state
    }

    /// Returns when the reel has been dropped.
    fn decode(&self, path: &Path, status: &Status) -> Result<()> {
        let (probed, name) = (probe(path)?, path.display().to_string());
        self.state().length = probed.length;
        let options =
            ["-stream_loop", "-1"].into_iter().chain(probed.decoder.into_iter().flat_map(|name| ["-c:v", name]));
        let input: Vec<_> = options.chain(["-i"]).map(OsString::from).chain([ffmpeg::file(path)]).collect();
        let (mut number, mut seconds, mut step) = (0, self.state().position(), 0.0);
        // FFmpeg cannot go back in every kind of file, and then it ends after one turn.
        loop {
            let (cut, topic, reporter) =
                (probe::is_cut_short(path), Topic::TruncatedClip(name.clone()), status.clone());
            let hear =
                move |line: &str| _ = probe::tells_of_a_cut(line).then(|| reporter.error(topic.clone(), cut.clone()));
            let (mut decoder, mut before) =
                (Decoder::open(&input, hear).with_context(|| probe::cannot_play(path))?, None);
            while let Some((time, frame)) =
                decoder.next(PATIENCE, || !self.state().is_dropped).with_context(|| probe::cannot_play(path))?
            {
                let gap = before.replace(time).map(|before| time - before).filter(|gap| *gap > 0.0);
                step = gap.unwrap_or(if number == 1 { probed.length } else { step });
                seconds += step;
                if number == 0 {
                    status.clear(Topic::Clip(name.clone()));
                }
                self.add(Decoded { number, seconds, frame: Arc::new(frame) });
                number += 1;
            }
            if self.state().is_dropped {
                return Ok(());
            }
            ensure!(before.is_some(), "{}: it has no frames", probe::cannot_play(path));
        }
    }

    fn add(&self, decoded: Decoded) {
        let mut state = self.wait_while(|state| state.queue.len() >= QUEUED_FRAMES && !state.is_dropped);
        state.late += u64::from(decoded.number > 0 && state.is_due(&decoded));
        let lag = state.position() - decoded.seconds;
        if lag > LONGEST_LAG && state.may_slip {
            state.slipped += lag;
        }
        state.queue.push_back(decoded);
        state.pass_by();
        self.changed.notify_all();
    }
}
