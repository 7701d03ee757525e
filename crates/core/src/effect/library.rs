//! The effects that a setlist can name: those embedded from `shaders/`, and users' files.

use std::{
    cell::OnceCell,
    collections::HashMap,
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::Result;
use include_dir::{Dir, include_dir};
use walkdir::{DirEntry, WalkDir};

use super::{Effect, Role};
use crate::{
    command::fit_to_address,
    files::Files,
    import::isf::{self, Reads, Shader},
};

pub static SHADERS: Dir = include_dir!("$CARGO_MANIFEST_DIR/../../shaders");

/// The WGSL that every pass starts with.
pub const PRELUDE: &str = concat!(
    include_str!("../../../../shaders/lib/cover.wgsl"),
    include_str!("../../../../shaders/lib/prelude.wgsl"),
    include_str!("../../../../shaders/lib/pipeline.wgsl")
);

/// The name as it is spelled, and the text.
fn embedded_text(name: &str) -> Option<(&'static str, &'static str)> {
    let name = EffectLibrary::names().into_iter().find(|known| known.eq_ignore_ascii_case(name))?;
    Some((name, SHADERS.get_file(format!("{name}.wgsl"))?.contents_utf8()?))
}

/// Reads each effect once, when it is first named.
#[derive(Default)]
pub struct EffectLibrary {
    read: HashMap<PathBuf, Arc<Effect>>,
    /// Those of the config's `shaders`.
    folders: Vec<PathBuf>,
    in_folders: OnceCell<Vec<PathBuf>>,
}

impl EffectLibrary {
    pub fn with_folders(folders: &[PathBuf]) -> Self {
        Self { folders: folders.into(), ..Self::default() }
    }

    /// The names of the embedded effects, in alphabetical order.
    pub fn names() -> Vec<&'static str> {
        let mut names: Vec<_> =
            SHADERS.files().filter_map(|file| file.path().to_str()?.strip_suffix(".wgsl")).collect();
        names.sort_unstable();
        names
    }

    /// The embedded effect of that name, in any letter case.
    pub fn embedded(&mut self, name: &str) -> Option<Result<Arc<Effect>>> {
        let (name, text) = embedded_text(name)?;
        Some(self.once(Path::new(name), || Effect::parse(name, &format!("shaders/{name}.wgsl"), text)))
    }

    /// The WGSL file in the config's folders that has an embedded effect's name, and takes its place. A copy that has
    /// not been changed does not count.
    pub fn replacement(&self, name: &str, files: &mut Files) -> Option<PathBuf> {
        let (name, text) = embedded_text(name)?;
        let path =
            self.folders.iter().map(|folder| folder.join(format!("{name}.wgsl"))).find(|path| files.has(path))?;
        (!files.text(&path).is_ok_and(|own| own == text)).then_some(path)
    }

    /// Every effect: the embedded ones or their replacements, and then the others in the config's folders.
    pub fn all(&mut self) -> Vec<Result<Arc<Effect>>> {
        let (files, mut all) = (&mut Files::default(), Vec::new());
        for name in Self::names() {
            all.extend(
                self.replacement(name, files).map(|path| self.wgsl(&path, files)).or_else(|| self.embedded(name)),
            );
        }
        for path in self.further().cloned().collect::<Vec<_>>() {
            let effect =
                if isf::is_isf(&path) { Self::isf(&path, Reads::default(), files) } else { self.wgsl(&path, files) };
            all.push(effect.and_then(|effect| effect.check().map(|()| effect)));
        }
        all
    }

    fn further(&self) -> impl Iterator<Item = &PathBuf> {
        self.in_folders().iter().filter(|path| !Self::is_wgsl(path) || embedded_text(&Self::name_of(path)).is_none())
    }

    /// The names that make a stage with no more said, each with its effect if that is embedded.
    pub fn catalogue(&mut self) -> Vec<(String, Option<Arc<Effect>>)> {
        let embedded: Vec<_> = Self::names().into_iter().filter_map(|name| self.embedded(name)?.ok()).collect();
        let embedded = embedded.into_iter().filter(|effect| effect.roles.file.is_none());
        let files = self.further().map(|path| (Self::name_of(path), None));
        embedded.map(|effect| (effect.name.clone(), Some(effect))).chain(files).collect()
    }

    pub fn inject(&mut self) -> Result<Arc<Effect>> {
        let text = include_str!("../../../../shaders/lib/inject.wgsl");
        let read = || Effect::parse_as("inject", "shaders/lib/inject.wgsl", text, &[Role::Inject], &[]);
        self.once(Path::new("inject"), read)
    }

    /// The stage that lays a layer's picture over those beneath it.
    pub fn layer(&mut self) -> Result<Arc<Effect>> {
        let text = include_str!("../../../../shaders/lib/layer.wgsl");
        self.once(Path::new("layer"), || Effect::parse("layer", "shaders/lib/layer.wgsl", text))
    }

    /// A user's effect in our own format.
    pub fn wgsl(&mut self, path: &Path, files: &mut Files) -> Result<Arc<Effect>> {
        let text = files.text(path)?;
        let read = || Effect::parse(&Self::name_of(path), &path.display().to_string(), &text);
        // Under `.`, so that no file can be taken for an embedded effect.
        self.once(&Path::new(".").join(path), read)
    }

    /// Only a file that cannot be read is an error. One with a wrong header gives an effect that has a `fault`.
    pub fn isf(path: &Path, reads: Reads, files: &mut Files) -> Result<Arc<Effect>> {
        let source = isf::read_source(path, files)?;
        let effect = Shader::parse(source.clone(), files).and_then(|shader| shader.effect(reads)).or_else(|error| {
            let fault = Some(format!("{error:#}"));
            Shader::empty(source).effect(Reads::default()).map(|effect| Effect { fault, ..effect })
        });
        effect.map(Arc::new)
    }

    /// The effects in the config's folders, by folder and then by name.
    pub fn in_folders(&self) -> &[PathBuf] {
        self.in_folders.get_or_init(|| self.folders.iter().flat_map(|folder| Self::files_in(folder)).collect())
    }

    /// The one of those that is called `name`, with or without its ending and the folders above it.
    pub fn find(&self, name: &str) -> Option<&PathBuf> {
        let files = || self.in_folders().iter();
        let exactly = files().find(|path| path.ends_with(name) || path.with_extension("").ends_with(name));
        let called = |path: &Path| [Self::name_of(path), path.file_name().unwrap_or_default().display().to_string()];
        exactly.or_else(|| files().find(|path| called(path).iter().any(|known| known.eq_ignore_ascii_case(name))))
    }

    /// The ISF files at any depth in a folder, and the WGSL files at its top. Hidden ones are left out.
    pub fn files_in(folder: &Path) -> Vec<PathBuf> {
        let shown = |entry: &DirEntry| entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".");
        let entries =
            WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter().filter_entry(shown).flatten();
        let is_effect =
            |entry: &DirEntry| isf::is_isf(entry.path()) || entry.depth() == 1 && Self::is_wgsl(entry.path());
        let mut files: Vec<_> = entries.filter(|entry| entry.file_type().is_file() && is_effect(entry)).collect();
        files.sort_by_key(DirEntry::depth);
        files.into_iter().map(DirEntry::into_path).collect()
    }

    pub fn is_wgsl(path: &Path) -> bool {
        path.extension().is_some_and(|end| end.eq_ignore_ascii_case("wgsl"))
    }

    /// What the effect in a file is called.
    pub fn name_of(path: &Path) -> String {
        fit_to_address(&path.file_stem().unwrap_or_default().to_string_lossy())
    }

    fn once(&mut self, key: &Path, read: impl FnOnce() -> Result<Effect>) -> Result<Arc<Effect>> {
        if !self.read.contains_key(key) {
            self.read.insert(key.into(), Arc::new(read()?));
        }
        Ok(self.read[key].clone())
    }
}
