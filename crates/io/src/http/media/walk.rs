//! Walks the show's folders, shallowest first, within limits that keep it quick however large they are.

use std::{
    collections::{HashSet, VecDeque},
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use super::kind::MediaKind;
use afterimage_core::folders::ShowFolders;

const MAX_TIME: Duration = Duration::from_secs(2);
const MAX_ENTRIES: usize = 100_000;
const MAX_ENTRIES_OF_ONE_FOLDER: usize = 20_000;
/// Folders of programs and of the system, which hold many files and no media.
const BULK: [&str; 8] = [
    "node_modules",
    "target",
    "venv",
    "__pycache__",
    "site-packages",
    "lost+found",
    "$RECYCLE.BIN",
    "System Volume Information",
];

/// What a folder holds, in natural order. Hidden names, and links that lead out of the show's folders, are left out.
pub struct Folder {
    pub path: PathBuf,
    pub folders: Vec<PathBuf>,
    pub files: Vec<(PathBuf, MediaKind)>,
}

/// An iterator over some folders and those below them, each once.
pub struct Walk<'a> {
    folders: &'a ShowFolders,
    pending: VecDeque<PathBuf>,
    /// Real paths.
    visited: HashSet<PathBuf>,
    start: Instant,
    entries: usize,
    /// Whether a limit has left something out.
    pub is_cut: bool,
}

impl<'a> Walk<'a> {
    pub fn new(folders: &'a ShowFolders, tops: impl IntoIterator<Item = PathBuf>) -> Self {
        let pending = tops.into_iter().collect();
        Self { folders, pending, visited: HashSet::new(), start: Instant::now(), entries: 0, is_cut: false }
    }

    /// Over the folder for uploads, and then all the others.
    pub fn everywhere(folders: &'a ShowFolders) -> Self {
        Self::new(folders, [&folders.uploads].into_iter().chain(&folders.readable).cloned())
    }

    fn read(&mut self, path: PathBuf) -> Folder {
        let (mut folders, mut files) = (Vec::new(), Vec::new());
        let mut entries = path.read_dir().into_iter().flatten().flatten();
        for entry in entries.by_ref().take(MAX_ENTRIES_OF_ONE_FOLDER) {
            self.entries += 1;
            let (Ok(name), Ok(kind), path) = (entry.file_name().into_string(), entry.file_type(), entry.path()) else {
                continue;
            };
            if name.starts_with('.') || kind.is_symlink() && !self.folders.contains(&path) {
                continue;
            } else if kind.is_file() || kind.is_symlink() && path.is_file() {
                files.extend(MediaKind::of(&path).map(|kind| (path, kind)));
            } else if !BULK.contains(&name.as_str()) && path.is_dir() && !path.join("CACHEDIR.TAG").exists() {
                folders.push(path);
            }
        }
        self.is_cut |= entries.next().is_some();
        sort_naturally(&mut folders, |path| path);
        sort_naturally(&mut files, |(path, _)| path);
        Folder { path, folders, files }
    }
}

fn sort_naturally<T>(items: &mut Vec<T>, path: fn(&T) -> &Path) {
    let mut named: Vec<_> = items.drain(..).map(|item| (name_of(path(&item)).to_lowercase(), item)).collect();
    named.sort_by(|(a, _), (b, _)| alphanumeric_sort::compare_str(a, b));
    items.extend(named.into_iter().map(|(_, item)| item));
}

/// The last part of a path.
pub fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or(path.as_os_str()).display().to_string()
}

impl Iterator for Walk<'_> {
    type Item = Folder;

    fn next(&mut self) -> Option<Folder> {
        loop {
            let path = self.pending.pop_front()?;
            if self.entries >= MAX_ENTRIES || self.start.elapsed() > MAX_TIME {
                self.is_cut = true;
                return None;
            } else if path.canonicalize().is_ok_and(|real| self.visited.insert(real)) {
                let folder = self.read(path);
                self.pending.extend(folder.folders.iter().cloned());
                return Some(folder);
            }
        }
    }
}
