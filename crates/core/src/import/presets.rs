//! The importers of visualisers, and finding their presets in folders.

use std::{
    collections::HashSet,
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::{Result, ensure};

use super::milk;
use crate::{
    clip::has_extension,
    diagnostic::Diagnostic,
    files::{Files, real_path},
    size::Size,
    visualiser::{Pixels, Preset, PresetText, Program, Visualiser},
};

/// The most presets in one bank. The largest collections have half as many.
pub(crate) const MAX_PRESETS: usize = 250_000;
/// The most folders that are searched for one bank's presets.
const MAX_FOLDERS: usize = 10_000;

type Started = Result<Box<dyn Visualiser>, Diagnostic>;
type ImageAndWarning = (Pixels, Option<Diagnostic>);

/// One format of presets.
pub struct PresetImporter {
    /// The embedded effect that plays them.
    pub effect: &'static str,
    /// Its files' extension, in lower case.
    pub extension: &'static str,
    /// Translates a preset's shaders. It may crash or never end, so it belongs in the compiler's process.
    pub translate: fn(&PresetText) -> Result<Program, Diagnostic>,
    /// Runs the preset's start-up code with a seed, for a loop of about this size.
    pub start: fn(&PresetText, &Program, u64, Size) -> Started,
    /// Makes or reads an `Image::Named`, which may be a volume, with a seed. For one that cannot be had, it gives a stand-in
    /// and a warning.
    pub image: fn(&Preset, &str, bool, u64) -> ImageAndWarning,
}

const IMPORTERS: &[PresetImporter] = &[PresetImporter {
    effect: "milk",
    extension: "milk",
    translate: milk::translate,
    start: milk::start,
    image: milk::image,
}];

impl PresetImporter {
    /// The importer for a file's extension, in any letter case.
    pub fn for_path(path: &Path) -> Option<&'static Self> {
        IMPORTERS.iter().find(|importer| has_extension(path, &[importer.extension]))
    }

    /// The importer for a file that a setlist names. Any unknown extension is taken for the first format's.
    pub fn of(path: &Path) -> &'static Self {
        Self::for_path(path).unwrap_or(&IMPORTERS[0])
    }
}

/// The preset at `path`, or those at any depth in that folder, in natural order. Only a single file is read.
pub fn presets_at(path: &Path, files: &mut Files) -> Result<Vec<Arc<Preset>>> {
    let unreadable = |error| Diagnostic::new("cannot read the folder").in_file(path.display()).caused_by(error);
    if files.list(path).map_err(unreadable)?.is_none() {
        let contents = Some(Preset::read_bytes(path, files)?);
        return Ok(vec![Arc::new(Preset { contents, ..Preset::at(path.into()) })]);
    }
    let (root, mut presets) = (Some(Arc::from(path)), Vec::new());
    let (mut folders, mut seen) = (vec![PathBuf::from(path)], HashSet::from([real_path(path)]));
    while let Some(folder) = folders.pop() {
        // A drive's own folders, such as lost+found, cannot be read and hold no presets.
        let listing = files.list(&folder).ok().flatten().unwrap_or_default();
        let found =
            listing.files.iter().map(|name| folder.join(name)).filter(|file| PresetImporter::for_path(file).is_some());
        presets.extend(found.map(|path| Arc::new(Preset { path, root: root.clone(), contents: None })));
        // A link may lead back to a folder above it.
        folders
            .extend(listing.folders.iter().map(|name| folder.join(name)).filter(|inner| seen.insert(real_path(inner))));
        let cause = || format!("it has more than the limit of {MAX_PRESETS} presets or {MAX_FOLDERS} folders");
        ensure!(
            presets.len() <= MAX_PRESETS && seen.len() <= MAX_FOLDERS,
            Diagnostic::new(cause()).in_file(path.display()).with_remedy("name a folder inside it")
        );
    }
    let mut named: Vec<_> = presets.into_iter().map(|preset| (preset.name().to_lowercase(), preset)).collect();
    named.sort_by(|(a, _), (b, _)| alphanumeric_sort::compare_str(a, b));
    Ok(named.into_iter().map(|(_, preset)| preset).collect())
}

/// A different name for each preset: its own, with a number if an earlier one has that.
pub(crate) fn preset_names(presets: &[Arc<Preset>]) -> Vec<String> {
    let mut taken = HashSet::new();
    let name = |(number, preset): (usize, &Arc<Preset>)| {
        let own = preset.name();
        let mut names = [own.clone()].into_iter().chain((number..).map(|number| format!("{own} {number}")));
        names.find(|name| taken.insert(name.clone())).unwrap_or_default()
    };
    (1..).zip(presets).map(name).collect()
}
