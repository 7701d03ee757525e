//! Writes users' files so that neither a crash nor a mistake loses what they held.

use std::{
    fs,
    io::{ErrorKind, Write},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, anyhow, ensure};
use tempfile::{NamedTempFile, TempPath};

const MAX_BACKUPS: usize = 10;

/// The state folder, unless one is named.
pub fn state_folder() -> PathBuf {
    dirs::state_dir().or_else(dirs::data_local_dir).unwrap_or_default().join("afterimage")
}

/// The whole path without links, also of a file that is not there.
pub fn real_path(path: &Path) -> PathBuf {
    let whole = std::path::absolute(path).unwrap_or_else(|_| path.into());
    let beside = || Some(real_path(whole.parent()?).join(whole.file_name()?));
    whole.canonicalize().ok().or_else(beside).unwrap_or(whole)
}

/// Writes a temporary file beside `path`, with its permissions, that is ready to take its place.
pub fn stage(path: &Path, contents: impl AsRef<[u8]>) -> Result<TempPath> {
    let permissions = path.metadata().ok().map(|file| file.permissions());
    // Renaming over a file asks only its folder.
    let is_read_only = permissions.as_ref().is_some_and(|permissions| {
        let opened = fs::OpenOptions::new().append(true).open(path);
        permissions.readonly() || opened.is_err_and(|error| error.kind() == ErrorKind::PermissionDenied)
    });
    ensure!(!is_read_only, "{}: it is read-only; allow writing to it", path.display());
    let write = || {
        let folder = path.parent().unwrap_or(path);
        fs::create_dir_all(folder)?;
        let (mut file, staged) = NamedTempFile::new_in(folder)?.into_parts();
        file.write_all(contents.as_ref())?;
        permissions.map_or(Ok(()), |permissions| file.set_permissions(permissions))?;
        file.sync_all().map(|()| staged)
    };
    // The whole error would name another temporary file each time.
    write().map_err(|error| anyhow!("{}: cannot write it ({})", path.display(), error.kind()))
}

/// Puts `contents` in the file's place in one step. A link stays a link, and the permissions stay too.
pub fn replace(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    let real = real_path(path);
    stage(&real, contents)?
        .persist(&real)
        .map_err(|error| anyhow!("{}: cannot write it ({})", path.display(), error.error))
}

/// Keeps `contents` as the newest backup of the file at `path`, and says where.
pub fn back_up(path: &Path, contents: &[u8]) -> Result<PathBuf> {
    keep_as_backup(path, stage(&real_path(path).with_added_extension("bak"), contents)?)
}

/// Renames a staged file to `<name>.N.bak`, with a number above all others. The first backup stays, as it holds what
/// was written by hand, and of the rest the newest do.
pub fn keep_as_backup(path: &Path, staged: TempPath) -> Result<PathBuf> {
    add_backup(path, |backup| Ok(staged.persist(backup)?))
}

/// Renames the file at `path` to its next backup, and returns that path. It works on a file that cannot be read.
pub(crate) fn rename_to_backup(path: &Path) -> Result<PathBuf> {
    add_backup(path, |backup| fs::rename(real_path(path), backup))
}

fn add_backup(path: &Path, create: impl FnOnce(&Path) -> std::io::Result<()>) -> Result<PathBuf> {
    let path = real_path(path);
    let (name, numbered) = (path.file_name().unwrap_or_default().to_string_lossy(), |number: u64| {
        path.with_added_extension(format!("{number}.bak"))
    });
    let number = |entry: fs::DirEntry| {
        entry
            .file_name()
            .to_string_lossy()
            .strip_prefix(&*name)?
            .strip_prefix('.')?
            .strip_suffix(".bak")?
            .parse::<u32>()
            .ok()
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
pub fn create_new(path: &Path) -> Result<(PathBuf, fs::File)> {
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

/// Writes a file, unless there is one. False if there is.
pub fn write_new(path: &Path, text: &str) -> Result<bool> {
    make_folder_of(path)?;
    let written = match fs::File::create_new(path) {
        Err(error) if error.kind() == ErrorKind::AlreadyExists => return Ok(false),
        // Half a file would be taken for the user's own the next time.
        made => made.and_then(|mut file| file.write_all(text.as_bytes()).inspect_err(|_| drop(fs::remove_file(path)))),
    };
    written.map(|()| true).with_context(|| format!("{}: cannot write it", path.display()))
}

pub fn make_folder_of(path: &Path) -> Result<()> {
    let folder = path.parent().unwrap_or(Path::new(""));
    fs::create_dir_all(folder).with_context(|| format!("{}: cannot make the folder", folder.display()))
}
