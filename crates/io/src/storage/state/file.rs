//! Finds a show's state file in the state folder, locks it against other shows, and keeps the state that it replaces.

use std::{
    cmp::Reverse,
    fs::{self, File, TryLockError},
    net::SocketAddr,
    path::{Path, PathBuf},
    time::SystemTime,
};

use anyhow::{Result, anyhow};

use super::{
    StoredShow, UnsavedWork,
    identity::{Match, match_setlist},
};
use crate::storage::atomic_write;
use afterimage_core::{
    diagnostic::Diagnostic,
    files::{Files, real_path},
};

const SUFFIX: &str = ".state.json";
/// Enough for a macro that sets values in each of 2,000 scenes.
const MAX_BYTES: u64 = 64 << 20;

/// One show's state file, `<setlist>.state.json` or `<setlist>.N.state.json`. It is locked until this is dropped.
pub struct StateFile {
    path: PathBuf,
    /// The system releases the lock when the process ends, however that happens.
    _lock: Option<File>,
    /// What `--resume` continues from. It comes from another file if the show has been moved.
    last: Option<StoredState>,
    /// What the first write will replace.
    to_replace: Option<StoredState>,
}

/// A state file as it was on the disk.
#[derive(Clone)]
struct StoredState {
    path: PathBuf,
    /// `None` if the file cannot be read.
    bytes: Option<Vec<u8>>,
    state: Result<StoredShow, Diagnostic>,
    modified: Option<SystemTime>,
}

impl StoredState {
    /// `None` if there is no such file.
    fn read(path: &Path) -> Option<Self> {
        let modified = path.metadata().ok()?.modified().ok();
        let bytes = Files::default().read(path, MAX_BYTES).map(|contents| contents.bytes.to_vec());
        let parse = |bytes: &Vec<u8>| StoredShow::parse(str::from_utf8(bytes)?.trim_start_matches('\u{feff}'));
        let state = bytes.as_ref().map_err(|error| anyhow!("{error}")).and_then(parse);
        let state = state.map_err(|error| Diagnostic::new(format_args!("{error:#}")));
        Some(Self { path: path.into(), bytes: bytes.ok(), state, modified })
    }

    /// A damaged or unreadable file is kept as a backup, and the error says where.
    fn into_state(self) -> Result<StoredShow> {
        self.state.map_err(|error| {
            let backup = match &self.bytes {
                Some(bytes) => atomic_write::back_up(&self.path, bytes),
                None => atomic_write::rename_to_backup(&self.path),
            };
            let outcome = backup
                .map_or_else(|error| format!("{error:#}"), |backup| format!("It is set aside as {}", backup.display()));
            anyhow!("the state file {} is damaged or unknown ({error}). {outcome}", self.path.display())
        })
    }
}

/// `None` if another show holds the lock. `Some(None)` if the lock file cannot be made, so that nothing is known.
fn try_lock(path: &Path) -> Option<Option<File>> {
    let Ok(file) = File::create(path.with_extension("lock")) else { return Some(None) };
    (!matches!(file.try_lock(), Err(TryLockError::WouldBlock))).then_some(Some(file))
}

fn previous_path(path: &Path) -> PathBuf {
    path.with_extension("").with_extension("previous.json")
}

fn numbered_path(folder: &Path, setlist: &UnsavedWork, number: u32) -> PathBuf {
    let stem = Path::new(&setlist.id).file_stem().unwrap_or_default().display();
    folder.join(if number == 1 { format!("{stem}{SUFFIX}") } else { format!("{stem}.{number}{SUFFIX}") })
}

/// The states in `folder` of shows that started with `setlist`. The best match comes first; among equals the one with
/// the same `osc` address, and then the newest.
fn matching_states(folder: &Path, setlist: &UnsavedWork, osc: Option<SocketAddr>) -> Vec<(Match, StoredState)> {
    let folder_id = StateFile::folder_id(folder);
    let best_match = |stored: &StoredState| {
        let state = stored.state.as_ref().ok()?;
        // Version 1 does not say which setlist was the first, but its file is named after that one.
        let candidates = match state.run {
            0 if stored.path == numbered_path(folder, setlist, 1) => state.setlists.len(),
            0 => 0,
            _ => 1,
        };
        let candidates = state.setlists.iter().take(candidates);
        candidates.filter_map(|old| match_setlist(old, setlist, state.folder != folder_id)).max()
    };
    let paths = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let all = paths.filter(|path| path.to_string_lossy().ends_with(SUFFIX)).filter_map(|path| StoredState::read(&path));
    let mut matching: Vec<_> = all.filter_map(|stored| Some((best_match(&stored)?, stored))).collect();
    matching.sort_by_key(|(found, stored)| {
        Reverse((*found, stored.state.as_ref().is_ok_and(|state| state.osc == osc), stored.modified))
    });
    matching
}

