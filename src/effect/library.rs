//! The effects that a setlist can name: those embedded from `shaders/`, and users' files.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
    sync::{Arc, LazyLock},
};

use anyhow::Result;
use include_dir::{Dir, include_dir};

use super::{Effect, Role, declare};
use crate::{
    command::fits_address,
    param::{Kind, Presets},
    yaml::{Document, read_text},
};

static SHADERS: Dir = include_dir!("$CARGO_MANIFEST_DIR/shaders");

/// The WGSL that every pass starts with.
pub const PRELUDE: &str = concat!(
    include_str!("../../shaders/lib/cover.wgsl"),
    include_str!("../../shaders/lib/prelude.wgsl"),
    include_str!("../../shaders/lib/pipeline.wgsl")
);

pub(super) fn common() -> Result<Document> {
    Document::parse("shaders/lib/common.yaml", include_str!("../../shaders/lib/common.yaml"))
}

pub(super) fn palettes() -> &'static Presets {
    static PALETTES: LazyLock<Presets> = LazyLock::new(|| {
        let read = || {
            let document =
                Document::parse("shaders/lib/palettes.yaml", include_str!("../../shaders/lib/palettes.yaml"))?;
            declare::presets(&document.root().entries()?, &Kind::Palette(Presets::default()))
        };
        read().expect("the embedded palettes are valid")
    });
    &PALETTES
}

/// Reads each effect once, when it is first named.
#[derive(Default)]
pub struct Library {
    read: HashMap<PathBuf, Arc<Effect>>,
}

impl Library {
    /// The names of the embedded effects, in alphabetical order.
    pub fn names() -> Vec<&'static str> {
        let mut names: Vec<_> =
            SHADERS.files().filter_map(|file| file.path().to_str()?.strip_suffix(".wgsl")).collect();
        names.sort_unstable();
        names
    }

    /// The embedded effect of that name, in any letter case.
    pub fn embedded(&mut self, name: &str) -> Option<Result<Arc<Effect>>> {
        let name = Self::names().into_iter().find(|known| known.eq_ignore_ascii_case(name))?;
        let text = SHADERS.get_file(format!("{name}.wgsl"))?.contents_utf8()?;
        Some(self.once(Path::new(name), || Effect::parse(name, &format!("shaders/{name}.wgsl"), text)))
    }

    pub fn inject(&mut self) -> Result<Arc<Effect>> {
        let text = include_str!("../../shaders/lib/inject.wgsl");
        self.once(Path::new("inject"), || Effect::parse_as("inject", "shaders/lib/inject.wgsl", text, &[Role::Inject]))
    }

    /// A user's effect.
    pub fn file(&mut self, path: &Path) -> Result<Arc<Effect>> {
        let read = || Effect::parse(&Self::name_of(path), &path.display().to_string(), &read_text(path)?);
        // Under `.`, so that no file can be taken for an embedded effect.
        self.once(&Path::new(".").join(path), read)
    }

    /// What the effect in a file is called.
    pub fn name_of(path: &Path) -> String {
        path.file_stem().unwrap_or_default().to_string_lossy().replace(|character| !fits_address(character), "_")
    }

    fn once(&mut self, key: &Path, read: impl FnOnce() -> Result<Effect>) -> Result<Arc<Effect>> {
        if !self.read.contains_key(key) {
            self.read.insert(key.into(), Arc::new(read()?));
        }
        Ok(self.read[key].clone())
    }
}
