//! Adds, moves, renames and removes the stages of a scene and of the master chain.

use std::path::Path;

use anyhow::{Result, ensure};
use serde_yaml::{Mapping, Value as Yaml};

use super::{
    references,
    workspace::{CarriedValues, Workspace, check_new_name, unused_name},
};
use crate::{
    command::MASTER_FX,
    diagnostic::Diagnostic,
    effect::{Chain, EffectLibrary},
    import::{Importer, PresetImporter},
    setlist::{
        ChainOwner, Scene, Stage,
        tree::{self, entry, list},
    },
};

/// A position in a chain.
pub struct ChainSlot {
    pub owner: ChainOwner,
    pub chain: Chain,
    position: usize,
}

impl ChainSlot {
    fn list<'a>(&self, work: &'a mut Workspace) -> &'a mut Vec<Yaml> {
        let scene = work.scene();
        list(tree::chain_owner(&mut work.root, scene, self.owner), self.chain.name())
    }

    /// The start of its stages' addresses.
    fn prefix(&self) -> &'static str {
        if self.owner == ChainOwner::Master { MASTER_FX } else { "/fx/" }
    }
}

fn is_called(stage: &Stage, name: &str) -> bool {
    stage.id == name || stage.address() == name
}

/// The index of any stage, a layer or an `inject` too.
pub fn stage_index(scene: &Scene, name: &str) -> Result<usize> {
    let index = scene.stages.iter().position(|stage| is_called(stage, name));
    Ok(index.ok_or_else(|| Diagnostic::new(format!("the scene `{}` has no stage `{name}`", scene.name)))?)
}

/// A stage that a chain lists.
pub fn find_stage<'a>(scene: &'a Scene, name: &str) -> Result<(&'a Stage, ChainSlot)> {
    let index = stage_index(scene, name)?;
    let stage = &scene.stages[index];
    ensure!(stage.is_listed(), Diagnostic::new(format!("`{name}` is not in a chain")));
    Ok((stage, ChainSlot { owner: stage.owner, chain: stage.chain, position: tree::index_in_chain(scene, index) }))
}

/// The slot in the chain `name` that is in front of the stage `before`, or at the end if there is no such stage. An id
/// in `before` becomes its address.
pub fn destination(scene: &Scene, name: &str, before: &mut Option<String>) -> Result<ChainSlot> {
    let found = scene.chains().into_iter().find(|(known, ..)| known == name);
    let (_, owner, chain) = found.ok_or_else(|| Diagnostic::new(format!("there is no chain `{name}`")))?;
    let slot = ChainSlot { owner, chain, position: 0 };
    if let Some(id) = before.as_mut().filter(|name| !name.starts_with('/')) {
        id.insert_str(0, slot.prefix());
    }
    let stages = scene.stages.iter().filter(|stage| (stage.owner, stage.chain) == (owner, chain) && stage.is_listed());
    let position = stages.take_while(|stage| before.as_ref().is_none_or(|before| !is_called(stage, before))).count();
    Ok(ChainSlot { position, ..slot })
}

fn is_taken(scene: &Scene, prefix: &str, id: &str) -> bool {
    id == "inject" || scene.stages.iter().any(|stage| stage.address().strip_prefix(prefix) == Some(id))
}

/// The default id of a stage with this key and these settings: the name of its effect, or of its one preset.
pub fn default_id(key: &str, settings: &Mapping) -> String {
    let takes_file = key.eq_ignore_ascii_case("wgsl") || Importer::for_key(key).is_some();
    let file = settings
        .get("file")
        .and_then(Yaml::as_str)
        .filter(|file| takes_file || PresetImporter::for_path(file.as_ref()).is_some());
    file.map_or(key.into(), |file| EffectLibrary::name_of(file.as_ref()))
}

