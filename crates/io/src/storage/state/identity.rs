//! Recognises a setlist in a stored state, also after the show has been moved.

use std::path::Path;

use super::{SetlistState, State};
use afterimage_core::files::{digest, read_text};

const MAX_SIBLINGS: usize = 1000;

/// Why a stored setlist is taken for one that plays now. A later one is surer.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Match {
    /// With the number of parts in which the two paths end alike, and whether the text is the same.
    Moved(usize, bool),
    /// Version 1 stored no more than that.
    FileName,
    Id,
}

impl State {
    /// For each of the setlists that play `now`, its place among the stored ones. `folder` is the state folder now.
    pub fn places(&self, now: &[SetlistState], folder: &str) -> Vec<Option<usize>> {
        let mut pairs = Vec::new();
        for (place, stored) in self.setlists.iter().enumerate() {
            let matches = now.iter().map(|now| self.matches(stored, now, folder)).enumerate();
            pairs.extend(matches.filter_map(|(index, found)| Some((std::cmp::Reverse(found?), index, place))));
        }
        pairs.sort_unstable();
        let mut places = vec![None; now.len()];
        for (_, index, place) in pairs {
            if places[index].is_none() && !places.contains(&Some(place)) {
                places[index] = Some(place);
            }
        }
        places
    }

    pub(super) fn matches(&self, stored: &SetlistState, now: &SetlistState, folder: &str) -> Option<Match> {
        let (old, new) = (Path::new(&stored.id), Path::new(&now.id));
        let has_its_name = old.file_name() == new.file_name();
        if stored.id == now.id {
            return Some(Match::Id);
        } else if stored.digest.is_none() {
            return has_its_name.then_some(Match::FileName);
        }
        // A copy is a setlist of its own, unless the state folder was copied with it.
        let has_left = old.is_absolute() && new.is_absolute() && (!old.exists() || self.folder != folder);
        let kept_scenes = stored.set.scenes.iter().filter(|name| now.set.scenes.contains(name)).count();
        let has_its_text = stored.digest == now.digest;
        let is_alike = has_its_text || has_its_name && 2 * kept_scenes >= stored.set.scenes.len();
        // When `fri` and `sat` move together, `fri/set.yaml` has not become `sat/set.yaml`.
        let beside = || Some(new.parent()?.with_file_name(old.parent()?.file_name()?).join(old.file_name()?));
        let is_beside = beside().is_some_and(|beside| beside != new && beside != old && beside.exists());
        let alike_parts = old.iter().rev().zip(new.iter().rev()).take_while(|(old, new)| old == new).count();
        let is_it = has_left
            && is_alike
            && !is_beside
            && (has_its_text || alike_parts > 1 || !is_in_a_sibling_folder(stored, new));
        is_it.then_some(Match::Moved(alike_parts, has_its_text))
    }
}

/// Whether the stored setlist lies unchanged in another folder beside that of `path`, under the same file name.
fn is_in_a_sibling_folder(stored: &SetlistState, path: &Path) -> bool {
    let Some((folders, name)) = path.ancestors().nth(2).and_then(|above| above.read_dir().ok()).zip(path.file_name())
    else {
        return false;
    };
    let siblings = folders.flatten().take(MAX_SIBLINGS).map(|folder| folder.path().join(name));
    let mut others = siblings.filter(|sibling| sibling != Path::new(&stored.id));
    others.any(|sibling| read_text(&sibling).is_ok_and(|text| Some(digest(text)) == stored.digest))
}
