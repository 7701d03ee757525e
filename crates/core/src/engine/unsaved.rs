//! `Unsaved`: where the set values and the snapshots differ from the files, so that the page can mark that.

use super::{
    parameters::Parameters,
    set_values::is_saved_address,
    setlist_state::{SetlistState, outside_stages},
};
use crate::{
    setlist::{ParamRef, SceneId, SetlistId},
    stage_state::{ParamState, StageState},
};

/// What a save would change, apart from the edits to a setlist's text.
#[derive(Default)]
pub struct Unsaved {
    /// The setlists that have anything to save.
    pub setlists: Vec<SetlistId>,
    /// The indices of such scenes in the current setlist.
    pub scenes: Vec<usize>,
    /// The addresses of such values in the scene in focus, the master chain and the master bus.
    pub addresses: Vec<String>,
    /// Whether the master bus has any.
    pub bus: bool,
}

/// A save rounds, so a value differs only if it would be written differently.
fn differs(control: &ParamState) -> bool {
    let written = |value| control.param.value_to_json(value);
    let value = control.value_after_release().filter(|_| !control.param.is_trigger());
    value.as_ref().is_some_and(|value| value != control.file_value() && written(value) != written(control.file_value()))
}

fn in_stages<'a>(stages: impl Iterator<Item = &'a StageState>, scene: usize) -> impl Iterator<Item = ParamRef> {
    stages.enumerate().flat_map(move |(stage, state)| {
        let changed = state.params.iter().enumerate().filter(|(_, control)| differs(control));
        changed.map(move |(param, _)| ParamRef::in_stage(scene, stage, param))
    })
}

/// The depths and the like that differ: those of a scene, or with `None` those that all scenes share.
fn outside(state: &SetlistState, scene: Option<usize>) -> Vec<ParamRef> {
    let differs = |control: &ParamState| differs(control) && is_saved_address(&control.param.name);
    if !state.outside_stages.iter().any(differs) {
        return Vec::new();
    }
    let addresses = scene.map_or(&state.setlist.addresses, |scene| &state.setlist.scenes[scene].addresses);
    let targets = outside_stages(addresses).into_iter().map(|(target, _)| target);
    targets.filter(|target| differs(state.param_state(*target))).collect()
}

fn has_changed(state: &SetlistState, scene: usize) -> bool {
    in_stages(state.scenes[scene].iter(), scene).next().is_some()
        || !outside(state, Some(scene)).is_empty()
        || state.memory.snapshots.iter().any(|stored| stored.scene == state.setlist.scenes[scene].name)
}

/// The addresses that differ while `scene` plays.
fn addresses(state: &SetlistState, scene: usize) -> Vec<String> {
    let staged = in_stages(state.scenes[scene].iter().chain(&state.master), scene);
    let targets = staged.chain(outside(state, Some(scene))).chain(outside(state, None));
    targets.map(|target| state.setlist.address(target)).collect()
}

impl Unsaved {
    pub(super) fn new(params: &Parameters, focus: SceneId) -> Self {
        let current = &params.setlists[focus.setlist];
        let has_any = |state: &SetlistState| {
            (0..state.scenes.len()).any(|scene| has_changed(state, scene)) || !addresses(state, 0).is_empty()
        };
        let in_bus = addresses(&params.bus, 0);
        let setlists = SetlistId::all().zip(&params.setlists).filter(|(_, state)| has_any(state));
        Self {
            setlists: setlists.map(|(id, _)| id).collect(),
            scenes: (0..current.scenes.len()).filter(|scene| has_changed(current, *scene)).collect(),
            bus: !in_bus.is_empty(),
            addresses: [addresses(current, focus.scene), in_bus].concat(),
        }
    }
}
