//! Reads and writes the shader files that the page edits.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use anyhow::{Context, Result};

use super::atomic_write;
use afterimage_core::files::{Files, MAX_TEXT_BYTES, digest};

/// The largest shader that the show reads.
pub const MAX_SHADER_BYTES: u64 = MAX_TEXT_BYTES;
/// While only the page writes a file, it is backed up this often.
const BACKUP_INTERVAL: Duration = Duration::from_secs(300);

/// The file's text as an editor shows it. ISF files have comments in every encoding, so no bytes are an error.
pub fn read(path: &Path) -> Result<String> {
    read_bytes(path).map(|bytes| as_text(&bytes))
}

fn read_bytes(path: &Path) -> Result<Vec<u8>> {
    let contents = Files::default().read(path, MAX_SHADER_BYTES);
    Ok(contents.with_context(|| format!("{}: cannot read it", path.display()))?.bytes.to_vec())
}

fn as_text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n")
}

/// Writes shaders, and remembers what it wrote so that typing does not push the older backups out.
#[derive(Default)]
pub struct ShaderWriter {
    /// For each file, the digest of what was last written and the time of its last backup.
    written: HashMap<PathBuf, (u64, Instant)>,
}

impl ShaderWriter {
    /// Compare-and-swap: replaces the file at the real `path` if it still reads as `expected`, and returns whether it
    /// did. Windows line ends are kept. Whatever another program wrote is backed up.
    pub fn replace(&mut self, path: &Path, expected: &str, text: &str) -> Result<bool> {
        let before = read_bytes(path)?;
        if as_text(&before) != expected {
            return Ok(false);
        }
        let has_windows_ends = before.windows(2).any(|pair| pair == b"\r\n");
        let ours = text.replace('\n', if has_windows_ends { "\r\n" } else { "\n" }).into_bytes();
        let backed_up = match self.written.get(path) {
            Some(&(last, backed_up)) if last == digest(&before) && backed_up.elapsed() < BACKUP_INTERVAL => backed_up,
            _ => atomic_write::back_up(path, &before).map(|_| Instant::now())?,
        };
        let is_replaced = atomic_write::replace_if_unchanged(path, &before, &ours)?;
        self.written.insert(path.into(), (digest(&ours), backed_up));
        Ok(is_replaced)
    }
}
