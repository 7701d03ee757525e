//! `Edit`: one change to a setlist, and how it is applied.

use std::{fmt, path::PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{
    keys::{self, KeyOwner},
    layers, modulations,
    operation::{Named, Operation},
    own_shader::use_shader,
    prune::prune,
    scene_copy,
    scenes::{self, scene_index},
    stages::{self, destination, find_stage},
    workspace::{CarriedValues, Workspace},
};
use crate::{
    command::MASTER_FX,
    files::Files,
    setlist::{Setlist, scene::MASTER_CHAIN},
    yaml::{Document, merge, parse_value, rewrite_with},
};

/// One change to a setlist's text. It refers to everything by name, so it can be applied again to a file that has
/// changed since. The page sends it, and the state file stores it, as `{ "scene": …, "do": "move", … }`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Edit {
    /// The name of the scene, or empty. An edit that is not to this scene works even if the scene is gone.
    pub scene: String,
    #[serde(flatten)]
    pub(super) operation: Operation,
}

/// What an edit changes. That decides which save writes it, and which reset discards it.
#[derive(Clone, Copy, PartialEq)]
pub enum EditScope {
    /// Its scene alone.
    Scene,
    /// The master chain, which belongs to every scene.
    Master,
    /// The list of scenes or the top level. No reset discards it.
    Setlist,
}

/// The outcome of [`Edit::apply`].
pub struct AppliedEdit {
    /// The setlist with the edit.
    pub setlist: Setlist,
    /// Where set values must go to follow it.
    pub carried: Vec<CarriedValues>,
}

impl Edit {
    /// The edit that makes the changes which lead `from` one text of a setlist `to` another.
    pub fn between(from: &str, to: &str) -> Self {
        Self { scene: String::new(), operation: Operation::Merge { from: from.into(), to: to.into() } }
    }

    /// What it changes.
    pub fn scope(&self) -> EditScope {
        use Operation::*;
        match &self.operation {
            Add { chain, .. } | Move { chain, .. } if chain == MASTER_CHAIN => EditScope::Master,
            Remove { stage, .. }
            | UseShader { stage, .. }
            | Set { stage: Some(stage), .. }
            | Rename { what: Named::Stage, from: stage, .. }
                if stage.starts_with(MASTER_FX) =>
            {
                EditScope::Master
            }
            Set { stage: None, .. } if self.scene.is_empty() => EditScope::Setlist,
            Rename { what: Named::Scene | Named::Signal | Named::Macro, .. } | RemoveSignal { .. } => {
                EditScope::Setlist
            }
            RemoveMacro { .. } | AddScene { .. } | Include { .. } | MoveScene { .. } | RemoveScene | Merge { .. } => {
                EditScope::Setlist
            }
            _ => EditScope::Scene,
        }
    }

    /// The index of the scene that it acts on, or 0 if it needs none.
    pub(super) fn scene_in(&self, setlist: &Setlist) -> Result<usize> {
        Ok(match &self.operation {
            Operation::Rename { what: Named::Scene, from, .. } => scene_index(setlist, from)?,
            Operation::MoveScene { .. } | Operation::RemoveScene => scene_index(setlist, &self.scene)?,
            _ if self.scope() == EditScope::Scene => scene_index(setlist, &self.scene)?,
            _ => 0,
        })
    }

    /// Loads `setlist` with this edit, and its comments kept. It writes no file, and reads through `files`.
    ///
    /// It also records in the edit exactly what it acted on, so that it means the same when it is applied again. Fails
    /// if something that it names is missing, if the text cannot be changed safely, or if the result has an error.
    pub fn apply(&mut self, setlist: &Setlist, shaders: &[PathBuf], files: &mut Files) -> Result<AppliedEdit> {
        let (scene, root) = (self.scene_in(setlist)?, parse_value(&setlist.text)?);
        let mut work =
            Workspace { setlist, scene, shaders, files, root, donor: setlist.text.clone(), carried: Vec::new() };
        self.change(&mut work)?;
        let mut load = |text: &str| setlist.with_text(text, shaders, work.files);
        if self.may_remove_addresses() {
            prune(&mut work.root, setlist, &mut load);
        }
        let text =
            rewrite_with(&setlist.text, &work.root, &work.donor).map_err(|error| error.in_file(&setlist.file))?;
        Ok(AppliedEdit { setlist: load(&text)?, carried: work.carried })
    }

