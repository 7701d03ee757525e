//! Atomic writes and numbered backups, so that neither a crash nor a mistake loses what a user's file held. Every error
//! names the file.

use std::{
    fs,
    io::{ErrorKind, Write},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, anyhow, ensure};
use tempfile::{NamedTempFile, TempPath};

use crate::platform::exchange_files;
use afterimage_core::files::real_path;

const MAX_BACKUPS: usize = 10;

/// The state folder that is used without `--state-dir`.
pub fn default_state_folder() -> PathBuf {
    dirs::state_dir().or_else(dirs::data_local_dir).unwrap_or_default().join("afterimage")
}

/// Writes and syncs a temporary file beside `path`, with the same permissions, ready to be renamed over it. Creates the
/// folder if needed, and fails if `path` is read-only. Dropping the result deletes the temporary file.
pub fn write_temporary(path: &Path, contents: impl AsRef<[u8]>) -> Result<TempPath> {
    let permissions = path.metadata().ok().map(|file| file.permissions());
    // A rename checks only the folder's permissions, so check the file's here.
    let is_read_only = permissions.as_ref().is_some_and(|permissions| {
        let opened = fs::OpenOptions::new().append(true).open(path);
        permissions.readonly() || opened.is_err_and(|error| error.kind() == ErrorKind::PermissionDenied)
    });
    ensure!(!is_read_only, "{}: it is read-only; allow writing to it", path.display());
    let write = || {
        let folder = path.parent().unwrap_or(path);
        fs::create_dir_all(folder)?;
        let (mut file, temporary) = NamedTempFile::new_in(folder)?.into_parts();
        file.write_all(contents.as_ref())?;
        permissions.map_or(Ok(()), |permissions| file.set_permissions(permissions))?;
        file.sync_all().map(|()| temporary)
    };
    // The full error names the temporary file, and so would look like a new fault each time.
    write().map_err(|error| anyhow!("{}: cannot write it ({})", path.display(), error.kind()))
}

/// Replaces or creates the file atomically. A link stays a link, and the permissions are kept. Fails if it is
/// read-only.
pub fn replace(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    let real = real_path(path);
    write_temporary(&real, contents)?
        .persist(&real)
        .map_err(|error| anyhow!("{}: cannot write it ({})", path.display(), error.error))
}

/// Compare-and-swap: replaces the file at the real `path` with `ours` if it still holds `before`, and returns whether it
/// did. On an error the file is unchanged, unless it was being swapped back after a conflict.
pub(crate) fn replace_if_unchanged(path: &Path, before: &[u8], ours: &[u8]) -> Result<bool> {
    let cannot_write = || format!("{}: cannot write it", path.display());
    let temporary = write_temporary(path, ours)?;
    let holds = |path: &Path, bytes: &[u8]| fs::read(path).is_ok_and(|found| found == bytes);

    // Syncing took time, so compare again. Where the system can exchange two files atomically, also compare what was
    // swapped out. On a conflict swap that back, unless an even newer write has landed on ours.
    if !holds(path, before) {
        return Ok(false);
    } else if exchange_files(&temporary, path).is_err() {
        temporary.persist(path).with_context(cannot_write)?;
    } else if !holds(&temporary, before) {
        exchange_files(&temporary, path).with_context(cannot_write)?;
        if !holds(&temporary, ours) {
            exchange_files(&temporary, path).with_context(cannot_write)?;
        }
        return Ok(false);
    }
    Ok(true)
}

/// Writes `contents` as the next backup of `path`, `<name>.N.bak`, and returns that path. Ten backups are kept: the
/// first, which holds what was written by hand, and the newest nine.
pub fn back_up(path: &Path, contents: &[u8]) -> Result<PathBuf> {
    keep_as_backup(path, write_temporary(&real_path(path).with_added_extension("bak"), contents)?)
}

/// Like [`back_up`], for contents that are in a temporary file already.
pub(crate) fn keep_as_backup(path: &Path, temporary: TempPath) -> Result<PathBuf> {
    add_backup(path, |backup| Ok(temporary.persist(backup)?))
}

/// Renames the file at `path` to its next backup, and returns that path. It works on a file that cannot be read.
pub(crate) fn rename_to_backup(path: &Path) -> Result<PathBuf> {
    add_backup(path, |backup| fs::rename(real_path(path), backup))
}

fn add_backup(path: &Path, create: impl FnOnce(&Path) -> std::io::Result<()>) -> Result<PathBuf> {
    let path = real_path(path);
    let prefix = format!("{}.", path.file_name().unwrap_or_default().display());
    let numbered = |number: u64| path.with_added_extension(format!("{number}.bak"));
    let number = |entry: fs::DirEntry| {
        entry.file_name().to_string_lossy().strip_prefix(&prefix)?.strip_suffix(".bak")?.parse::<u32>().ok()
    };
    let entries = fs::read_dir(path.parent().unwrap_or(&path)).into_iter().flatten().flatten();
    let mut numbers: Vec<u64> = entries.filter_map(number).map(u64::from).collect();
    numbers.sort_unstable();
    let backup = numbered(numbers.last().map_or(1, |last| last + 1));
    create(&backup).map_err(|error| anyhow!("{}: cannot write the backup ({error})", backup.display()))?;
    numbers.iter().skip(1).rev().skip(MAX_BACKUPS - 2).for_each(|old| drop(fs::remove_file(numbered(*old))));
    Ok(backup)
}

/// Makes an empty file at `path` or, if that is taken, at the first of `<stem>-2`, `<stem>-3` and so on that is free.
pub(crate) fn create_new(path: &Path) -> Result<(PathBuf, fs::File)> {
    let numbered = |number: u32| {
        let mut name = path.file_stem().unwrap_or_default().to_owned();
        name.push(format!("-{number}"));
        path.with_file_name(name).with_added_extension(path.extension().unwrap_or_default())
    };
    make_folder_of(path)?;
    let names = [path.to_owned()].into_iter().chain((2..).map(numbered));
    let mut tries = names.map(|name| fs::File::create_new(&name).map(|file| (name, file)));
    let made = tries.find(|made| !made.as_ref().is_err_and(|error| error.kind() == ErrorKind::AlreadyExists));
    made.unwrap_or_else(|| Err(ErrorKind::AlreadyExists.into()))
        .with_context(|| format!("{}: cannot make the file", path.display()))
}

/// Writes a new file, and creates its folder. Returns false, and changes nothing, if the file exists.
pub fn write_new(path: &Path, text: &str) -> Result<bool> {
    make_folder_of(path)?;
    let written = match fs::File::create_new(path) {
        Err(error) if error.kind() == ErrorKind::AlreadyExists => return Ok(false),
        // A partial file would be taken for the user's own the next time.
        made => made.and_then(|mut file| file.write_all(text.as_bytes()).inspect_err(|_| drop(fs::remove_file(path)))),
    };
    written.map(|()| true).with_context(|| format!("{}: cannot write it", path.display()))
}

/// Creates the folder that `path` is in, and any above it.
pub fn make_folder_of(path: &Path) -> Result<()> {
    let folder = path.parent().unwrap_or(Path::new(""));
    fs::create_dir_all(folder).with_context(|| format!("{}: cannot make the folder", folder.display()))
}
