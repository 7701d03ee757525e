//! The file that a show reads a setlist from and saves it to. For an embedded setlist that is a copy in the state folder.

use std::{
    fs,
    io::ErrorKind,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};

use crate::{platform::exchange_files, storage::atomic_write};
use afterimage_core::{
    files::{Files, read_text},
    setlist::{Setlist, embedded_text},
};

const BYTE_ORDER_MARK: &str = "\u{feff}";

#[derive(Clone)]
pub struct SetlistFile {
    /// The same however the setlist is named: its whole path without links, or the name of an embedded one.
    pub id: String,
    pub path: PathBuf,
    /// What an embedded setlist holds until it is saved.
    original: Option<&'static str>,
}

pub enum Replacement {
    /// With the backup of what the file held.
    Done(Option<PathBuf>),
    /// Something else has written the file, and that stays.
    Overtaken,
}

impl SetlistFile {
    pub fn of(setlist: &Setlist, state_folder: &Path) -> Self {
        match embedded_text(&setlist.file).filter(|_| setlist.is_embedded) {
            None => {
                let id = atomic_write::real_path(setlist.file.as_ref()).display().to_string();
                Self { id, path: setlist.file.clone().into(), original: None }
            }
            original => {
                Self { id: setlist.file.clone(), path: state_folder.join(format!("{}.yaml", setlist.file)), original }
            }
        }
    }

    /// As `Setlist::open`, but an embedded setlist opens as it was last saved.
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

    /// Errors call an embedded setlist by its name, which does not say what to mend.
    pub fn name_in_errors<T>(&self, outcome: Result<T>) -> Result<T> {
        match self.original {
            Some(_) => outcome.with_context(|| format!("{}, the saved copy of `{}`", self.path.display(), self.id)),
            None => outcome,
        }
    }

    pub fn read(&self) -> Result<String> {
        match self.original {
            Some(original) if !self.path.exists() => Ok(original.into()),
            _ => read_text(&self.path),
        }
    }

    /// Puts `text` in the file's place, if the file holds `expected` at that very moment.
    pub fn replace(&self, expected: &str, text: &str) -> Result<Replacement> {
        let path = atomic_write::real_path(&self.path);
        let cannot = || format!("{}: cannot write it", self.path.display());
        let before = match fs::read(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound && self.original == Some(expected) => {
                return match atomic_write::stage(&path, text)?.persist_noclobber(&path) {
                    Err(error) if error.error.kind() == ErrorKind::AlreadyExists => Ok(Replacement::Overtaken),
                    made => made.map(|()| Replacement::Done(None)).with_context(cannot),
                };
            }
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Replacement::Overtaken),
            read => read.with_context(cannot)?,
        };
        let Some(mark) = before
            .strip_suffix(expected.as_bytes())
            .filter(|mark| mark.chunks(3).all(|mark| mark == BYTE_ORDER_MARK.as_bytes()))
        else {
            return Ok(Replacement::Overtaken);
        };
        let ours = [mark, text.as_bytes()].concat();
        let (staged, backup) = (atomic_write::stage(&path, &ours)?, atomic_write::stage(&path, &before)?);
        let holds = |path: &Path, bytes: &[u8]| fs::read(path).is_ok_and(|found| found == bytes);

        // Waiting for the disk took time. Where files can be exchanged, what was replaced is looked at afterwards too.
        if !holds(&path, &before) {
            return Ok(Replacement::Overtaken);
        } else if exchange_files(&staged, &path).is_err() {
            staged.persist(&path).with_context(cannot)?;
        } else if !holds(&staged, &before) {
            exchange_files(&staged, &path).with_context(cannot)?;
            if !holds(&staged, &ours) {
                exchange_files(&staged, &path).with_context(cannot)?;
            }
            return Ok(Replacement::Overtaken);
        }
        Ok(Replacement::Done(
            atomic_write::keep_as_backup(&self.path, backup).inspect_err(|error| log::warn!("{error:#}")).ok(),
        ))
    }
}