    fn may_remove_addresses(&self) -> bool {
        use Operation::*;
        !matches!(self.operation, Add { .. } | Move { .. } | Attach { .. } | AddScene { .. } | MoveScene { .. })
    }

    fn change(&mut self, work: &mut Workspace) -> Result<()> {
        use Operation::*;
        let (scene, scope) = (work.scene(), self.scope());
        if scope == EditScope::Scene && !matches!(self.operation, Set { .. })
            || matches!(self.operation, Rename { what: Named::Scene, .. })
        {
            work.check_scene_is_own()?;
        }
        match &mut self.operation {
            Add { effect, id, chain, before, settings } => {
                *id = Some(stages::add(work, effect, id.as_deref(), settings, destination(scene, chain, before)?));
            }
            Move { stage, chain, before } => {
                let (found, from) = find_stage(scene, stage)?;
                *stage = found.address();
                stages::move_to(work, from, destination(scene, chain, before)?)?;
            }
            Remove { stage, effect } => {
                let (found, slot) = find_stage(scene, stage)?;
                (*stage, *effect) = (found.address(), Some(found.effect.name.clone()));
                stages::remove(work, slot);
            }
            UseShader { stage, file } => *stage = use_shader(work, stage, file)?,
            Attach { from, to, depth, replaced } => modulations::attach(work, [from, to], depth, replaced)?,
            Detach { from, to } => modulations::detach(work, [from, to]),
            Set { stage, path, value, replaced } => {
                let unstaged = if scope == EditScope::Scene { KeyOwner::Scene } else { KeyOwner::Setlist };
                let owner = stage.as_deref().map_or(unstaged, KeyOwner::Stage);
                *replaced = Some([keys::set(work, owner, path, value, replaced.as_ref().map(|[value]| value))?]);
            }
            Rename { what, from, to } => {
                *to = to.trim().into();
                match what {
                    Named::Scene => scenes::rename(work, to)?,
                    Named::Stage => {
                        *from = find_stage(scene, from)?.0.address();
                        stages::rename(work, from, to)?;
                    }
                    Named::Layer => layers::rename(work, from, to)?,
                    Named::Signal => keys::rename_signal(work, from, to)?,
                    Named::Macro => keys::rename_macro(work, from, to)?,
                }
            }
            AddScene { name, from, before, text } => {
                *name = scenes::unused_scene_name(work.setlist, name);
                let copied = || scene_copy::copy(work.setlist, from.as_ref(), name, work.shaders);
                let copy = text.take().map_or_else(copied, Ok)?;
                Document::parse(name, &copy)?;
                scenes::add(work, name, text.insert(copy), before.as_deref())?;
                let original = from.iter().filter(|origin| origin.setlist.is_none());
                work.carried.extend(original.map(|origin| CarriedValues::new(Some([&origin.scene, name]), ["/", "/"])));
            }
            Include { setlist, scenes } => scenes::include(work, setlist, scenes.as_deref())?,
            MoveScene { before } => scenes::move_to(work, before.as_deref()),
            RemoveScene => scenes::remove(work)?,
            AddLayer { name, copy_of } => *name = layers::add(work, name, copy_of.as_deref())?,
            MoveLayer { layer, before } => layers::move_to(work, layer, before.as_deref())?,
            RemoveLayer { layer } => layers::remove(work, layer)?,
            RemoveSignal { name } => keys::remove_signal(work, name)?,
            RemoveMacro { name } => keys::remove_macro(work, name),
            Merge { from, to } => {
                // Parsing as a document checks the limits on size.
                let value = |text: &str| Document::parse(&work.setlist.file, text).and_then(|_| Ok(parse_value(text)?));
                work.root = merge(&value(from)?, &work.root, &value(to)?);
                work.donor.clone_from(to);
            }
        }
        Ok(())
    }
}

impl fmt::Display for Edit {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { scene, operation } = self;
        match (self.scope(), operation) {
            (EditScope::Scene, _) => write!(f, "{operation} in the scene `{scene}`"),
            (EditScope::Master, _) => write!(f, "{operation} in the master chain"),
            (_, Operation::MoveScene { .. } | Operation::RemoveScene) => write!(f, "{operation} the scene `{scene}`"),
            (EditScope::Setlist, _) => operation.fmt(f),
        }
    }
}
