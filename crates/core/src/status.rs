//! What any thread has to tell the performer: what is wrong now, what last arrived, and the last line of the log.

use std::{collections::BTreeMap, fmt::Display, time::Instant};

use parking_lot::{Mutex, MutexGuard};

const LONGEST_LINE: usize = 400;
const MAX_NOTICES: usize = 50;

static BOARD: Mutex<StatusReport> =
    Mutex::new(StatusReport { faults: BTreeMap::new(), notices: Vec::new(), heard: [None, None, None], note: None });

#[derive(Clone)]
pub struct StatusReport {
    /// By what each is about.
    pub faults: BTreeMap<String, String>,
    /// What has happened once, and stays up until the performer dismisses it.
    pub notices: Vec<String>,
    /// For each `Input`.
    pub heard: [Option<(Instant, String)>; 3],
    pub note: Option<(Instant, log::Level, String)>,
}

pub enum Input {
    /// Its text is the name of the device or file.
    Sound,
    Midi,
    Osc,
}

fn board() -> MutexGuard<'static, StatusReport> {
    BOARD.lock()
}

fn line(text: impl Display) -> String {
    text.to_string().chars().take(LONGEST_LINE).collect()
}

pub fn read() -> StatusReport {
    board().clone()
}

/// Logs a fault, and keeps it up until it is cleared. One that is up already is not logged again.
pub fn raise(about: &str, level: log::Level, fault: String) {
    let before = board().faults.insert(about.into(), fault.clone());
    if before.as_ref() != Some(&fault) {
        log::log!(level, "{fault}");
    }
}

/// What one fault of a kind is known by.
pub fn about(kind: &str, which: &str) -> String {
    format!("{kind}\0{which}")
}

/// Makes these errors the only ones of their kind. Each comes with which it is.
pub fn replace_all(kind: &str, errors: impl IntoIterator<Item = (String, String)>) {
    let errors: BTreeMap<_, _> = errors.into_iter().map(|(which, error)| (about(kind, &which), error)).collect();
    board().faults.retain(|known, _| errors.contains_key(known) || !known.starts_with(&about(kind, "")));
    errors.into_iter().for_each(|(about, error)| raise(&about, log::Level::Error, error));
}

pub fn clear(about: &str) {
    board().faults.remove(about);
}

/// Logs a notice, and keeps it up. Of too many, the oldest go.
pub fn notify(notice: String) {
    log::warn!("{notice}");
    let notices = &mut board().notices;
    notices.retain(|other| *other != notice);
    notices.push(notice);
    notices.drain(..notices.len().saturating_sub(MAX_NOTICES));
}

pub fn dismiss_notices() {
    board().notices.clear();
}

pub fn heard(input: Input, what: impl Display) {
    let heard = Some((Instant::now(), line(what)));
    board().heard[input as usize] = heard;
}

pub fn note(level: log::Level, text: impl Display) {
    let note = Some((Instant::now(), level, line(text)));
    board().note = note;
}