/// The path of a shader within the config's `shaders`, if the setlist finds it by that, as it will on another computer too.
fn name_in_shader_folders(work: &Workspace, path: &Path) -> Option<String> {
    let is_same =
        |other: &Path| other.canonicalize().is_ok_and(|other| path.canonicalize().is_ok_and(|own| own == other));
    let inside = work.shaders.iter().find_map(|folder| path.strip_prefix(folder.canonicalize().ok()?).ok())?;
    let name = inside.to_str()?;
    let is_shadowed = Path::new(&work.setlist.file).with_file_name(name).exists();
    let is_found = EffectLibrary::with_folders(work.shaders).find(name).is_some_and(|found| is_same(found));
    (is_found && !is_shadowed).then(|| name.into())
}

/// Returns the new stage's id, which is `id` or the default one if that is free.
pub fn add(work: &mut Workspace, effect: &str, id: Option<&str>, settings: &Mapping, to: ChainSlot) -> String {
    let (default, mut settings) = (default_id(effect, settings), settings.clone());
    let written = settings.shift_remove("id");
    if let Some(file) = settings.get_mut("file").filter(|_| default != effect)
        && let Some(short) = file.as_str().and_then(|path| name_in_shader_folders(work, path.as_ref()))
    {
        *file = short.into();
    }
    let wanted = id.or(written.as_ref().and_then(Yaml::as_str)).unwrap_or(&default);
    let id = unused_name(wanted, |id| is_taken(work.scene(), to.prefix(), id));
    let mut settings: Mapping =
        (id != default).then(|| ("id".into(), id.clone().into())).into_iter().chain(settings).collect();
    // An effect that follows the pointer starts with its button up, so that it does not paint until it is touched.
    if let Some(Ok(effect)) = EffectLibrary::default().embedded(effect)
        && let Some([.., down]) = effect.rules.pointer
    {
        settings.entry(effect.params[down].name.clone().into()).or_insert(false.into());
    }
    let stage =
        if settings.is_empty() { effect.into() } else { Mapping::from_iter([(effect.into(), settings.into())]).into() };
    to.list(work).insert(to.position, stage);
    id
}

pub fn move_to(work: &mut Workspace, from: ChainSlot, to: ChainSlot) -> Result<()> {
    let cause = "a stage cannot move between a scene and the setlist's `post`";
    ensure!(from.prefix() == to.prefix(), Diagnostic::new(cause));
    let moved = from.list(work).remove(from.position);
    let moves_down = (from.owner, from.chain) == (to.owner, to.chain) && from.position < to.position;
    to.list(work).insert(to.position - usize::from(moves_down), moved);
    Ok(())
}

pub fn remove(work: &mut Workspace, slot: ChainSlot) {
    slot.list(work).remove(slot.position);
}

pub fn rename(work: &mut Workspace, name: &str, id: &str) -> Result<()> {
    let (stage, slot) = find_stage(work.scene(), name)?;
    check_new_name(id, id != stage.id && is_taken(work.scene(), slot.prefix(), id))?;
    set_id(&mut slot.list(work)[slot.position], id, stage);
    let [old, new] = [&stage.id, id].map(|id| format!("{}{id}/", slot.prefix()));
    if stage.owner == ChainOwner::Master {
        references::rename_everywhere(&mut work.root, &old, &new);
        work.carried.push(CarriedValues::new(None, [&old, &new]));
    } else {
        references::rename_in_scene(work, &old, &new);
    }
    Ok(())
}

/// Gives the `item` of a `stage` an id, which is left out if it is the default.
pub fn set_id(item: &mut Yaml, id: &str, stage: &Stage) {
    let key = item.as_mapping().and_then(|item| item.keys().next()?.as_str()).unwrap_or_default().to_owned();
    let Some(settings) = tree::settings(item) else { return };
    let default = settings.as_mapping().map(|settings| default_id(&key, settings)).filter(|default| *default != key);
    let default = default.unwrap_or_else(|| stage.effect.name.clone());
    if id == default {
        tree::remove(settings, "id");
    } else if tree::find_key(settings, "id").is_some() {
        *entry(settings, "id") = id.into();
    } else {
        tree::insert_first(settings, "id", id.into());
    }
    tree::shorten_stage(item);
}
