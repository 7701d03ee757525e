//! The learned MIDI mappings in the state folder.

use std::path::Path;

use anyhow::{Context, Result};

use crate::storage::atomic_write;
use afterimage_core::{control::Mapping, files::read_text, setlist::Profile};

const FILE_NAME: &str = "learned.yaml";

/// Empty if there is no such file yet.
pub fn read(state_folder: &Path) -> Result<Vec<Mapping>> {
    let path = state_folder.join(FILE_NAME);
    if !path.exists() {
        return Ok(Vec::new());
    }
    Ok(Profile::parse(&path.display().to_string(), &read_text(&path)?)?.mappings)
}

/// Applies the difference between `before` and `now` to the file, and so keeps what another show has learned meanwhile.
/// A file that does not parse is backed up first.
pub fn update(state_folder: &Path, before: &[Mapping], now: &[Mapping]) -> Result<()> {
    let path = state_folder.join(FILE_NAME);
    let mut stored = match read(state_folder) {
        Ok(stored) if path.exists() => stored,
        Ok(_) => before.into(),
        Err(_) => {
            let bytes = std::fs::read(&path).with_context(|| format!("{}: cannot read it", path.display()))?;
            let backup = atomic_write::back_up(&path, &bytes)?;
            log::warn!("{} could not be read, and is kept as {}", path.display(), backup.display());
            before.into()
        }
    };
    let added: Vec<_> = now.iter().filter(|mapping| !before.contains(mapping)).cloned().collect();
    let outdated: Vec<_> = before.iter().filter(|mapping| !now.contains(mapping)).chain(&added).collect();
    stored.retain(|mapping| !outdated.iter().any(|other| other.has_same_control(mapping)));
    atomic_write::replace(&path, Profile::text(&[stored, added].concat()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn two_shows_at_once_keep_what_the_other_has_learned_and_forgotten() {
        let state_folder = tempfile::tempdir().unwrap();
        let mappings = |ccs: &[u8]| {
            let list: String = ccs.iter().map(|cc| format!("{{ cc: {cc}, to: /master/trails }},")).collect();
            Profile::parse("test.yaml", &format!("mappings: [{list}]")).unwrap().mappings
        };
        for (before, now) in [(&[][..], &[1, 2][..]), (&[1, 2], &[2, 3]), (&[1, 2], &[1, 2, 4])] {
            update(state_folder.path(), &mappings(before), &mappings(now)).unwrap();
        }
        assert_eq!(read(state_folder.path()).unwrap(), mappings(&[2, 3, 4]));
    }
}
