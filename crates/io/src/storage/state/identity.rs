//! Recognises a setlist in a stored state, even after the show has been moved or renamed.

use std::{cmp::Reverse, path::Path};

use super::{StoredShow, UnsavedWork};
use afterimage_core::files::{digest, read_text};

const MAX_SIBLING_FOLDERS: usize = 1000;

/// Why a stored setlist is taken for a current one. A greater match is more certain.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Match {
    /// `common_parts` counts the trailing components that the two paths share.
    Moved {
        common_parts: usize,
        has_same_text: bool,
    },
    /// Version 1 stored only the file name.
    FileName,
    Id,
}

/// For each of the `current` setlists, the index of its entry in `stored.setlists`. The most certain pairs are made
/// first, and no entry is used twice. `folder_id` is the current [`super::StateFile::folder_id`]. Reads the disk.
pub fn match_setlists(stored: &StoredShow, current: &[UnsavedWork], folder_id: &str) -> Vec<Option<usize>> {
    let mut pairs = Vec::new();
    for (entry, old) in stored.setlists.iter().enumerate() {
        let matches = current.iter().map(|new| match_setlist(old, new, stored.folder != folder_id)).enumerate();
        pairs.extend(matches.filter_map(|(index, found)| Some((Reverse(found?), index, entry))));
    }
    pairs.sort_unstable();
    let mut entries = vec![None; current.len()];
    for (_, index, entry) in pairs {
        if entries[index].is_none() && !entries.contains(&Some(entry)) {
            entries[index] = Some(entry);
        }
    }
    entries
}

pub(super) fn match_setlist(old: &UnsavedWork, new: &UnsavedWork, has_state_folder_moved: bool) -> Option<Match> {
    if old.id == new.id {
        return Some(Match::Id);
    }
    let (old_path, new_path) = (Path::new(&old.id), Path::new(&new.id));
    let has_same_name = old_path.file_name() == new_path.file_name();
    if old.digest.is_none() {
        return has_same_name.then_some(Match::FileName);
    }
    // An embedded setlist cannot move. A copy is a setlist of its own, unless the state folder was copied with it.
    if old_path.is_relative() || new_path.is_relative() || old_path.exists() && !has_state_folder_moved {
        return None;
    }
    let has_same_text = old.digest == new.digest;
    let kept_scenes = old.set.scenes.iter().filter(|name| new.set.scenes.contains(name)).count();
    let is_similar = has_same_text || has_same_name && 2 * kept_scenes >= old.set.scenes.len();
    if !is_similar || has_folder_moved_beside(old_path, new_path) {
        return None;
    }
    let common_parts = old_path.iter().rev().zip(new_path.iter().rev()).take_while(|(old, new)| old == new).count();
    let has_better_match = !has_same_text && common_parts <= 1 && is_in_a_sibling_folder(old, new_path);
    (!has_better_match).then_some(Match::Moved { common_parts, has_same_text })
}

/// When the folders `fri` and `sat` move together, `fri/set.yaml` has not become `sat/set.yaml`.
fn has_folder_moved_beside(old: &Path, new: &Path) -> bool {
    let beside = || Some(new.parent()?.with_file_name(old.parent()?.file_name()?).join(old.file_name()?));
    beside().is_some_and(|beside| beside != new && beside != old && beside.exists())
}

/// Whether the `old` setlist lies unchanged, under the file name of `path`, in a folder beside that of `path`.
fn is_in_a_sibling_folder(old: &UnsavedWork, path: &Path) -> bool {
    let folders = path.ancestors().nth(2).and_then(|above| above.read_dir().ok());
    let (Some(folders), Some(name)) = (folders, path.file_name()) else { return false };
    let siblings = folders.flatten().take(MAX_SIBLING_FOLDERS).map(|folder| folder.path().join(name));
    let mut others = siblings.filter(|sibling| sibling != Path::new(&old.id));
    others.any(|sibling| read_text(&sibling).is_ok_and(|text| Some(digest(text)) == old.digest))
}
