//! `GET /api/media`: the files that the page may choose from.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{
    kind::MediaKind,
    walk::{Folder, Walk, name_of},
};
use afterimage_core::{files::read_text, folders::ShowFolders};

const MAX_FILES: usize = 1000;
/// In the overview a folder gives no more than this, so that an image sequence does not bury the other files.
const MAX_FILES_OF_ONE_FOLDER: usize = 24;

/// Without `folder` and `search` it asks for an overview of all the show's folders.
#[derive(Deserialize)]
pub struct ListingQuery {
    /// Names of kinds, with commas between them.
    kinds: String,
    /// As the setlist would write it.
    pub folder: Option<String>,
    /// Words that must all be in a file's name or in that of its folder, at any depth.
    #[serde(default)]
    search: String,
}

/// The reply to `/api/media`.
#[derive(Default, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct MediaListing {
    pub folders: Vec<MediaItem>,
    pub files: Vec<MediaItem>,
    /// Whether a limit has left some out.
    pub is_cut: bool,
}

/// A file or a folder.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct MediaItem {
    /// As the setlist should write it.
    pub path: String,
    pub name: String,
    /// The name of the folder that it is in.
    pub folder: String,
    /// `null` for a folder.
    pub kind: Option<MediaKind>,
}

impl MediaItem {
    fn new(folders: &ShowFolders, path: &Path, kind: Option<MediaKind>) -> Self {
        Self { path: folders.written(path), name: name_of(path), folder: name_of(path.parent().unwrap_or(path)), kind }
    }
}

/// A config and a controller's profile are YAML too.
fn has_scenes(path: &Path) -> bool {
    read_text(path).is_ok_and(|text| text.lines().any(|line| line.starts_with("scenes:")))
}

/// `folder` is the query's, resolved. It blocks on the disk.
pub fn list(folders: &ShowFolders, folder: Option<PathBuf>, query: &ListingQuery) -> MediaListing {
    let (kinds, search) = (MediaKind::listed_in(&query.kinds), query.search.to_lowercase());
    let is_found = |path: &Path| {
        let names = format!("{} {}", name_of(path.parent().unwrap_or(path)), name_of(path)).to_lowercase();
        search.split_whitespace().all(|word| names.contains(word))
    };
    let is_wanted = |(path, kind): &(PathBuf, MediaKind)| {
        kinds.contains(kind) && is_found(path) && (*kind != MediaKind::Setlist || has_scenes(path))
    };
    let (is_search, is_in_folder) = (!search.trim().is_empty(), folder.is_some());
    let mut walk = folder.map_or_else(|| Walk::everywhere(folders), |folder| Walk::new(folders, [folder]));
    let mut listing = MediaListing::default();
    let as_folder = |path: &PathBuf| MediaItem::new(folders, path, None);
    for Folder { path, folders: inner, mut files } in walk.by_ref() {
        // A folder of pictures plays as a clip too.
        let is_sequence =
            kinds.contains(&MediaKind::Video) && files.iter().filter(|(_, kind)| *kind == MediaKind::Image).count() > 1;
        files.retain(is_wanted);
        if is_in_folder && !is_search {
            listing.folders.extend(inner.iter().take(MAX_FILES).map(as_folder));
            listing.is_cut = inner.len() > MAX_FILES;
        } else if (is_sequence || !files.is_empty()) && is_found(&path) && listing.folders.len() < MAX_FILES {
            listing.folders.push(as_folder(&path));
        }
        if !is_in_folder && !is_search && path != folders.uploads {
            files.truncate(MAX_FILES_OF_ONE_FOLDER);
        }
        let room = MAX_FILES - listing.files.len();
        listing.is_cut |= files.len() > room;
        listing.files.extend(files.iter().take(room).map(|(path, kind)| MediaItem::new(folders, path, Some(*kind))));
        if listing.is_cut || is_in_folder && !is_search {
            break;
        }
    }
    listing.is_cut |= walk.is_cut;
    listing
}
