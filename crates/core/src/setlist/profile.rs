//! A file of MIDI mappings: a controller's profile, or those that were learned.

use std::path::Path;

use anyhow::Result;
use include_dir::{Dir, include_dir};

use super::{Mapping, read_all};
use crate::{
    files::{Files, resolve},
    suggest::remedy,
    yaml::{Document, Node},
};

pub static PROFILES: Dir = include_dir!("$CARGO_MANIFEST_DIR/../../profiles");
const VERSION: u32 = 1;

#[derive(Clone, Default)]
pub struct Profile {
    pub name: String,
    /// Part of the name of the controller's port.
    pub port: Option<String>,
    pub mappings: Vec<Mapping>,
}

impl Profile {
    pub fn is_meant(document: &Document) -> bool {
        document.root().has("mappings") && !document.root().has("scenes")
    }

    pub fn parse(file: &str, text: &str) -> Result<Self> {
        let document = Document::parse(file, text)?;
        document.root().check_version(VERSION)?;
        let top = document.root().fields("a profile", &["version", "name", "port", "mappings"])?;
        Ok(Self {
            name: top.optional("name", Node::text)?.unwrap_or_else(|| file.into()),
            port: top.optional("port", Node::text)?,
            mappings: read_all(&top.items("mappings")?, |node| Mapping::read(node, None))?,
        })
    }

    /// The text of a file with these mappings.
    pub fn text(mappings: &[Mapping]) -> String {
        let lines: String = mappings.iter().map(|mapping| format!("  - {mapping}\n")).collect();
        format!("version: {VERSION}\nmappings:\n{lines}")
    }

    fn texts() -> impl Iterator<Item = (&'static str, &'static str)> {
        PROFILES.files().filter_map(|file| Some((file.path().file_stem()?.to_str()?, file.contents_utf8()?)))
    }

    pub fn embedded_names() -> impl Iterator<Item = &'static str> {
        Self::texts().map(|(name, _)| name)
    }

    pub fn embedded() -> Result<Vec<Self>> {
        Self::texts().map(|(name, text)| Self::parse(name, text)).collect()
    }

    /// The embedded profile that `node` names, whatever its case and punctuation, or else a file in `folder`.
    pub fn named(node: &Node, folder: &Path, files: &mut Files) -> Result<Self> {
        let written = node.text()?;
        let plain = |name: &str| name.to_lowercase().replace(|letter: char| !letter.is_alphanumeric(), "");
        let path = resolve(folder, &written);
        match Self::texts().find(|(name, _)| plain(name) == plain(&written)) {
            Some((name, text)) => Self::parse(name, text),
            None if files.has(&path) => Self::parse(&path.display().to_string(), &files.text(&path)?),
            None => Err(node.error(format!(
                "there is no profile `{written}`, embedded or as a file; {}",
                remedy(&written, Self::embedded_names())
            ))),
        }
    }

    /// The same for the controller's own port alone, if the profile knows it.
    pub fn at_its_port(&self) -> Option<Self> {
        let port = self.port.as_ref()?;
        let mut profile = self.clone();
        for mapping in &mut profile.mappings {
            mapping.port.get_or_insert_with(|| port.clone());
        }
        Some(profile)
    }
}
