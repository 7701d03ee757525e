//! Checks that the setlists which use a shader would still load with another text of it.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::storage::setlist_file::SetlistFile;
use afterimage_core::{files::real_path, setlist::SetlistLibrary};

/// Fails if `text` lacks something that a setlist or the master bus uses, as it plays or as it is saved. Writing it
/// would then stop that file from loading. `shader` is a real path, and `shaders` are the config's folders.
pub fn check(
    library: &SetlistLibrary,
    shaders: &[PathBuf],
    state_folder: &Path,
    shader: &Path,
    text: &str,
) -> Result<()> {
    for setlist in library.setlists.iter().chain([&library.bus]) {
        let mut files = setlist.files.clone();
        let mut spellings = setlist.files.paths().filter(|path| real_path(path) == shader).peekable();
        if spellings.peek().is_none() {
            continue;
        }
        spellings.for_each(|path| files.put(path.into(), text.as_bytes().into()));
        let load = |yaml: &str| -> Result<()> {
            let loaded = setlist.with_text(yaml, shaders, &mut files.clone())?;
            let users = library.setlists.iter().filter(|_| loaded.is_bus);
            Ok(users.into_iter().try_for_each(|user| user.check_against_bus(&loaded))?)
        };
        load(&setlist.text).context("the show uses something that this text takes away")?;
        let loads_now = |saved: &String| setlist.with_text(saved, shaders, &mut setlist.files.clone()).is_ok();
        let saved = SetlistFile::of(setlist, state_folder).read().ok().filter(|saved| *saved != setlist.text);
        if let Some(saved) = saved.filter(loads_now) {
            load(&saved).context("save the show first, since its file uses something that this text takes away")?;
        }
    }
    Ok(())
}