impl StateFile {
    /// The value of [`StoredShow::folder`] for this state folder.
    pub fn folder_id(folder: &Path) -> String {
        real_path(folder).display().to_string()
    }

    /// Locks the file of the show that starts with `setlist` and listens at `osc`, or else an unused name. It writes no
    /// state, and cannot fail: a folder that cannot be made is reported by the first [`StateFile::write`].
    pub fn open(folder: &Path, setlist: &UnsavedWork, osc: Option<SocketAddr>) -> Self {
        drop(fs::create_dir_all(folder));
        let matching = matching_states(folder, setlist, osc);
        let own = matching.iter().filter(|(found, _)| *found >= Match::FileName).map(|(_, own)| own.path.clone());
        let is_unused = |path: &PathBuf| StoredState::read(path).is_none_or(|stored| stored.state.is_err());
        let unused = (1..).map(|number| numbered_path(folder, setlist, number)).filter(is_unused);
        let (_lock, path) = own.chain(unused).find_map(|path| Some((try_lock(&path)?, path))).unwrap_or_default();

        let here = StoredState::read(&path);
        // A show that has been moved away and back has its newest state under the other path.
        let supersedes_here = |(found, other): &(Match, StoredState)| {
            let was_here = other.state.as_ref().is_ok_and(|state| state.earlier_ids.contains(&setlist.id));
            let has_moved_back = matches!(found, Match::Moved { .. }) && was_here;
            here.as_ref().is_none_or(|here| has_moved_back && other.modified > here.modified)
        };
        let last = matching.into_iter().find(supersedes_here).map(|(_, other)| other).or_else(|| here.clone());
        Self { to_replace: here.or_else(|| last.clone()), last, path, _lock }
    }

    /// Where [`StateFile::write`] writes.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The newest state when the file was opened, if there was one. A damaged or unreadable file is an error, and is
    /// kept as a backup.
    pub fn last(&self) -> Result<Option<StoredShow>> {
        self.last.clone().map(StoredState::into_state).transpose()
    }

    /// Like [`StateFile::last`], for the state that the newest one replaced.
    pub fn previous(&self) -> Result<Option<StoredShow>> {
        let beside = |path: &Path| StoredState::read(&previous_path(path));
        beside(&self.path).or_else(|| beside(&self.last.as_ref()?.path)).map(StoredState::into_state).transpose()
    }

    /// Whether writing a state with this [`StoredShow::run`] would replace that of another run.
    pub fn holds_another_run(&self, run: u64) -> bool {
        self.to_replace.as_ref().is_some_and(|stored| !stored.state.as_ref().is_ok_and(|state| state.run == run))
    }

    /// Replaces the file atomically. Another run's state first becomes the previous state, or a backup if it is
    /// unreadable.
    pub fn write(&mut self, state: &StoredShow) -> Result<()> {
        if let Some(stored) = self.to_replace.as_ref().filter(|_| self.holds_another_run(state.run)) {
            match &stored.bytes {
                Some(bytes) => atomic_write::replace(&previous_path(&self.path), bytes)?,
                // `last` may have renamed it already.
                None if self.path.exists() => {
                    let backup = atomic_write::rename_to_backup(&self.path)?;
                    log::warn!("{} could not be read, and is kept as {}", self.path.display(), backup.display());
                }
                None => {}
            }
        }
        self.to_replace = None;
        atomic_write::replace(&self.path, state.text() + "\n")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_state_file_that_cannot_be_read_is_kept_whole_with_or_without_a_resume() {
        for resumes in [true, false] {
            let folder = tempfile::tempdir().unwrap();
            let path = |name: &str| folder.path().join(name);
            File::create(path("set.state.json")).unwrap().set_len(MAX_BYTES + 1).unwrap();
            fs::write(path("set.previous.json"), "older").unwrap();

            let setlist = UnsavedWork { id: "set.yaml".into(), ..UnsavedWork::default() };
            let mut file = StateFile::open(folder.path(), &setlist, None);
            if resumes {
                assert!(file.last().is_err_and(|error| error.to_string().ends_with("set.state.json.1.bak")));
            }
            let state = StoredShow { run: 1, ..StoredShow::default() };
            file.write(&state).unwrap();

            assert_eq!(path("set.state.json.1.bak").metadata().unwrap().len(), MAX_BYTES + 1);
            assert_eq!(fs::read_to_string(path("set.previous.json")).unwrap(), "older");
            assert_eq!(fs::read_to_string(path("set.state.json")).unwrap().trim_end(), state.text());
        }
    }
}
