//! `Workspace`: a setlist's YAML value while one edit changes it.

use std::path::PathBuf;

use anyhow::Result;
use serde_yaml::Value as Yaml;

use crate::{
    command::fits_address,
    diagnostic::Diagnostic,
    files::Files,
    setlist::{Scene, Setlist, tree},
};

pub struct Workspace<'a> {
    /// The setlist before the edit.
    pub setlist: &'a Setlist,
    /// The index of the edit's scene, or 0 if it has none.
    pub scene: usize,
    pub shaders: &'a [PathBuf],
    pub files: &'a mut Files,
    pub root: Yaml,
    /// A text from which new parts are copied with their layout and comments.
    pub donor: String,
    pub carried: Vec<CarriedValues>,
}

/// Says that what was set at some addresses belongs at others too, after a renaming or a copy.
pub struct CarriedValues {
    /// The scenes' names before and after. `None` for what all scenes share.
    scenes: Option<[String; 2]>,
    /// The start of the addresses before and after.
    prefixes: [String; 2],
}

impl CarriedValues {
    pub(super) fn new(scenes: Option<[&str; 2]>, prefixes: [&str; 2]) -> Self {
        Self { scenes: scenes.map(|names| names.map(String::from)), prefixes: prefixes.map(String::from) }
    }

    /// The scene and the address that take the value of `address` in `scene`, if any do.
    pub fn destination(&self, scene: Option<&str>, address: &str) -> Option<(Option<String>, String)> {
        let [from, to] = [0, 1].map(|end| self.scenes.as_ref().map(|names| names[end].as_str()));
        let rest = address.strip_prefix(&self.prefixes[0]).filter(|_| scene == from)?;
        Some((to.map(String::from), format!("{}{rest}", self.prefixes[1])))
    }
}

impl<'a> Workspace<'a> {
    pub fn scene(&self) -> &'a Scene {
        &self.setlist.scenes[self.scene]
    }

    pub fn scene_map(&mut self) -> &mut Yaml {
        tree::scene_map(&mut self.root, &self.setlist.scenes[self.scene])
    }

    /// Fails if the scene is included, since its file is not the one that is edited.
    pub fn check_scene_is_own(&self) -> Result<()> {
        let Scene { name, included_from: Some(file), .. } = self.scene() else { return Ok(()) };
        let cause = format!("the scene `{name}` is included from {file}, and only its values can change here");
        Err(Diagnostic::new(cause).with_remedy("edit it in that setlist, or copy it into this one").into())
    }

    /// Carries the scene's values from the addresses that start with `old` to those that start with `new`.
    pub fn carry_in_scene(&mut self, old: &str, new: &str) {
        self.carried.push(CarriedValues::new(Some([&self.scene().name; 2]), [old, new]));
    }
}

/// `name`, with a number after it if it `is_taken`. A number that it has already counts on.
pub fn unused_name(name: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let stem = Some(name.trim_end_matches(|letter: char| letter.is_ascii_digit())).filter(|stem| !stem.is_empty());
    let numbered = (2..).map(|number| format!("{}{number}", stem.unwrap_or(name)));
    [name.to_owned()].into_iter().chain(numbered).find(|name| !is_taken(name)).unwrap_or_default()
}

/// Fails unless `name` is free, and can be a part of an address.
pub fn check_new_name(name: &str, is_taken: bool) -> Result<()> {
    if name.is_empty() || !name.chars().all(fits_address) {
        let remedy = "use only the letters A to Z, digits, `_` and `-`";
        Err(Diagnostic::new(format!("`{name}` cannot be a part of an address")).with_remedy(remedy).into())
    } else if is_taken {
        Err(Diagnostic::new(format!("the name `{name}` is taken")).with_remedy("choose another").into())
    } else {
        Ok(())
    }
}
