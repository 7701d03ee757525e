//! Swaps two files atomically, and measures a disk's free space.

use std::{io, path::Path};

/// Fails on Windows, and on file systems that have no atomic exchange.
#[cfg(any(target_os = "linux", target_os = "macos"))]
pub fn exchange_files(one: &Path, other: &Path) -> io::Result<()> {
    use rustix::fs::{CWD, RenameFlags, renameat_with};
    Ok(renameat_with(CWD, one, CWD, other, RenameFlags::EXCHANGE)?)
}

#[cfg(not(any(target_os = "linux", target_os = "macos")))]
pub fn exchange_files(_: &Path, _: &Path) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

/// How many more bytes the disk that holds `path` takes. `None` if there is no such path, or the system does not say.
#[cfg(any(target_os = "linux", target_os = "macos"))]
pub fn free_bytes(path: &Path) -> Option<u64> {
    let disk = rustix::fs::statvfs(path).ok().filter(|disk| disk.f_blocks > 0)?;
    Some(disk.f_bavail.saturating_mul(disk.f_frsize))
}

#[cfg(not(any(target_os = "linux", target_os = "macos")))]
pub fn free_bytes(_: &Path) -> Option<u64> {
    None
}
