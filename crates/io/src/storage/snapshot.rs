//! Which of a show's files are copied into a journal or to the supervisor, so that the show can be opened again as it
//! was.

use std::path::{Path, PathBuf};

use afterimage_core::files::{Contents, Files};

/// A larger file is left out, and is read from the disk again.
const MAX_FILE_BYTES: usize = 16 << 20;

/// The shaders, images and fonts among `files` that belong in a snapshot, each under its [`json_path`].
pub fn included_files(files: &Files) -> impl Iterator<Item = (PathBuf, &Contents)> {
    let included = files.contents().filter(|(_, contents)| contents.bytes.len() <= MAX_FILE_BYTES);
    included.map(|(path, contents)| (json_path(path), contents))
}

/// The path with anything that is not Unicode replaced, because serialising it would fail.
pub fn json_path(path: &Path) -> PathBuf {
    path.display().to_string().into()
}
