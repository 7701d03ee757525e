//! Notices that files have been saved.
//!
//! It looks at their times and lengths. Unlike the systems' notices, that survives a save by renaming, a folder that is
//! replaced, links and network drives, and no limit can be used up.

use std::{
    collections::HashMap,
    path::PathBuf,
    time::{Duration, SystemTime},
};

pub const LOOK_EVERY: Duration = Duration::from_millis(100);
/// A file that never rests, as under an editor's autosave, is read after this many looks all the same.
const MAX_RESTLESS_LOOKS: u32 = 5;

#[derive(Default)]
pub struct Watch {
    stamps: HashMap<PathBuf, Option<(SystemTime, u64)>>,
    /// The looks since a change was seen that has not been told.
    restless: u32,
}

impl Watch {
    /// Whether any of them has changed, and they have come to rest. One that is new here counts as changed.
    pub fn look(&mut self, paths: impl Iterator<Item = PathBuf>) -> bool {
        let stamp = |path: &PathBuf| path.metadata().ok().and_then(|file| Some((file.modified().ok()?, file.len())));
        let stamps: HashMap<_, _> = paths.map(|path| (stamp(&path), path)).map(|(stamp, path)| (path, stamp)).collect();
        let moves = stamps.iter().any(|(path, stamp)| self.stamps.get(path) != Some(stamp));
        self.stamps = stamps;
        self.restless += u32::from(moves);
        let tells = self.restless > 0 && !moves || self.restless >= MAX_RESTLESS_LOOKS;
        self.restless *= u32::from(!tells);
        tells
    }
}
