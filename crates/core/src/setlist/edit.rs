//! Edits to a scene's structure: adding, moving and removing stages and modulations. They are applied to the setlist's
//! text.

use std::{fmt, path::PathBuf};

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};
use serde_json::json;
use serde_yaml::Value as Yaml;

use super::{
    ChainOwner, Scene, Setlist, Stage,
    scene::MASTER_CHAIN,
    tree::{self, entry, find_key, scene_map},
};
use crate::{
    command::{MASTER_FX, depth_address, fit_to_address, split_knob},
    diagnostic::Diagnostic,
    effect::{Chain, EffectLibrary},
    yaml::{parse_value, rewrite},
};

/// One change to a scene's structure. It refers to everything by name, so it can be applied again to a file that has
/// changed since. The page sends it, and the state file stores it, as `{ "scene": …, "do": "move", … }`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Edit {
    /// The name of the scene. An edit to the master chain works even if that scene is gone.
    pub scene: String,
    #[serde(flatten)]
    operation: Operation,
}

/// A stage goes `before` another, or else to the end of its chain. Stages are named by id or address, and chains as in
/// `Scene::chains`. Field names are part of the page's messages and of the state file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "do", rename_all = "lowercase")]
enum Operation {
    /// Once applied, `id` is the id that the stage was given.
    Add { effect: String, id: Option<String>, chain: String, before: Option<String> },
    /// Moves a stage within its scene, or within the master chain.
    Move { stage: String, chain: String, before: Option<String> },
    /// Once applied, `effect` is the removed stage's.
    Remove { stage: String, effect: Option<String> },
    /// Adds a modulation, or sets its depth. Either way it gets an `id`. Once applied, `replaced` is the depth that it
    /// replaced, or 0 if it added the modulation.
    Attach { from: String, to: String, depth: f64, replaced: Option<f64> },
    /// Removes every modulation between the two.
    Detach { from: String, to: String },
}

impl Edit {
    /// Whether it changes the master chain, which belongs to every scene.
    pub fn is_shared(&self) -> bool {
        match &self.operation {
            Operation::Add { chain, .. } | Operation::Move { chain, .. } => chain == MASTER_CHAIN,
            Operation::Remove { stage, .. } => stage.starts_with(MASTER_FX),
            Operation::Attach { .. } | Operation::Detach { .. } => false,
        }
    }

    fn scene_in(&self, setlist: &Setlist) -> Result<usize, Diagnostic> {
        let index = setlist.scenes.iter().position(|scene| scene.name == self.scene);
        let missing = || Diagnostic::new(format!("there is no scene `{}`", self.scene));
        index.or(self.is_shared().then_some(0)).ok_or_else(missing)
    }

    /// Whether `setlist` has the stage that this edit added, or lacks the one that it removed. False for other edits.
    pub fn is_done_in(&self, setlist: &Setlist) -> bool {
        let Ok(scene) = self.scene_in(setlist).map(|index| &setlist.scenes[index]) else { return false };
        match &self.operation {
            Operation::Add { effect, id: Some(id), chain, .. } => destination(scene, chain, None).is_ok_and(|to| {
                let mut chain = scene.stages.iter().filter(|stage| (stage.owner, stage.chain) == (to.owner, to.chain));
                chain.any(|stage| stage.id == *id && stage.effect.name.eq_ignore_ascii_case(effect))
            }),
            // A stage of the same effect may be the removed one under a new id.
            Operation::Remove { stage, effect } => {
                let mut peers =
                    scene.stages.iter().filter(|peer| (peer.owner == ChainOwner::Master) == self.is_shared());
                find_stage(scene, stage).is_err() && !peers.any(|peer| Some(&peer.effect.name) == effect.as_ref())
            }
            _ => false,
        }
    }

    /// The address of the stage that it added. `None` for other edits, and before it has been applied.
    pub fn added(&self) -> Option<String> {
        let Operation::Add { id: Some(id), .. } = &self.operation else { return None };
        Some(format!("{}{id}", self.address_prefix()))
    }

