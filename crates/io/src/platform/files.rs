//! Swaps two files atomically.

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
