//! What must be known of an edit to apply a list of them again, to another version of the file.

use super::{
    apply::{Edit, EditScope},
    layers::layer_index,
    operation::{Named, Operation},
    scenes::scene_index,
    stages::{default_id, destination, stage_index},
};
use crate::{
    command::{MACROS, MASTER_FX},
    setlist::{ChainOwner, Setlist},
};

impl Edit {
    /// Whether `setlist` has what this edit added or renamed, or lacks what it removed. False for the edits that do no
    /// harm if they are applied twice.
    pub fn is_done_in(&self, setlist: &Setlist) -> bool {
        use Operation::*;
        let has_scene = |name: &str| scene_index(setlist, name).is_ok();
        let scene = match (&self.operation, self.scene_in(setlist)) {
            (RemoveScene, _) => return !has_scene(&self.scene),
            (Rename { what: Named::Scene, from, to }, _) => return !has_scene(from) && has_scene(to),
            (_, Ok(index)) => &setlist.scenes[index],
            (_, Err(_)) => return false,
        };
        let has = |what: &Named, name: &str| match what {
            Named::Signal => setlist.signal(name).is_some(),
            Named::Macro => setlist.addresses.contains_key(&format!("{MACROS}{name}")),
            _ => stage_index(scene, name).is_ok(),
        };
        match &self.operation {
            Add { effect, id: Some(id), chain, settings, .. } => destination(scene, chain, &mut None).is_ok_and(|to| {
                let mut chain = scene.stages.iter().filter(|stage| (stage.owner, stage.chain) == (to.owner, to.chain));
                let names = [default_id(effect, settings), effect.clone()];
                chain.any(|stage| {
                    stage.id == *id && names.iter().any(|name| stage.effect.name.eq_ignore_ascii_case(name))
                })
            }),
            // A stage of the same effect may be the removed one under a new id.
            Remove { stage, effect } => {
                let is_master = self.scope() == EditScope::Master;
                let mut peers = scene.stages.iter().filter(|peer| (peer.owner == ChainOwner::Master) == is_master);
                stage_index(scene, stage).is_err() && !peers.any(|peer| Some(&peer.effect.name) == effect.as_ref())
            }
            Rename { what, from, to } => !has(what, from) && has(what, to),
            AddScene { name, .. } => has_scene(name),
            AddLayer { name, .. } => layer_index(scene, name).is_ok(),
            UseShader { stage, .. } => stage_index(scene, stage).is_ok_and(|index| scene.stages[index].has_file_keys),
            RemoveLayer { layer } => layer_index(scene, layer).is_err(),
            RemoveSignal { name } => setlist.signal(name).is_none(),
            _ => false,
        }
    }

    /// The address of the stage, or the name of the scene or layer, that it added. Valid once it has been applied.
    pub fn added(&self) -> Option<String> {
        match &self.operation {
            Operation::Add { id, .. } => {
                Some(format!("{}{}", if self.scope() == EditScope::Master { MASTER_FX } else { "/fx/" }, id.as_ref()?))
            }
            Operation::AddScene { name, .. } | Operation::AddLayer { name, .. } => Some(name.clone()),
            _ => None,
        }
    }

    /// The name that it gives to a scene, by adding or by renaming it.
    pub fn new_scene_name(&self) -> Option<&str> {
        match &self.operation {
            Operation::AddScene { name, .. } | Operation::Rename { what: Named::Scene, to: name, .. } => Some(name),
            _ => None,
        }
    }

    /// The name that the one scene which it changed or added has after the `later` edits. `None` if there is no such
    /// scene, or one of them removed it.
    pub fn scene_after<'a>(&'a self, later: &'a [Self]) -> Option<&'a str> {
        let name = self.new_scene_name().or((self.scope() == EditScope::Scene).then_some(self.scene.as_str()))?;
        later.iter().try_fold(name, |name, edit| match &edit.operation {
            Operation::Rename { what: Named::Scene, from, to } if from == name => Some(to.as_str()),
            Operation::RemoveScene if edit.scene == name => None,
            _ => Some(name),
        })
    }

    /// Whether it removes the stage or the scene that an `earlier` edit added.
    pub fn undoes(&self, earlier: &Self) -> bool {
        match &self.operation {
            Operation::Remove { stage, .. } => self.sees_stage_of(earlier) && Some(stage) == earlier.added().as_ref(),
            Operation::RemoveScene => earlier.new_scene_name() == Some(&self.scene),
            _ => false,
        }
    }

    fn sees_stage_of(&self, earlier: &Self) -> bool {
        earlier.scope() == EditScope::Master || self.scene == earlier.scene
    }

    /// Updates this edit's references to a stage or a scene that an earlier edit added. That edit was `before`, and
    /// applying it again made it `after`, which may have given it another name.
    pub fn follow_renaming(&mut self, before: &Self, after: &Self) {
        let Some((old, new)) = before.added().zip(after.added()) else { return };
        if before.new_scene_name() == Some(&self.scene) {
            self.scene = new;
            return;
        }
        let sees_stage = self.sees_stage_of(before);
        let names: Vec<_> = match &mut self.operation {
            _ if !sees_stage => return,
            Operation::Add { before, .. } | Operation::Set { stage: before, .. } => before.iter_mut().collect(),
            Operation::Move { stage, before, .. } => before.iter_mut().chain([stage]).collect(),
            Operation::Remove { stage, .. }
            | Operation::UseShader { stage, .. }
            | Operation::Rename { what: Named::Stage, from: stage, .. } => vec![stage],
            Operation::Attach { to, .. } | Operation::Detach { to, .. } => vec![to],
            _ => return,
        };
        for name in names {
            if let Some(rest) = name.strip_prefix(&old).filter(|rest| rest.is_empty() || rest.starts_with('/')) {
                *name = format!("{new}{rest}");
            }
        }
    }
}
