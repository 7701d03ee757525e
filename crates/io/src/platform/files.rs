//! Swaps two files in one step.

use std::{io, path::Path};

/// Afterwards each path leads to the other's file. It fails where the system or the file system cannot do that.
#[cfg(any(target_os = "linux", target_os = "macos"))]
pub fn exchange_files(one: &Path, other: &Path) -> io::Result<()> {
    use rustix::fs::{CWD, RenameFlags, renameat_with};
    Ok(renameat_with(CWD, one, CWD, other, RenameFlags::EXCHANGE)?)
}

#[cfg(not(any(target_os = "linux", target_os = "macos")))]
pub fn exchange_files(_: &Path, _: &Path) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}