    fn address_prefix(&self) -> &'static str {
        if self.is_shared() { MASTER_FX } else { "/fx/" }
    }

    /// Whether it removes the stage that an `earlier` edit added.
    pub fn undoes(&self, earlier: &Self) -> bool {
        let same_scene = earlier.is_shared() || self.scene == earlier.scene;
        same_scene
            && matches!(&self.operation, Operation::Remove { stage, .. } if Some(stage) == earlier.added().as_ref())
    }

    /// Updates this edit's references to a stage that an earlier edit added. That edit was `before`, and applying it
    /// again made it `after`, which may have given the stage another id.
    pub fn follow_renaming(&mut self, before: &Self, after: &Self) {
        let same_scene = before.is_shared() || self.scene == before.scene;
        let Some((old, new)) = before.added().zip(after.added()).filter(|_| same_scene) else { return };
        let names: Vec<_> = match &mut self.operation {
            Operation::Add { before, .. } => before.iter_mut().collect(),
            Operation::Move { stage, before, .. } => before.iter_mut().chain([stage]).collect(),
            Operation::Remove { stage, .. } => vec![stage],
            Operation::Attach { to, .. } | Operation::Detach { to, .. } => vec![to],
        };
        for name in names {
            if let Some(rest) = name.strip_prefix(&old).filter(|rest| rest.is_empty() || rest.starts_with('/')) {
                *name = format!("{new}{rest}");
            }
        }
    }

    /// Returns the text of `setlist` with this edit, and its comments kept. It writes no file, but may read the folders
    /// in `shaders`.
    ///
    /// It also records in the edit exactly which stage it acted on, so that it means the same when it is applied again.
    /// Fails if something that it names is missing, or if the text cannot be changed safely.
    pub fn apply(&mut self, setlist: &Setlist, shaders: &[PathBuf]) -> Result<String> {
        let index = self.scene_in(setlist)?;
        let (scene, prefix) = (&setlist.scenes[index], self.address_prefix());
        if let Some(file) = scene.included_from.as_ref().filter(|_| !self.is_shared()) {
            let cause =
                format!("the scene `{}` is included from {file}, and only its values can change here", scene.name);
            return Err(Diagnostic::new(cause).with_remedy("edit it in that setlist, or copy it into this one").into());
        }
        let root = &mut parse_value(&setlist.text)?;
        let is_taken = |id: &str| scene.stages.iter().any(|stage| stage.address().strip_prefix(prefix) == Some(id));
        let resolve_destination = |chain: &str, before: &mut Option<String>| {
            if let Some(id) = before.as_mut().filter(|name| !name.starts_with('/')) {
                id.insert_str(0, prefix);
            }
            destination(scene, chain, before.as_deref())
        };
        match &mut self.operation {
            Operation::Add { effect, id, chain, before } => {
                let id = id.insert(unused_name(id.as_ref().unwrap_or(effect), is_taken));
                let to = resolve_destination(chain, before)?;
                to.list(root, scene).insert(to.position, new_stage(effect, id, shaders)?);
            }
            Operation::Move { stage, chain, before } => {
                let (found, from) = find_stage(scene, stage)?;
                *stage = found.address();
                let to = resolve_destination(chain, before)?;
                let crosses = (from.owner == ChainOwner::Master) != (to.owner == ChainOwner::Master);
                ensure!(!crosses, Diagnostic::new("a stage cannot move between a scene and the setlist's `post`"));
                let moved = from.list(root, scene).remove(from.position);
                let moves_down = (from.owner, from.chain) == (to.owner, to.chain) && from.position < to.position;
                to.list(root, scene).insert(to.position - usize::from(moves_down), moved);
            }
            Operation::Remove { stage, effect } => {
                let (found, slot) = find_stage(scene, stage)?;
                (*stage, *effect) = (found.address(), Some(found.effect.name.clone()));
                slot.list(root, scene).remove(slot.position);
                let (is_master, prefix) = (found.owner == ChainOwner::Master, format!("{stage}/"));
                let scenes = if is_master { &setlist.scenes[..] } else { std::slice::from_ref(scene) };
                for other in scenes.iter().filter(|other| other.included_from.is_none()) {
                    remove_targets(scene_map(root, other), &prefix);
                }
                if is_master {
                    remove_targets(root, &prefix);
                }
            }
            Operation::Attach { from, to, depth, replaced } => {
                let modulations = list(scene_map(root, scene), "modulate");
                let existing = modulations.iter().position(|modulation| connects(modulation, from, to));
                let depth_of = |at: usize| tree::text(&modulations[at], "depth")?.parse().ok();
                let in_file = existing.map(|at| depth_of(at).unwrap_or(1.0));
                let is_new = replaced.is_none_or(|replaced| replaced == 0.0);
                ensure!(in_file.is_some() || is_new, Diagnostic::new("that modulation is gone"));
                // When the edit is applied again, a depth that has since changed in the file wins.
                let changed_in_file = in_file.filter(|in_file| replaced.is_some_and(|replaced| replaced != *in_file));
                *depth = changed_in_file.unwrap_or((*depth * 1e4).round() / 1e4);
                *replaced = Some(in_file.unwrap_or(0.0));

                let modulation = match existing {
                    Some(at) => &mut modulations[at],
                    None => modulations.push_mut(serde_yaml::to_value(json!({ "from": from, "to": to }))?),
                };
                *entry(modulation, "depth") = (*depth).into();
                if find_key(modulation, "id").is_none() {
                    let name = fit_to_address(&format!("{from}{}", to.trim_start_matches("/fx")));
                    let id = unused_name(&name, |id| setlist.target(index, &depth_address(id)).is_some());
                    *entry(modulation, "id") = id.into();
                }
            }
            Operation::Detach { from, to } => {
                list(scene_map(root, scene), "modulate").retain(|modulation| !connects(modulation, from, to));
            }
        }
        Ok(rewrite(&setlist.text, root).map_err(|error| error.in_file(&setlist.file))?)
    }
}

