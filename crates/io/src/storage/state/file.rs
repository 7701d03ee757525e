//! Finds a show's state file in the state folder, keeps other shows off it, and keeps the state that it replaces.

use std::{
    cmp::Reverse,
    fs::{self, File, TryLockError},
    net::SocketAddr,
    path::{Path, PathBuf},
    time::SystemTime,
};

use anyhow::{Result, anyhow};

use super::{SetlistState, State, identity::Match};
use crate::storage::atomic_write;
use afterimage_core::files::Files;

const ENDING: &str = ".state.json";
/// A macro sets values in every one of 2,000 scenes.
const MAX_BYTES: u64 = 64 << 20;

pub struct StateFile {
    path: PathBuf,
    /// The system releases it when the process ends, however that happens.
    _lock: Option<File>,
    /// The state that `--resume` goes on from, which lies in another file if the show has been moved.
    found: Option<Stored>,
    /// Until the first write.
    displaced: Option<Stored>,
}

#[derive(Clone)]
struct Stored {
    path: PathBuf,
    /// `None` if the file cannot be read.
    bytes: Option<Vec<u8>>,
    state: Result<State, String>,
    modified: Option<SystemTime>,
}

impl Stored {
    fn read(path: &Path) -> Option<Self> {
        let modified = path.metadata().ok()?.modified().ok();
        let bytes = Files::default().read(path, MAX_BYTES).map(|contents| contents.bytes.to_vec());
        let parse = |bytes: &Vec<u8>| State::parse(str::from_utf8(bytes)?.trim_start_matches('\u{feff}'));
        let state = bytes.as_ref().map_err(|error| anyhow!("{error}")).and_then(parse);
        let state = state.map_err(|error| format!("{error:#}"));
        Some(Self { path: path.into(), bytes: bytes.ok(), state, modified })
    }

    /// A state that cannot be read is backed up, and the error says where.
    fn into_state(self) -> Result<State> {
        self.state.map_err(|error| {
            let backup = match &self.bytes {
                Some(bytes) => atomic_write::back_up(&self.path, bytes),
                None => atomic_write::rename_to_backup(&self.path),
            };
            let aside = backup
                .map_or_else(|error| format!("{error:#}"), |copy| format!("It is set aside as {}", copy.display()));
            anyhow!("the state file {} is damaged or unknown ({error}). {aside}", self.path.display())
        })
    }
}

/// Nothing if another show has the file. Where the folder takes no locks, there is no telling.
fn lock(path: &Path) -> Option<Option<File>> {
    let Ok(file) = File::create(path.with_extension("lock")) else { return Some(None) };
    (!matches!(file.try_lock(), Err(TryLockError::WouldBlock))).then_some(Some(file))
}

fn previous_path(path: &Path) -> PathBuf {
    path.with_extension("").with_extension("previous.json")
}

impl StateFile {
    /// What a state calls the state folder.
    pub fn folder_id(folder: &Path) -> String {
        atomic_write::real_path(folder).display().to_string()
    }

    /// Takes the file of the show that starts with `setlist`, or a new one. Nothing is written to it yet.
    pub fn open(folder: &Path, setlist: &SetlistState, osc: Option<SocketAddr>) -> Self {
        // A folder that cannot be made is reported at the first write.
        drop(fs::create_dir_all(folder));
        let (stem, folder_id) =
            (Path::new(&setlist.id).file_stem().unwrap_or_default().display(), Self::folder_id(folder));
        let numbered = |number: u32| match number {
            1 => folder.join(format!("{stem}{ENDING}")),
            _ => folder.join(format!("{stem}.{number}{ENDING}")),
        };

        let paths = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
        let all = paths.filter(|path| path.to_string_lossy().ends_with(ENDING)).filter_map(|path| Stored::read(&path));
        let rank = |stored: Stored| {
            let state = stored.state.as_ref().ok()?;
            // Version 1 does not say which setlist was the first, but its file is named after that one.
            let first = if state.run > 0 {
                1
            } else if stored.path == numbered(1) {
                usize::MAX
            } else {
                0
            };
            let found =
                state.setlists.iter().take(first).filter_map(|stored| state.matches(stored, setlist, &folder_id));
            Some(((found.max()?, state.osc == osc, stored.modified), stored))
        };
        let mut ranked: Vec<_> = all.filter_map(rank).collect();
        ranked.sort_by_key(|(rank, _)| Reverse(*rank));

        let own = ranked.iter().filter(|((found, ..), _)| *found >= Match::FileName).map(|(_, own)| own.path.clone());
        let free = (1..).map(numbered).filter(|path| Stored::read(path).is_none_or(|stored| stored.state.is_err()));
        let (_lock, path) = own.chain(free).find_map(|path| Some((lock(&path)?, path))).unwrap_or_default();

        let (here, mut others) = (Stored::read(&path), ranked.into_iter().map(|((found, ..), stored)| (found, stored)));
        let found = match &here {
            // A show that has been moved away and back has its newest state under the other path.
            Some(here) => others
                .find(|(found, other)| {
                    let was_here = other.state.as_ref().is_ok_and(|state| state.earlier_ids.contains(&setlist.id));
                    matches!(found, Match::Moved(..)) && was_here && other.modified > here.modified
                })
                .map_or(Some(here.clone()), |(_, moved)| Some(moved)),
            None => others.next().map(|(_, other)| other),
        };
        Self { displaced: here.or(found.clone()), found, path, _lock }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn last(&self) -> Result<Option<State>> {
        self.found.clone().map(Stored::into_state).transpose()
    }

    /// The state that the last one replaced.
    pub fn previous(&self) -> Result<Option<State>> {
        let beside = |path: &Path| Stored::read(&previous_path(path));
        beside(&self.path).or_else(|| beside(&self.found.as_ref()?.path)).map(Stored::into_state).transpose()
    }

    /// Whether writing a state of that `run` would replace another run's.
    pub fn holds_other_than(&self, run: u64) -> bool {
        self.displaced.as_ref().is_some_and(|stored| !stored.state.as_ref().is_ok_and(|state| state.run == run))
    }

    /// Another run's state becomes the previous one first.
    pub fn write(&mut self, state: &State) -> Result<()> {
        if let Some(displaced) = self.displaced.as_ref().filter(|_| self.holds_other_than(state.run)) {
            match &displaced.bytes {
                Some(bytes) => atomic_write::replace(&previous_path(&self.path), bytes)?,
                // `last` may have renamed it already.
                None if self.path.exists() => {
                    let backup = atomic_write::rename_to_backup(&self.path)?;
                    log::warn!("{} could not be read, and is kept as {}", self.path.display(), backup.display());
                }
                None => {}
            }
        }
        self.displaced = None;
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

            let setlist = SetlistState { id: "set.yaml".into(), ..SetlistState::default() };
            let mut file = StateFile::open(folder.path(), &setlist, None);
            if resumes {
                assert!(file.last().is_err_and(|error| error.to_string().ends_with("set.state.json.1.bak")));
            }
            let state = State { run: 1, ..State::default() };
            file.write(&state).unwrap();

            assert_eq!(path("set.state.json.1.bak").metadata().unwrap().len(), MAX_BYTES + 1);
            assert_eq!(fs::read_to_string(path("set.previous.json")).unwrap(), "older");
            assert_eq!(fs::read_to_string(path("set.state.json")).unwrap().trim_end(), state.text());
        }
    }
}
