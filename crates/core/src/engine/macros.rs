//! What moving a macro does: in every scene's own stages, and in what scenes share as the addressed scene says.
//!
//! A setlist and the master bus each have a knob for a macro that they use. They are set together, by address.

use std::collections::BTreeMap;

use super::parameters::Parameters;
use crate::{
    command::MACROS,
    param::ParamValue,
    setlist::{MacroTarget, ParamRef, SceneId, SetlistId, SetlistLibrary},
    time::Seconds,
};

/// The macro's address, if `target` is a macro.
pub fn address_of(library: &SetlistLibrary, setlist: SetlistId, target: ParamRef) -> Option<&str> {
    Some(&*library.owner(setlist, target).param(target).name).filter(|name| name.starts_with(MACROS))
}

fn knobs(library: &SetlistLibrary, scene: SceneId, address: &str) -> impl Iterator<Item = ParamRef> + use<> {
    library.setlist(scene.setlist).target(scene.scene, address).into_iter().chain(library.bus.target(0, address))
}

/// The macro's targets that a scene lists for itself, outside the master bus.
fn listed<'a>(
    library: &'a SetlistLibrary,
    scene: SceneId,
    address: &str,
) -> impl Iterator<Item = MacroTarget> + use<'a> {
    let knob = library.setlist(scene.setlist).addresses.get(address).map(|knob| knob.param);
    library.scene(scene).macros.iter().copied().filter(move |moved| Some(moved.global) == knob)
}

/// The macro's targets in the own stages of all of a setlist's scenes.
fn in_scenes<'a>(library: &'a SetlistLibrary, id: SetlistId, address: &'a str) -> impl Iterator<Item = MacroTarget> {
    let setlist = library.setlist(id);
    let all = (0..setlist.scenes.len()).flat_map(move |scene| listed(library, id.scene(scene), address));
    all.filter(|moved| !setlist.is_shared(moved.target))
}

/// Its other targets while `scene` plays.
fn shared<'a>(library: &'a SetlistLibrary, scene: SceneId, address: &'a str) -> impl Iterator<Item = MacroTarget> {
    let own =
        listed(library, scene, address).filter(move |moved| library.setlist(scene.setlist).is_shared(moved.target));
    own.chain(library.bus_macro_targets(scene, address))
}

/// Every parameter that moving the macro sets while `scene` is addressed, its own knobs included.
pub fn affected(library: &SetlistLibrary, scene: SceneId, address: &str) -> Vec<ParamRef> {
    let targets = in_scenes(library, scene.setlist, address).chain(shared(library, scene, address));
    targets.map(|moved| moved.target).chain(knobs(library, scene, address)).collect()
}

fn move_targets(
    params: &mut Parameters,
    setlist: SetlistId,
    targets: impl Iterator<Item = MacroTarget>,
    position: f64,
    glide: Option<Seconds>,
) {
    for moved in targets {
        params.set_number(setlist, moved.target, moved.range.value_between(moved.ends, position), glide);
    }
}

pub fn set(
    params: &mut Parameters,
    library: &SetlistLibrary,
    scene: SceneId,
    address: &str,
    position: f64,
    glide: Option<Seconds>,
) {
    knobs(library, scene, address).for_each(|knob| params.set_number(scene.setlist, knob, position, glide));
    let targets = in_scenes(library, scene.setlist, address).chain(shared(library, scene, address));
    move_targets(params, scene.setlist, targets, position, glide);
}

/// For an untouched macro, the position at which it would give its first target in the scene its present value.
pub fn resting_position(params: &Parameters, library: &SetlistLibrary, scene: SceneId, knob: ParamRef) -> Option<f64> {
    let address =
        address_of(library, scene.setlist, knob).filter(|_| !params.param_state(scene.setlist, knob).is_set())?;
    let first = listed(library, scene, address).chain(library.bus_macro_targets(scene, address)).next()?;
    let value = params.param_state(scene.setlist, first.target).unmodulated(first.target.part.unwrap_or(0));
    Some(first.range.position_between(first.ends, value))
}

/// By address, the position of every macro that is touched while `current` plays.
pub fn positions(params: &Parameters, current: SetlistId) -> BTreeMap<String, f64> {
    let mut positions = params.carried_macros.clone();
    for control in params.setlist(SetlistId::BUS).macros().chain(params.setlist(current).macros()) {
        match control.value_after_release() {
            Some(ParamValue::Number(position)) => positions.insert(control.param.name.clone(), position),
            _ => positions.remove(&control.param.name),
        };
    }
    positions
}

/// Gives the touched macros their meaning in the scene `to`, which arrives in the time `glide`.
pub fn change_scene(params: &mut Parameters, library: &SetlistLibrary, from: SceneId, to: SceneId, glide: Seconds) {
    let positions = positions(params, from.setlist);
    if from.setlist != to.setlist {
        adopt(params, library, to.setlist, &positions);
    }
    for (address, position) in &positions {
        // A target that means the same in both scenes keeps what the performer has done to it since.
        let meaning = |scene: SceneId, moved: &MacroTarget| {
            let owner = library.owner(scene.setlist, moved.target);
            let of_depth = moved.target.stage.is_none().then_some(moved.target.param);
            (owner.address(moved.target), moved.ends, of_depth, (!owner.is_bus).then_some(scene.setlist))
        };
        let before: Vec<_> = shared(library, from, address).map(|moved| meaning(from, &moved)).collect();
        let new = shared(library, to, address).filter(|moved| !before.contains(&meaning(to, moved)));
        move_targets(params, to.setlist, new, *position, Some(glide).filter(|glide| glide.0 > 0.0));
    }
    params.carried_macros = positions;
}

/// Takes over the macros' `positions` from another setlist. A macro without a position becomes untouched.
fn adopt(params: &mut Parameters, library: &SetlistLibrary, id: SetlistId, positions: &BTreeMap<String, f64>) {
    for (address, knob) in library
        .setlist(id)
        .addresses
        .iter()
        .filter(|(address, _)| address.starts_with(MACROS))
        .collect::<BTreeMap<_, _>>()
    {
        let control = params.param_state_mut(id, *knob);
        match positions.get(address) {
            Some(position) if control.value_after_release() == Some(ParamValue::Number(*position)) => {}
            Some(position) => {
                control.set_number(0, *position);
                move_targets(params, id, in_scenes(library, id, address), *position, None);
            }
            None => control.reset(),
        }
    }
}
