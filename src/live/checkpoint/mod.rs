//! Writes the show's state as it changes: to its state file, and to the supervisor.

use std::{
    sync::Arc,
    thread::JoinHandle,
    time::{Duration, Instant},
};

use crossbeam_channel::Sender;

use super::{checkpoint::handover::HandoverWriter, file_worker::draft::Draft};
use crate::show::Show;
use afterimage_core::{
    engine::{Engine, Memory},
    status::Topic,
};
use afterimage_io::storage::state::{SetlistState, State, StateFile};

const EVERY: Duration = Duration::from_millis(400);

/// The performer's work at one moment.
pub struct Checkpoint {
    pub show: Show,
    pub drafts: Arc<[Draft]>,
    memory: Memory,
    is_touched: bool,
}

impl Checkpoint {
    pub fn new(engine: &Engine, show: &Show, drafts: &Arc<[Draft]>) -> Self {
        Self { show: show.clone(), drafts: drafts.clone(), memory: engine.memory(), is_touched: engine.is_touched }
    }
}

pub struct StateWriter {
    file: StateFile,
    /// What stays the same throughout, and as its `setlists` the resumed work on those that did not load.
    constant: State,
    /// The state at the start. It does not replace another run's until the performer has changed something.
    unchanged: Option<State>,
    /// Whether the performer has asked for this state in place of the last.
    pub is_chosen: bool,
    written: Option<State>,
    handover: Option<HandoverWriter>,
}

impl StateWriter {
    pub fn new(file: StateFile, constant: State, handover: Option<HandoverWriter>) -> Self {
        Self { file, constant, unchanged: None, is_chosen: false, written: None, handover }
    }

    fn state(&self, Checkpoint { show, drafts, memory, .. }: &Checkpoint) -> State {
        let mut setlists: Vec<_> =
            drafts.iter().zip(&memory.setlists).map(|(draft, set)| draft.state(set.clone())).collect();
        for waiting in &self.constant.setlists {
            match setlists.iter_mut().find(|loaded| loaded.id == waiting.id) {
                None => setlists.push(waiting.clone()),
                Some(loaded) if !loaded.has_work() => loaded.clone_from(waiting),
                Some(_) => {}
            }
        }
        State {
            master: memory.master.clone(),
            setlists,
            notices: show.status.report().notices,
            ..self.constant.clone()
        }
    }

    /// The first checkpoint is that of the start.
    pub fn write(&mut self, checkpoint: &Checkpoint) {
        let state = self.state(checkpoint);
        let start = self.unchanged.get_or_insert_with(|| state.clone());
        let edits = |state: &State| {
            state.setlists.iter().flat_map(|setlist: &SetlistState| setlist.edits.clone()).collect::<Vec<_>>()
        };
        let is_changed = checkpoint.is_touched && state != *start || edits(&state) != edits(start);
        if self.written.as_ref() != Some(&state)
            && (is_changed || self.is_chosen || !self.file.holds_other_than(state.run))
        {
            match self.file.write(&state) {
                Ok(()) => {
                    self.written = Some(state.clone());
                    checkpoint.show.status.clear(Topic::StateFile);
                }
                Err(error) => checkpoint
                    .show
                    .status
                    .error(Topic::StateFile, format!("{error:#}; `--resume` will not find what is set now")),
            }
        }
        if let Some(handover) = &mut self.handover {
            handover.write(&state, &checkpoint.show, &checkpoint.drafts);
        }
    }

    /// `drafts` are those that the show starts with.
    pub fn start(mut self, drafts: &[Draft]) -> Checkpoints {
        let (sender, checkpoints) = crossbeam_channel::bounded(4);
        let thread = std::thread::spawn(move || {
            checkpoints.iter().take(1).for_each(|first| self.write(&first));
            while let Ok(checkpoint) = checkpoints.recv() {
                self.write(&checkpoints.try_iter().last().unwrap_or(checkpoint));
            }
        });
        Checkpoints { sender, thread: Some(thread), drafts: drafts.into(), due: Instant::now() }
    }
}

/// The show's end of the thread that writes its state.
pub struct Checkpoints {
    sender: Sender<Checkpoint>,
    /// It ends when this is dropped.
    pub thread: Option<JoinHandle<()>>,
    /// Those of the version that plays.
    drafts: Arc<[Draft]>,
    due: Instant,
}

impl Checkpoints {
    /// Sends a checkpoint, if it is time for one and there is room.
    pub fn offer(&mut self, engine: &Engine, show: &Show) {
        if Instant::now() >= self.due && !self.sender.is_full() {
            self.send(engine, show);
        }
    }

    pub fn send(&mut self, engine: &Engine, show: &Show) {
        self.due = Instant::now() + EVERY;
        drop(self.sender.send(Checkpoint::new(engine, show, &self.drafts)));
    }

    /// Another version plays, which the next checkpoint will not wait to say.
    pub fn revise(&mut self, drafts: Arc<[Draft]>) {
        (self.drafts, self.due) = (drafts, Instant::now());
    }
}
pub mod handover;
