//! Notices that files have been saved, by polling their modification times and lengths.
//!
//! Unlike the system's notifications, polling survives a save by renaming, a replaced folder, links and network drives,
//! and it has no limit on watches to run out of.

use std::{
    collections::HashMap,
    path::PathBuf,
    time::{Duration, SystemTime},
};

/// How often [`FileWatcher::poll`] is meant to be called.
pub const POLL_INTERVAL: Duration = Duration::from_millis(100);
/// A file that keeps changing, as under an editor's autosave, is reported after this many polls anyway.
const MAX_DEBOUNCE_POLLS: u32 = 5;

/// Remembers the time and length of each file from one poll to the next.
#[derive(Default)]
pub struct FileWatcher {
    stamps: HashMap<PathBuf, Option<(SystemTime, u64)>>,
    /// The polls that have seen a change since the last report.
    changed_polls: u32,
}

impl FileWatcher {
    /// Returns true once when any of the `paths` has changed and a later poll finds no further change. A path that the
    /// last poll did not have counts as changed, and so does a file that appears or disappears.
    pub fn poll(&mut self, paths: impl Iterator<Item = PathBuf>) -> bool {
        let stamp = |path: &PathBuf| path.metadata().ok().and_then(|file| Some((file.modified().ok()?, file.len())));
        let stamps: HashMap<_, _> = paths.map(|path| (stamp(&path), path)).map(|(stamp, path)| (path, stamp)).collect();
        let is_changing = stamps.iter().any(|(path, stamp)| self.stamps.get(path) != Some(stamp));
        self.stamps = stamps;
        self.changed_polls += u32::from(is_changing);
        let is_reported = self.changed_polls > 0 && !is_changing || self.changed_polls >= MAX_DEBOUNCE_POLLS;
        if is_reported {
            self.changed_polls = 0;
        }
        is_reported
    }
}
