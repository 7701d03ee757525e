//! Importers: each turns shader files of another format into ordinary effects with foreign passes, or presets
//! into visualisers. Nothing outside this module knows a format by name.

pub mod glsl;
pub(crate) mod isf;
mod milk;
mod presets;
mod program;

use std::path::Path;

use anyhow::Result;
pub(crate) use presets::{MAX_PRESETS, preset_names};
pub use presets::{PresetImporter, presets_at};
pub use program::ForeignProgram;

use crate::{
    effect::{Effect, PictureInputs},
    files::Files,
};

/// One shader format.
pub struct Importer {
    /// What a setlist calls the format, as in `- isf: { file: Trails.fs }`.
    pub key: &'static str,
    /// Its files' extension, in lower case.
    pub extension: &'static str,
    /// One sentence for the setlist's JSON Schema.
    pub description: &'static str,
    /// The image inputs through which its transitions read the scene that leaves, and the one that arrives.
    pub transition_inputs: [&'static str; 2],
    /// Reads a file through `Files`, which watches it. Only an unreadable file is an error. One with wrong content gives
    /// a placeholder effect, so that the rest of its scene can play.
    pub import: fn(&Path, PictureInputs, &mut Files) -> Result<Effect>,
}

/// Every format but our own WGSL.
pub const IMPORTERS: &[Importer] = &[Importer {
    key: "isf",
    extension: "fs",
    description: "An ISF shader.",
    transition_inputs: ["startImage", "endImage"],
    import: isf::import,
}];

impl Importer {
    /// The importer for a file's extension, in any letter case.
    pub fn for_path(path: &Path) -> Option<&'static Self> {
        let extension = path.extension()?;
        IMPORTERS.iter().find(|importer| extension.eq_ignore_ascii_case(importer.extension))
    }

    /// The importer for a stage's key, in any letter case.
    pub(crate) fn for_key(key: &str) -> Option<&'static Self> {
        IMPORTERS.iter().find(|importer| importer.key.eq_ignore_ascii_case(key))
    }
}