impl fmt::Display for Edit {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match &self.operation {
            Operation::Add { effect, .. } => write!(f, "adding `{effect}`"),
            Operation::Move { stage, .. } => write!(f, "moving `{stage}`"),
            Operation::Remove { stage, .. } => write!(f, "removing `{stage}`"),
            Operation::Attach { from, to, .. } => write!(f, "attaching `{from}` to `{to}`"),
            Operation::Detach { from, to } => write!(f, "detaching `{from}` from `{to}`"),
        }?;
        if self.is_shared() { f.write_str(" in the master chain") } else { write!(f, " in the scene `{}`", self.scene) }
    }
}

/// The list under `name`, which is added if it is missing.
fn list<'a>(map: &'a mut Yaml, name: &str) -> &'a mut Vec<Yaml> {
    let written = entry(map, name);
    if written.is_null() {
        *written = Yaml::Sequence(Vec::new());
    }
    written.as_sequence_mut().expect("a setlist that loads has a list there")
}

/// Whether a modulation goes `from` that signal `to` that address.
fn connects(modulation: &Yaml, from: &str, to: &str) -> bool {
    tree::text(modulation, "from").is_some_and(|name| name.eq_ignore_ascii_case(from))
        && target_address(modulation).eq_ignore_ascii_case(to)
}

/// The address that a modulation or a macro's target moves.
fn target_address(target: &Yaml) -> String {
    split_knob(&tree::text(target, "to").unwrap_or_default()).1.into()
}

