//! The show's status: current faults, notices, and the last input of each kind. The control page displays it.

use std::{
    collections::{BTreeMap, HashSet},
    fmt::Display,
    mem::discriminant,
    sync::Arc,
    time::Instant,
};

use log::Level;
use parking_lot::Mutex;

use crate::connection::{Connection, ConnectionReport, Connections};

const MAX_LINE_CHARS: usize = 400;
const MAX_NOTICES: usize = 50;
const MAX_LOG_LINES: usize = 8;

/// A handle to one show's status. Clones share it, so any thread can report through its own clone.
#[derive(Clone, Default)]
pub struct Status(Arc<Mutex<StatusReport>>, Arc<Mutex<Connections>>);

/// A copy of the status at one moment.
#[derive(Clone, Default)]
pub struct StatusReport {
    /// What is wrong now. A fault stays until its cause is gone.
    pub faults: BTreeMap<Topic, String>,
    /// One-off events, oldest first. A notice stays until the performer dismisses it.
    pub notices: Vec<String>,
    /// When each kind of input last arrived, and a description of it.
    pub last_input: BTreeMap<InputKind, (Instant, String)>,
    /// The newest lines of the log, oldest first.
    pub log: Vec<LoggedLine>,
    /// The links to the rig, by kind and name.
    pub connections: Vec<ConnectionReport>,
}

impl StatusReport {
    /// The text of each fault, once, even if several topics have it.
    pub fn errors(&self) -> impl Iterator<Item = &str> {
        let mut seen = HashSet::new();
        self.faults.values().map(String::as_str).filter(move |fault| seen.insert(*fault))
    }
}

/// A line of the log.
#[derive(Clone)]
pub struct LoggedLine {
    /// Counts the lines from 1.
    pub number: u64,
    /// When it was logged.
    pub at: Instant,
    /// How bad it is.
    pub level: Level,
    /// Its start, if it is long.
    pub text: String,
}

/// What a fault is about. A topic has at most one fault at a time, and faults are listed in this order.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Topic {
    /// The GPU was lost.
    Gpu,
    /// The system's MIDI service.
    Midi,
    /// The MIDI port with this name.
    MidiPort(String),
    /// The audio input.
    Audio,
    /// The link to the rig with this name.
    Connection(String),
    /// The clip at this path cannot be played.
    Clip(String),
    /// The clip at this path ends earlier than its header says.
    TruncatedClip(String),
    /// Commands arrive faster than the engine can apply them.
    ControlOverload,
    /// The last tick could not be drawn.
    Drawing,
    /// A thread panicked.
    Panic,
    /// The journal cannot be written.
    Journal,
    /// The file of learned MIDI mappings.
    LearnedMappings,
    /// The monitor with this name is unplugged.
    Monitor(String),
    /// The preset that the stage with this key was last asked for.
    Preset(String),
    /// A preset that a setlist names is broken. The text tells one such fault from another.
    PresetFile(String),
    /// The recording.
    Recording,
    /// The file at this path did not reload.
    Reload(String),
    /// The setlist with this id could not be saved.
    Save(String),
    /// A scene or one of its stages did not compile. The text tells one such fault from another.
    Scene(String),
    /// The setlist at this path, which the config lists, did not load.
    Setlist(String),
    /// The state file cannot be written.
    StateFile,
    /// The camera or incoming stream with this name.
    VideoSource(String),
    /// The outgoing stream with this name.
    Stream(String),
    /// The window with this number, counted from 1.
    Window(usize),
}

/// The kinds of input whose activity the page shows.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum InputKind {
    /// Described by the name of the device or file.
    Sound,
    /// Described by the last message.
    Midi,
    /// Described by the last message.
    Osc,
}

fn truncated(text: impl Display) -> String {
    text.to_string().chars().take(MAX_LINE_CHARS).collect()
}

impl Status {
    /// Copies the current status.
    pub fn report(&self) -> StatusReport {
        // Dropping a connection's last handle may log, so no lock is held then.
        let in_use = self.1.lock().in_use();
        let mut connections: Vec<_> = in_use.iter().map(Connection::report).collect();
        connections.sort_by(|a, b| (a.kind, &a.name).cmp(&(b.kind, &b.name)));
        StatusReport { connections, ..self.0.lock().clone() }
    }

    /// Lists a link to the rig, such as `Art-Net in` at `0.0.0.0:6454`, for as long as the handle or a clone lives.
    pub fn connection(&self, kind: &'static str, name: impl Display) -> Connection {
        self.1.lock().add(kind, truncated(name))
    }

    /// Sets the topic's fault and logs it as an error. Setting the same fault again logs nothing.
    pub fn error(&self, topic: Topic, fault: String) {
        self.raise(topic, Level::Error, fault);
    }

    /// Like [`Status::error`], but logs a warning.
    pub fn warn(&self, topic: Topic, fault: String) {
        self.raise(topic, Level::Warn, fault);
    }

    fn raise(&self, topic: Topic, level: Level, fault: String) {
        // The logger also takes the lock, so release it first.
        let previous = self.0.lock().faults.insert(topic, fault.clone());
        if previous.as_ref() != Some(&fault) {
            log::log!(level, "{fault}");
        }
    }

    /// Removes the topic's fault, if it has one.
    pub fn clear(&self, topic: Topic) {
        self.0.lock().faults.remove(&topic);
    }

    /// Replaces every fault of one `kind`, such as `Topic::Clip`, with these pairs of name and error.
    pub fn replace_all(&self, kind: fn(String) -> Topic, errors: impl IntoIterator<Item = (String, String)>) {
        let errors: BTreeMap<_, _> = errors.into_iter().map(|(name, error)| (kind(name), error)).collect();
        let kind = discriminant(&kind(String::new()));
        self.0.lock().faults.retain(|topic, _| discriminant(topic) != kind || errors.contains_key(topic));
        errors.into_iter().for_each(|(topic, error)| self.error(topic, error));
    }

    /// Adds a notice and logs it as a warning. Only the newest 50 are kept.
    pub fn notify(&self, notice: String) {
        log::warn!("{notice}");
        let notices = &mut self.0.lock().notices;
        notices.retain(|other| *other != notice);
        notices.push(notice);
        notices.drain(..notices.len().saturating_sub(MAX_NOTICES));
    }

    /// Removes every notice.
    pub fn dismiss_notices(&self) {
        self.0.lock().notices.clear();
    }

    /// Records that an input has just arrived.
    pub fn note_input(&self, kind: InputKind, description: impl Display) {
        let input = (Instant::now(), truncated(description));
        self.0.lock().last_input.insert(kind, input);
    }

    /// Records the newest line of the log.
    pub fn note_log_line(&self, level: Level, text: impl Display) {
        let text = truncated(text);
        let log = &mut self.0.lock().log;
        let number = log.last().map_or(1, |last| last.number + 1);
        log.push(LoggedLine { number, at: Instant::now(), level, text });
        log.drain(..log.len().saturating_sub(MAX_LOG_LINES));
    }
}
