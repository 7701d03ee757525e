//! `History`: the undo and redo steps, and the queue that keeps changes, saves and undos in the order in which they were
//! asked for.
//!
//! A step has a part in the engine, its values, and may have one in the file worker, its text. Only one change is with
//! the worker at a time, so that each step sees all that the one before it did.

use std::{collections::VecDeque, sync::Arc};

use anyhow::Result;

use super::file_worker::{
    FileJob,
    change::{Change, ChangeRequest, Outcome, Reversal},
    draft::Draft,
};
use crate::show::Show;
use afterimage_core::{
    command::Command,
    engine::{Engine, FileRequest, HistoryRequest, SetValue},
    setlist::{Edit, SetlistId},
};
use afterimage_io::http::{EditAnswer, EditReply, EditStatus, SetlistChange};

const MAX_STEPS: usize = 200;
const MAX_WAITING: usize = 256;

pub enum Task {
    File(FileRequest),
    History(HistoryRequest),
    Edit(SetlistId, Vec<Edit>, EditAnswer),
    Setlists(SetlistChange, EditAnswer),
}

/// What the history needs done.
pub enum Action {
    /// After a [`FileJob::Change`], pass its outcome to [`History::finish`].
    Run(Box<FileJob>),
    Apply(Command),
}

/// What takes one change back.
struct Step {
    label: String,
    setlist: SetlistId,
    reversal: Option<Reversal>,
    values: Vec<SetValue>,
}

#[derive(Clone, Copy, PartialEq)]
enum Direction {
    Undo,
    Redo,
}

/// A change that is being made.
struct Pending {
    /// The step that will take it back, still without what the file worker adds.
    step: Step,
    /// The step that it carries out, if it is an undo or a redo.
    reversed: Option<(Direction, Step)>,
    answer: Option<EditAnswer>,
}

pub struct History {
    waiting: VecDeque<Task>,
    pending: Option<Pending>,
    /// By [`Direction`], the newest last.
    steps: [Vec<Step>; 2],
    status: Arc<EditStatus>,
}

impl History {
    pub fn new(show: &Show, drafts: &[Draft]) -> Self {
        let (waiting, pending, steps) = Default::default();
        Self { waiting, pending, steps, status: Arc::new(status(show, drafts, [None, None])) }
    }

    /// What the page is told.
    pub fn status(&self) -> &Arc<EditStatus> {
        &self.status
    }

    /// Follows the version of the show that plays.
    pub fn revise(&mut self, show: &Show, drafts: &[Draft]) {
        self.status = Arc::new(status(show, drafts, self.labels()));
    }

    fn labels(&self) -> [Option<String>; 2] {
        self.steps.each_ref().map(|steps| Some(steps.last()?.label.clone()))
    }

    /// Returns false, and drops the task, if too many wait.
    pub fn add(&mut self, task: Task) -> bool {
        let has_room = self.waiting.len() < MAX_WAITING;
        self.waiting.extend(has_room.then_some(task));
        has_room
    }

    /// Whether the file worker has a change.
    pub fn is_busy(&self) -> bool {
        self.pending.is_some()
    }

    /// Takes the next thing to do. The `engine` must have got every earlier command and revision.
    pub fn next_action(&mut self, engine: &Engine) -> Option<Action> {
        while self.pending.is_none() {
            let task = self.waiting.pop_front()?;
            let action = self.start(task, engine);
            self.publish_labels();
            if action.is_some() {
                return action;
            }
        }
        None
    }

    fn start(&mut self, task: Task, engine: &Engine) -> Option<Action> {
        let step = |label, setlist, values| Step { label, setlist, reversal: None, values };
        let (change, step, reversed, answer) = match task {
            Task::File(request) => return Some(Action::Run(FileJob::Request(request).into())),
            Task::History(HistoryRequest::Remember { label, setlist, values }) => {
                self.push_new(step(format!("changing {label}"), setlist, values));
                return None;
            }
            Task::History(HistoryRequest::Undo) => return self.start_reversing(Direction::Undo, engine),
            Task::History(HistoryRequest::Redo) => return self.start_reversing(Direction::Redo, engine),
            Task::History(HistoryRequest::Reset { setlist, scene, includes_master, values }) => {
                let step = step(format!("resetting the scene `{scene}`"), setlist, values);
                (Change::Reset { scene, includes_master }, step, None, None)
            }
            Task::Edit(setlist, edits, answer) => {
                let label = edits.first().map(ToString::to_string).unwrap_or_default();
                (Change::Edits(edits), step(label, setlist, Vec::new()), None, Some(answer))
            }
            Task::Setlists(change, answer) => {
                let copied = if let SetlistChange::Duplicate { setlist, .. } = change { setlist } else { 0 };
                let step = step("changing the list of setlists".into(), SetlistId(copied), Vec::new());
                (Change::Setlists(change), step, None, Some(answer))
            }
        };
        self.hand_over(change, Pending { step, reversed, answer }, engine)
    }