/// Removes the modulations, macro targets and snapshots' values whose address starts with `prefix`, in any letter case.
fn remove_targets(written: &mut Yaml, prefix: &str) {
    let is_gone = |to: &str| to.get(..prefix.len()).is_some_and(|start| start.eq_ignore_ascii_case(prefix));
    if find_key(written, "snapshots").is_some() {
        let snapshots = entry(written, "snapshots").as_mapping_mut().into_iter().flat_map(|slots| slots.values_mut());
        for values in snapshots.filter_map(Yaml::as_mapping_mut) {
            values.retain(|address, _| !address.as_str().is_some_and(is_gone));
        }
    }
    if find_key(written, "macros").is_some() {
        for targets in entry(written, "macros").as_mapping_mut().into_iter().flat_map(|macros| macros.values_mut()) {
            match targets {
                Yaml::Sequence(several) => several.retain(|target| !is_gone(&target_address(target))),
                only if is_gone(&target_address(only)) => *only = Yaml::Sequence(Vec::new()),
                _ => {}
            }
        }
    }
    if find_key(written, "modulate").is_some() {
        list(written, "modulate").retain(|modulation| !is_gone(&target_address(modulation)));
    }
}

/// A position in a chain.
struct ChainSlot {
    owner: ChainOwner,
    chain: Chain,
    position: usize,
}

impl ChainSlot {
    fn list<'a>(&self, root: &'a mut Yaml, scene: &Scene) -> &'a mut Vec<Yaml> {
        list(tree::chain_owner(root, scene, self.owner), self.chain.name())
    }
}

fn is_called(stage: &Stage, name: &str) -> bool {
    stage.id == name || stage.address() == name
}

fn find_stage<'a>(scene: &'a Scene, name: &str) -> Result<(&'a Stage, ChainSlot)> {
    let index = scene.stages.iter().position(|stage| is_called(stage, name) && stage.is_listed());
    let index = index.ok_or_else(|| Diagnostic::new(format!("the scene `{}` has no stage `{name}`", scene.name)))?;
    let stage = &scene.stages[index];
    Ok((stage, ChainSlot { owner: stage.owner, chain: stage.chain, position: tree::index_in_chain(scene, index) }))
}

/// The slot in the chain `name` that is in front of the stage `before`, or at the end if there is no such stage.
fn destination(scene: &Scene, name: &str, before: Option<&str>) -> Result<ChainSlot> {
    let found = scene.chains().into_iter().find(|(known, ..)| known == name);
    let (_, owner, chain) = found.ok_or_else(|| Diagnostic::new(format!("there is no chain `{name}`")))?;
    let stages = scene.stages.iter().filter(|stage| (stage.owner, stage.chain) == (owner, chain) && stage.is_listed());
    let position = stages.take_while(|stage| before.is_none_or(|before| !is_called(stage, before))).count();
    Ok(ChainSlot { owner, chain, position })
}

/// `name`, with a number after it if it `is_taken`.
fn unused_name(name: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let numbered = (2..).map(|number| format!("{name}{number}"));
    [name.to_owned()].into_iter().chain(numbered).find(|name| !is_taken(name)).unwrap_or_default()
}

/// The YAML of a new stage. Only an effect in the catalogue can be added, so that no request can name a file.
fn new_stage(effect: &str, id: &str, shaders: &[PathBuf]) -> Result<Yaml> {
    let mut library = EffectLibrary::with_folders(shaders);
    let is_listed = library.catalogue().iter().any(|(name, _)| name == effect);
    ensure!(is_listed, Diagnostic::new(format!("there is no effect `{effect}` to add")));
    let mut settings = serde_json::Map::from_iter((id != effect).then(|| ("id".into(), json!(id))));
    // An effect that follows the pointer starts with its button up, so that it does not paint until it is touched.
    if let Some(Ok(effect)) = library.embedded(effect) {
        settings.extend(effect.rules.pointer.map(|[.., down]| (effect.params[down].name.clone(), json!(false))));
    }
    Ok(serde_yaml::to_value(if settings.is_empty() { json!(effect) } else { json!({ effect: settings }) })?)
}
