//! A preset's file.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::{
    diagnostic::Diagnostic,
    files::{Files, MAX_TEXT_BYTES},
};

/// The embedded presets' folder, in `shaders/`.
pub const PRESET_FOLDER: &str = "presets";

/// One item of a visualiser's bank.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Preset {
    /// Its extension gives the format.
    pub path: PathBuf,
    /// The folder that the setlist names, or that holds the file which it names. Its textures must lie in there. `None`
    /// for an embedded preset.
    pub root: Option<Arc<Path>>,
    /// Those of a file that is embedded, or that the setlist names itself. Any other is read each time that it is loaded.
    pub contents: Option<Arc<[u8]>>,
}

/// A preset that has been read, in the form that is sent to the compiler's process.
#[derive(Clone, Serialize, Deserialize)]
pub struct PresetText {
    /// As in `Preset`.
    pub path: PathBuf,
    /// Its lines end in `\n`. Bytes that are not UTF-8, which old presets have in their comments, have been replaced.
    pub text: String,
}

impl Preset {
    /// The file at `path`, which finds its textures beside it.
    pub fn at(path: PathBuf) -> Self {
        Self { root: path.parent().map(Arc::from), path, contents: None }
    }

    /// The bytes of the file at `path`. The error names it.
    pub(crate) fn read_bytes(path: &Path, files: &mut Files) -> Result<Arc<[u8]>> {
        let unreadable = |error| Diagnostic::new("cannot read it").in_file(path.display()).caused_by(error);
        Ok(files.read(path, MAX_TEXT_BYTES).map_err(unreadable)?.bytes)
    }

    /// Blocks on the disk, unless it has its `contents`.
    pub fn read(&self) -> Result<PresetText> {
        let bytes = self.contents.clone().map_or_else(|| Self::read_bytes(&self.path, &mut Files::default()), Ok)?;
        let text =
            String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
        Ok(PresetText { path: self.path.clone(), text })
    }

    /// The seed of its random numbers in a stage with this `seed`. It does not depend on the preset's folder.
    pub fn seed(&self, seed: u64) -> u64 {
        let name = self.path.file_name().unwrap_or_default().to_string_lossy();
        name.bytes().fold(seed, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01B3))
    }

    /// Its path within its `root`, without the extension, and with `/` after each folder.
    pub fn name(&self) -> String {
        let within = self.root.as_ref().and_then(|root| self.path.strip_prefix(root).ok());
        let path = within.or(self.path.file_name().map(Path::new)).unwrap_or(&self.path).with_extension("");
        path.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/")
    }
}