    /// A step that would change nothing, as after a fader was put back by hand, is passed over.
    fn start_reversing(&mut self, direction: Direction, engine: &Engine) -> Option<Action> {
        while let Some(mut step) = self.steps[direction as usize].pop() {
            let (label, setlist) = (step.label.clone(), step.setlist);
            let back = Step { label, setlist, reversal: None, values: engine.values_now(setlist, &step.values) };
            let is_changed = |now: &SetValue| {
                !step
                    .values
                    .iter()
                    .any(|was| (&was.scene, &was.address, &was.args) == (&now.scene, &now.address, &now.args))
            };
            if let Some(reversal) = step.reversal.clone() {
                let pending = Pending { step: back, reversed: Some((direction, step)), answer: None };
                return self.hand_over(Change::Reverse(reversal), pending, engine);
            } else if back.values.iter().any(is_changed) {
                self.push_reversed(direction, back);
                return Some(Action::Apply(Command::Restore(setlist, std::mem::take(&mut step.values))));
            }
        }
        log::info!("There is nothing to {}", if direction == Direction::Undo { "undo" } else { "redo" });
        None
    }

    fn hand_over(&mut self, change: Change, pending: Pending, engine: &Engine) -> Option<Action> {
        let setlist = pending.step.setlist;
        if setlist.0 >= engine.library().setlists.len() {
            pending.answer.map(|answer| answer.send(Err("there is no such setlist".into())));
            return None;
        }
        self.pending = Some(pending);
        let (values, current) = (engine.unsaved_values(setlist), engine.scene().setlist);
        Some(Action::Run(FileJob::Change(ChangeRequest { change, setlist, values, current }).into()))
    }

    /// Takes the outcome of the change that the file worker had, after its revisions. Returns a command to apply.
    pub fn finish(&mut self, outcome: Result<Outcome>) -> Option<Command> {
        let Pending { mut step, reversed, answer } = self.pending.take()?;
        let Outcome { reversal, lost, mut carried, added } = match outcome {
            Ok(outcome) => outcome,
            Err(error) => {
                self.fail(format!("{error:#}"), reversed, answer);
                return None;
            }
        };
        let setlist = step.setlist;
        step.reversal = reversal;
        step.values.extend(lost);
        match reversed {
            Some((direction, reversed)) => {
                carried = reversed.values;
                self.push_reversed(direction, step);
            }
            None if step.reversal.is_none() && step.values.is_empty() => {}
            None => self.push_new(step),
        }
        self.publish_labels();
        answer.map(|answer| answer.send(Ok(EditReply { version: self.status.version, added })));
        (!carried.is_empty()).then_some(Command::Restore(setlist, carried))
    }

    /// A step whose text no longer fits is dropped, so that those before it can still be reached.
    fn fail(&mut self, reason: String, reversed: Option<(Direction, Step)>, answer: Option<EditAnswer>) {
        match (answer, reversed) {
            (Some(answer), _) => drop(answer.send(Err(reason))),
            (None, None) => log::error!("the scene stays as it was: {reason}"),
            (None, Some((direction, step))) => {
                log::error!("{} cannot be {}: {reason}", step.label, ["undone", "redone"][direction as usize]);
                if matches!(step.reversal, Some(Reversal::Setlists(_))) {
                    self.steps[direction as usize].push(step);
                }
            }
        }
        self.publish_labels();
    }

    fn push_new(&mut self, step: Step) {
        let [undo, redo] = &mut self.steps;
        redo.clear();
        undo.drain(..undo.len().saturating_sub(MAX_STEPS - 1));
        undo.push(step);
    }

    /// Adds the step that takes back one which went in `direction`.
    fn push_reversed(&mut self, direction: Direction, step: Step) {
        log::info!("{} {}", ["Undid", "Redid"][direction as usize], step.label);
        self.steps[1 - direction as usize].push(step);
    }

    fn publish_labels(&mut self) {
        let ([undo, redo], status) = (self.labels(), Arc::make_mut(&mut self.status));
        (status.undo, status.redo) = (undo, redo);
    }
}

fn status(show: &Show, drafts: &[Draft], [undo, redo]: [Option<String>; 2]) -> EditStatus {
    let all = SetlistId::all().zip(drafts).zip(&show.library.setlists);
    let edited = all.filter(|((_, draft), setlist)| !draft.edits.is_empty() && *draft.base != setlist.text);
    let edited = edited.map(|((id, draft), _)| (id, draft.edited_scenes())).collect();
    EditStatus { version: show.version, config: show.config.clone(), edited, undo, redo }
}
