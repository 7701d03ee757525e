//! Finds and loads the effects that a setlist can name: those embedded from `shaders/`, and users' files.

use std::{
    cell::OnceCell,
    collections::HashMap,
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::Result;
use include_dir::{Dir, include_dir};
use walkdir::{DirEntry, WalkDir};

use super::{Effect, EffectKind};
use crate::{command::fit_to_address, files::Files, import::Importer, param::ParamKind};

/// The embedded `shaders/` folder.
pub static SHADERS: Dir = include_dir!("$CARGO_MANIFEST_DIR/../../shaders");

/// The `Effect::file` of the stage that each layer has, as opposed to the effect `layer`, which a chain may list.
pub const LAYER_STAGE: &str = "shaders/lib/layer.wgsl";

/// The exact name and the source of the embedded effect called `name` in any letter case.
fn embedded_text(name: &str) -> Option<(&'static str, &'static str)> {
    let name = EffectLibrary::names().into_iter().find(|known| known.eq_ignore_ascii_case(name))?;
    Some((name, SHADERS.get_file(format!("{name}.wgsl"))?.contents_utf8()?))
}

/// Parses each WGSL effect once, when it is first named, so a changed file needs a new library. The methods that look
/// in folders or read files block on the disk.
#[derive(Default)]
pub struct EffectLibrary {
    cache: HashMap<PathBuf, Arc<Effect>>,
    /// The config's `shaders`.
    folders: Vec<PathBuf>,
    /// The effect files in `folders`, listed on first use.
    in_folders: OnceCell<Vec<PathBuf>>,
}

impl EffectLibrary {
    /// A library that looks in `folders` too. The default one has only the embedded effects.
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

    /// The embedded effect of that name, in any letter case. `None` if there is none.
    pub fn embedded(&mut self, name: &str) -> Option<Result<Arc<Effect>>> {
        let (name, text) = embedded_text(name)?;
        Some(self.cached(Path::new(name), || Effect::parse(name, &format!("shaders/{name}.wgsl"), text)))
    }

    /// The WGSL file in the config's folders that has an embedded effect's name, and so replaces it. An unchanged copy
    /// does not count.
    pub(crate) fn replacement(&self, name: &str, files: &mut Files) -> Option<PathBuf> {
        let (name, text) = embedded_text(name)?;
        let path =
            self.folders.iter().map(|folder| folder.join(format!("{name}.wgsl"))).find(|path| files.has(path))?;
        (!files.text(&path).is_ok_and(|own| own == text)).then_some(path)
    }

    /// Every effect or its error: the embedded ones or their replacements, then the others in the config's folders.
    pub fn all(&mut self) -> Vec<Result<Arc<Effect>>> {
        let (files, mut all) = (&mut Files::default(), Vec::new());
        for name in Self::names() {
            let replacement = self.replacement(name, files).map(|path| self.wgsl(&path, files));
            all.extend(replacement.or_else(|| self.embedded(name)));
        }
        for path in self.user_effect_files().cloned().collect::<Vec<_>>() {
            let effect = self.load(&path, Importer::for_path(&path), files);
            all.push(effect.and_then(|effect| effect.check().map(|()| effect)));
        }
        all
    }

    /// The files in the config's folders that do not have an embedded effect's name.
    fn user_effect_files(&self) -> impl Iterator<Item = &PathBuf> {
        self.in_folders().iter().filter(|path| !Self::is_wgsl(path) || embedded_text(&Self::name_of(path)).is_none())
    }

    /// The names of the effects that can be added as a stage without naming a file or a layer. An embedded one comes with its
    /// effect. Users' files are not read.
    pub fn catalogue(&mut self) -> Vec<(String, Option<Arc<Effect>>)> {
        let embedded: Vec<_> = Self::names().into_iter().filter_map(|name| self.embedded(name)?.ok()).collect();
        let names_layer = |effect: &Effect| effect.params.iter().any(|param| matches!(param.kind, ParamKind::Layer));
        let embedded = embedded.into_iter().filter(|effect| {
            (effect.roles.file.is_none() || effect.roles.visualiser.is_some()) && !names_layer(effect)
        });
        let files = self.user_effect_files().map(|path| (Self::name_of(path), None));
        embedded.map(|effect| (effect.name.clone(), Some(effect))).chain(files).collect()
    }

    /// The built-in stage that composites the source into the history.
    pub(crate) fn inject(&mut self) -> Result<Arc<Effect>> {
        let text = include_str!("../../../../shaders/lib/inject.wgsl");
        let read = || Effect::parse_as("inject", "shaders/lib/inject.wgsl", text, &[EffectKind::Inject], &[]);
        self.cached(Path::new("inject"), read)
    }

    /// The built-in stage that composites a layer over those beneath it.
    pub(crate) fn layer(&mut self) -> Result<Arc<Effect>> {
        let text = include_str!("../../../../shaders/lib/layer.wgsl");
        self.cached(Path::new(LAYER_STAGE), || Effect::parse("layer", LAYER_STAGE, text))
    }

    /// The built-in stage that gives the picture the colours of `/master/palette`.
    pub(crate) fn recolor(&mut self) -> Result<Arc<Effect>> {
        let (file, text) = ("shaders/lib/recolor.wgsl", include_str!("../../../../shaders/lib/recolor.wgsl"));
        self.cached(Path::new(file), || Effect::parse("recolor", file, text))
    }

    /// The names of the embedded transitions, in alphabetical order.
    pub fn transition_names() -> Vec<&'static str> {
        let files = SHADERS.get_dir("transitions").into_iter().flat_map(Dir::files);
        let mut names: Vec<_> = files.filter_map(|file| file.path().file_stem()?.to_str()).collect();
        names.sort_unstable();
        names
    }

    /// The embedded transition of that name, in any letter case. `None` if there is none.
    pub fn transition(&mut self, name: &str) -> Option<Result<Arc<Effect>>> {
        let name = name.to_lowercase();
        let file = format!("transitions/{name}.wgsl");
        let text = SHADERS.get_file(&file)?.contents_utf8()?;
        Some(self.cached(Path::new(&file), || Effect::parse(&name, &format!("shaders/{file}"), text)))
    }

    /// Loads a user's WGSL effect. It fails if the file cannot be read or its header is wrong.
    pub fn wgsl(&mut self, path: &Path, files: &mut Files) -> Result<Arc<Effect>> {
        let text = files.text(path)?;
        let read = || Effect::parse(&Self::name_of(path), &path.display().to_string(), &text);
        // The key is under `.`, so that it cannot clash with an embedded effect's name.
        self.cached(&Path::new(".").join(path), read)
    }

    /// Loads a user's file with an importer, or without one as WGSL.
    pub fn load(&mut self, path: &Path, importer: Option<&Importer>, files: &mut Files) -> Result<Arc<Effect>> {
        match importer {
            Some(importer) => (importer.import)(path, Default::default(), files).map(Arc::new),
            None => self.wgsl(path, files),
        }
    }

    /// The effect files in the config's folders, by folder and then by name.
    pub(crate) fn in_folders(&self) -> &[PathBuf] {
        self.in_folders.get_or_init(|| self.folders.iter().flat_map(|folder| Self::files_in(folder)).collect())
    }

    /// The file in the config's folders that is called `name`, with or without its extension and parent folders.
    pub(crate) fn find(&self, name: &str) -> Option<&PathBuf> {
        let files = || self.in_folders().iter();
        let exactly = files().find(|path| path.ends_with(name) || path.with_extension("").ends_with(name));
        let called = |path: &Path| [Self::name_of(path), path.file_name().unwrap_or_default().display().to_string()];
        exactly.or_else(|| files().find(|path| called(path).iter().any(|known| known.eq_ignore_ascii_case(name))))
    }

    /// The importable files at any depth in a folder, and the WGSL files at its top, shallowest first. It skips hidden entries
    /// and those that it cannot read.
    pub fn files_in(folder: &Path) -> Vec<PathBuf> {
        let is_visible =
            |entry: &DirEntry| entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".");
        let entries =
            WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter().filter_entry(is_visible).flatten();
        let is_top_wgsl = |entry: &DirEntry| entry.depth() == 1 && Self::is_wgsl(entry.path());
        let is_effect = |entry: &DirEntry| Importer::for_path(entry.path()).is_some() || is_top_wgsl(entry);
        let mut files: Vec<_> = entries.filter(|entry| entry.file_type().is_file() && is_effect(entry)).collect();
        files.sort_by_key(DirEntry::depth);
        files.into_iter().map(DirEntry::into_path).collect()
    }

    /// Whether the extension is `wgsl`, in any letter case.
    pub fn is_wgsl(path: &Path) -> bool {
        path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("wgsl"))
    }

    /// The name of the effect in a file.
    pub fn name_of(path: &Path) -> String {
        fit_to_address(&path.file_stem().unwrap_or_default().to_string_lossy())
    }

    fn cached(&mut self, key: &Path, read: impl FnOnce() -> Result<Effect>) -> Result<Arc<Effect>> {
        if !self.cache.contains_key(key) {
            self.cache.insert(key.into(), Arc::new(read()?));
        }
        Ok(self.cache[key].clone())
    }
}
