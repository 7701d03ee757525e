//! The favourite presets in the state folder: a text file with one name on each line.

use std::path::Path;

use anyhow::{Result, ensure};

use crate::storage::atomic_write;
use afterimage_core::files::{MAX_TEXT_BYTES, read_text};

const FILE_NAME: &str = "favourites.txt";

/// Empty if there is no such file yet.
pub fn read(state_folder: &Path) -> Result<Vec<String>> {
    let path = state_folder.join(FILE_NAME);
    let text = if path.exists() { read_text(&path)? } else { String::new() };
    Ok(text.lines().filter(|name| !name.is_empty()).map(String::from).collect())
}

/// Adds or removes one name, and returns them all. A file that cannot be read stays as it is.
pub fn mark(state_folder: &Path, name: &str, is_favourite: bool) -> Result<Vec<String>> {
    ensure!((1..=255).contains(&name.chars().count()) && !name.contains(char::is_control), "that is no preset's name");
    let mut names = read(state_folder)?;
    names.retain(|known| known != name);
    names.extend(is_favourite.then(|| name.into()));
    let text: String = names.iter().flat_map(|name| [name, "\n"]).collect();
    ensure!(text.len() as u64 <= MAX_TEXT_BYTES, "there are too many favourites; remove some");
    atomic_write::replace(&state_folder.join(FILE_NAME), text).map(|()| names)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_come_and_go_and_a_file_that_cannot_be_read_is_kept() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join(FILE_NAME);
        std::fs::write(&path, "\u{feff}old one\r\n\r\n").unwrap();
        for (name, is_favourite) in [("a", true), ("é #1", true), ("a", true), ("old one", false)] {
            mark(folder.path(), name, is_favourite).unwrap();
        }
        assert!(mark(folder.path(), "two\nlines", true).is_err());
        assert_eq!(read(folder.path()).unwrap(), ["é #1", "a"]);
        std::fs::write(&path, [0xff]).unwrap();
        assert!(mark(folder.path(), "b", true).is_err());
        assert_eq!(std::fs::read(&path).unwrap(), [0xff]);
    }
}
