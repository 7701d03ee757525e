//! `SceneMemory`: what a performance has stored about a setlist's scenes besides their values. It goes by names, so it
//! outlasts a reload, and its serialised form is part of the state file and journal formats.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use super::args;
use crate::setlist::{ParamRef, Setlist, Snapshot, SnapshotChange};

/// The values in which a scene differs from its file: by address, the arguments that would set each.
pub type StoredValues = BTreeMap<String, Json>;

/// Snapshots, undo steps, gestures and the shuffle's round.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct SceneMemory {
    /// The snapshots that were stored or cleared, and not saved.
    pub(super) snapshots: Vec<StoredSnapshot>,
    /// A scene's name and its values before each mutation, recall and morph, oldest first.
    pub(super) undo: Vec<(String, StoredValues)>,
    pub(super) gestures: Vec<GestureLoop>,
    /// By scene, how many more times the shuffle plays it in this round.
    pub(super) credits: BTreeMap<String, f64>,
    /// The scenes that played last, the newest last.
    pub(super) played: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StoredSnapshot {
    pub scene: String,
    pub slot: u8,
    /// `None` if it was cleared.
    pub values: Option<StoredValues>,
    /// What the file had in that slot at the time.
    pub in_file: Option<StoredValues>,
}

/// A recorded movement of one control.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GestureLoop {
    /// `None` for a control that all scenes share.
    pub scene: Option<String>,
    pub address: String,
    /// The beat at which the recording began.
    pub start: f64,
    pub beats: f64,
    /// Each change, as the beats since the start and the value.
    pub points: Vec<(f64, f64)>,
}

/// A snapshot in the form that is stored.
pub fn stored_values(setlist: &Setlist, snapshot: &Snapshot) -> StoredValues {
    let stored = snapshot.iter().filter_map(|(target, value)| {
        Some((setlist.address(*target), args::to_json(setlist.param(*target), value.clone())?))
    });
    stored.collect()
}

/// The stored values that `scene` still has a parameter for.
pub fn resolved_values(setlist: &Setlist, scene: usize, values: &StoredValues) -> Snapshot {
    let resolved = values.iter().filter_map(|(address, json)| {
        let target = setlist.own_value(scene, address)?;
        Some((target, args::from_json(setlist.param(target), target, json)?))
    });
    resolved.collect()
}

/// The snapshot that the file has in a slot, in the form that is stored.
pub fn snapshot_in_file(setlist: &Setlist, scene: usize, slot: u8) -> Option<StoredValues> {
    setlist.scenes[scene].snapshots.get(&slot).map(|snapshot| stored_values(setlist, snapshot))
}

impl SceneMemory {
    /// Whether it holds anything that the performer made.
    pub fn has_work(&self) -> bool {
        !self.snapshots.is_empty() || !self.gestures.is_empty()
    }

    /// The memory for another version of the setlist, whose scenes had the `old_names`. A snapshot that has changed in
    /// the file wins. What belongs to a scene that is gone stays, in case the scene comes back.
    pub(super) fn in_version(&self, old_names: &[String], setlist: &Setlist) -> Self {
        let mut memory = self.clone();
        let follow = |name: &mut String| {
            setlist.successor_by_name(old_names, name).inspect(|scene| name.clone_from(&setlist.scenes[*scene].name))
        };
        memory.snapshots.retain_mut(|stored| {
            follow(&mut stored.scene)
                .is_none_or(|scene| snapshot_in_file(setlist, scene, stored.slot) == stored.in_file)
        });
        let of_gestures = memory.gestures.iter_mut().filter_map(|gesture| gesture.scene.as_mut());
        for name in memory.undo.iter_mut().map(|(scene, _)| scene).chain(of_gestures) {
            follow(name);
        }
        memory
    }

    /// The snapshots that a save of `setlist` must write.
    pub(super) fn snapshot_changes(&self, setlist: &Setlist) -> Vec<SnapshotChange> {
        let change = |StoredSnapshot { scene, slot, values, .. }: &StoredSnapshot| {
            let scene = setlist.scenes.iter().position(|known| known.name == *scene)?;
            let snapshot = values.as_ref().map(|values| resolved_values(setlist, scene, values));
            Some(SnapshotChange { scene, slot: *slot, snapshot })
        };
        self.snapshots.iter().filter_map(change).collect()
    }
}

/// The parameters that a snapshot holds, in order. A clip's position is left out, since setting it moves the playhead.
pub fn own_values(setlist: &Setlist, scene: usize) -> Vec<ParamRef> {
    let stages = &setlist.scenes[scene].stages;
    let is_position = |target: &ParamRef| {
        let transport = target.stage.and_then(|stage| stages[stage].effect.roles.transport);
        transport.is_some_and(|roles| roles.position == target.param)
    };
    let all = setlist.scenes[scene].addresses.keys().filter_map(|address| setlist.own_value(scene, address));
    let mut targets: Vec<_> = all.filter(|target| !is_position(target)).collect();
    targets.sort_unstable();
    targets
}
