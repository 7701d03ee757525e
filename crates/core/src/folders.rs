//! The folders of a show that the control page may read from, and the one that it may add files to.

use std::{
    path::{Component, Path, PathBuf},
    sync::Arc,
};

use crate::{
    config::Config,
    diagnostic::Diagnostic,
    files::{Files, real_path, resolve},
    setlist::Setlist,
};

const UPLOADS: &str = "media";

/// The page's reach while one setlist plays. All paths are absolute, and the methods block on the disk.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct ShowFolders {
    /// Where uploads go. It need not exist.
    pub uploads: PathBuf,
    /// The setlist's folder, the config's, the config's `shaders` and `uploads`, each once.
    pub readable: Vec<PathBuf>,
    /// The setlist's folder. An embedded setlist has none.
    home: Option<PathBuf>,
    /// The config's `shaders`, in which a link counts as a part of the folder, since their effects are listed that way.
    shaders: Vec<PathBuf>,
}

/// Whether `path` lies in `folder`, and neither is hidden nor steps out again.
fn is_inside(path: &Path, folder: &Path) -> bool {
    let is_visible = |part| matches!(part, Component::Normal(name) if !name.as_encoded_bytes().starts_with(b"."));
    path.strip_prefix(folder).is_ok_and(|rest| rest.components().all(is_visible))
}

impl ShowFolders {
    /// Uploads go beside the setlist. For an embedded one they go beside the config, or else into the `state_folder`.
    pub fn new(setlist: &Setlist, config: &Config, state_folder: &Path) -> Self {
        let folder_of = |file: &Path| real_path(file.parent().unwrap_or(Path::new("")));
        let home = (!setlist.is_embedded).then(|| folder_of(setlist.file.as_ref()));
        let of_config = config.path.as_deref().map(folder_of);
        let uploads = real_path(&home.as_deref().or(of_config.as_deref()).unwrap_or(state_folder).join(UPLOADS));
        let shaders: Vec<_> = config.shaders.iter().map(|folder| real_path(folder)).collect();
        let mut readable = Vec::new();
        for folder in home.iter().chain(&of_config).chain(&shaders).chain([&uploads]) {
            if !readable.contains(folder) {
                readable.push(folder.clone());
            }
        }
        let as_configured = config.shaders.iter().filter_map(|folder| std::path::absolute(folder).ok());
        Self { uploads, readable, home, shaders: as_configured.chain(shaders).collect() }
    }

    /// Whether `path` lies in one of the folders, once its links are followed. It need not exist. A hidden file does not
    /// count.
    pub fn contains(&self, path: &Path) -> bool {
        let (real, absolute) = (real_path(path), std::path::absolute(path).unwrap_or_default());
        self.readable.iter().any(|folder| is_inside(&real, folder))
            || self.shaders.iter().any(|folder| is_inside(&absolute, folder))
    }

    /// Makes `files` fail to read or list anything outside the folders, unless it has been asked for before.
    pub fn confine(self, files: Files) -> Files {
        files.confined(Arc::new(move |path| self.contains(path).then_some(()).ok_or_else(Self::refusal)))
    }

    /// The file that the setlist would mean by `written`. Fails if that is outside the folders.
    pub fn resolve(&self, written: &str) -> Result<PathBuf, Diagnostic> {
        let path = resolve(self.home.as_deref().unwrap_or(Path::new("")), written);
        if self.contains(&path) { Ok(path) } else { Err(Self::refusal()) }
    }

    /// Why a path outside the folders cannot be used.
    pub fn refusal() -> Diagnostic {
        Diagnostic::new("it is outside the show's folders").with_remedy("drop the file on the page")
    }

    /// How the setlist should spell `path`: relative to itself where that moves with the show, and otherwise in full.
    pub fn written(&self, path: &Path) -> String {
        let path = std::path::absolute(path).unwrap_or(path.into());
        let is_in_show = |folder: &Path| self.readable.iter().any(|known| known == folder);
        let relative = self.home.iter().flat_map(|home| home.ancestors()).enumerate().find_map(|(depth, folder)| {
            let rest = path.strip_prefix(folder).ok().filter(|_| is_in_show(folder))?;
            let parts = std::iter::repeat_n("..".into(), depth).chain(rest.iter().map(|part| part.to_string_lossy()));
            Some(parts.collect::<Vec<_>>().join("/"))
        });
        match relative {
            Some(relative) if relative.is_empty() => ".".into(),
            Some(relative) => relative,
            None => path.display().to_string(),
        }
    }
}
