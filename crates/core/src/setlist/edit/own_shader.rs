//! Makes a stage play a user's copy of its embedded effect. It keeps its id and its settings, and so all that moves it.

use anyhow::{Result, ensure};
use serde_yaml::{Mapping, Value as Yaml};

use super::{
    stages::{find_stage, set_id, stage_index},
    workspace::Workspace,
};
use crate::{diagnostic::Diagnostic, setlist::tree};

/// Returns the stage's address.
pub fn use_shader(work: &mut Workspace, name: &str, file: &str) -> Result<String> {
    let scene = work.scene();
    let (stage, _) = find_stage(scene, name)?;
    ensure!(!stage.has_file_keys, Diagnostic::new(format!("`{name}` plays a shader file already")));
    let item = tree::stage_item(&mut work.root, scene, stage_index(scene, name)?);
    let mut settings = tree::settings(item).cloned().unwrap_or_default();
    // `file` now names the shader, so a parameter of that name goes under `inputs`.
    if let Some(own) = tree::remove(&mut settings, "file") {
        settings["inputs"]["file"] = own;
    }
    tree::insert_first(&mut settings, "file", file.into());
    *item = Yaml::Mapping(Mapping::from_iter([("wgsl".into(), settings)]));
    set_id(item, &stage.id, stage);
    Ok(stage.address())
}
