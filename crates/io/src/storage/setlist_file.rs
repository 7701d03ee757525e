//! The file that a show reads a setlist from and saves it to. For an embedded setlist that is a copy in the state
//! folder.

use std::{
    fs,
    io::ErrorKind,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};

use crate::storage::atomic_write;
use afterimage_core::{
    files::{Files, read_text, real_path},
    setlist::{Setlist, embedded_text},
};

const BYTE_ORDER_MARK: &str = "\u{feff}";

/// Where one setlist is stored.
#[derive(Clone)]
pub struct SetlistFile {
    /// Identifies the setlist however its path was spelled: its real path, or the name of an embedded one.
    pub id: String,
    /// As the user wrote it. For an embedded setlist, the saved copy, which need not exist.
    pub path: PathBuf,
    /// What an embedded setlist holds until it is saved.
    original: Option<&'static str>,
}

/// The result of [`SetlistFile::replace`].
pub enum ReplaceOutcome {
    /// With the path of the backup, unless there was no file before or the backup failed.
    Replaced(Option<PathBuf>),
    /// Another program has written the file, and its version is untouched.
    Conflict,
}

impl SetlistFile {
    /// The file of a setlist that is open.
    pub fn of(setlist: &Setlist, state_folder: &Path) -> Self {
        let (name, original) = (&setlist.file, embedded_text(&setlist.file).filter(|_| setlist.is_embedded));
        match original {
            None => Self { id: real_path(name.as_ref()).display().to_string(), path: name.into(), original },
            Some(_) => Self { id: name.clone(), path: state_folder.join(format!("{name}.yaml")), original },
        }
    }

    /// Like `Setlist::open`, but an embedded setlist opens as it was last saved.
    pub fn open(path: &Path, shaders: &[PathBuf], state_folder: &Path) -> Result<Setlist> {
        let setlist = Setlist::open(path, shaders)?;
        let file = Self::of(&setlist, state_folder);
        if !setlist.is_embedded || !file.path.exists() {
            return Ok(setlist);
        }
        let (name, copy) = (&setlist.file, file.path.display());
        log::info!("`{name}` plays as it was saved in {copy}. Delete that file to get the original back.");
        file.name_in_errors(file.read().and_then(|text| setlist.with_text(&text, shaders, &mut Files::default())))
    }

    /// Adds the path of the saved copy to an error about an embedded setlist, whose name does not say which file to
    /// fix.
    pub fn name_in_errors<T>(&self, outcome: Result<T>) -> Result<T> {
        match self.original {
            Some(_) => outcome.with_context(|| format!("{}, the saved copy of `{}`", self.path.display(), self.id)),
            None => outcome,
        }
    }

    /// The file's text, or the original of an embedded setlist that has no saved copy.
    pub fn read(&self) -> Result<String> {
        match self.original {
            Some(original) if !self.path.exists() => Ok(original.into()),
            _ => read_text(&self.path),
        }
    }

    /// Compare-and-swap: replaces the file with `text` if it still holds `expected`, and backs the old text up. A byte
    /// order mark is kept. On an error the file is unchanged, unless it was being swapped back after a conflict.
    pub fn replace(&self, expected: &str, text: &str) -> Result<ReplaceOutcome> {
        let path = real_path(&self.path);
        let cannot_write = || format!("{}: cannot write it", self.path.display());
        let before = match fs::read(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound && self.original == Some(expected) => {
                return match atomic_write::write_temporary(&path, text)?.persist_noclobber(&path) {
                    Err(error) if error.error.kind() == ErrorKind::AlreadyExists => Ok(ReplaceOutcome::Conflict),
                    made => made.map(|()| ReplaceOutcome::Replaced(None)).with_context(cannot_write),
                };
            }
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(ReplaceOutcome::Conflict),
            read => read.with_context(cannot_write)?,
        };
        let is_mark = |mark: &&[u8]| mark.chunks(3).all(|mark| mark == BYTE_ORDER_MARK.as_bytes());
        let Some(mark) = before.strip_suffix(expected.as_bytes()).filter(is_mark) else {
            return Ok(ReplaceOutcome::Conflict);
        };
        let backup = atomic_write::write_temporary(&path, &before)?;
        if !atomic_write::replace_if_unchanged(&path, &before, &[mark, text.as_bytes()].concat())? {
            return Ok(ReplaceOutcome::Conflict);
        }
        let backup = atomic_write::keep_as_backup(&self.path, backup).inspect_err(|error| log::warn!("{error:#}"));
        Ok(ReplaceOutcome::Replaced(backup.ok()))
    }
}
