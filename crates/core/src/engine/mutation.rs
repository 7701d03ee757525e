//! Moves a scene's values at random, within what its author has shown to work.

use super::{scene_memory::own_values, setlist_state::SetlistState};
use crate::{
    param::{ParamKind, ParamValue},
    random::random_unit,
    setlist::{ParamRef, Scene, Stage},
    time::Seconds,
};

/// How many times larger or smaller a number that no macro turns may become.
const SPREAD: f64 = 1.35;
/// How many degrees a hue may turn. A macro often goes round all hues, and most of those spoil a scene.
const MAX_TURN: f64 = 25.0;

/// Moves each value `amount` of the way to a random place in its range. However often that is done, none leaves it.
pub fn mutate(state: &mut SetlistState, scene: usize, amount: f64, seed: u64, glide: Option<Seconds>) {
    let setlist = state.setlist.clone();
    for (index, target) in (0..).zip(own_values(&setlist, scene)) {
        let Some((range, ends)) = setlist.range(target).zip(safe_ends(&setlist.scenes[scene], target)) else {
            continue;
        };
        let goal = range.value_between(ends, random_unit(seed << 16 ^ index));
        let control = state.param_state_mut(target);
        let moved = range.value_between([control.unmodulated(0), goal], amount);
        control.glide_number(0, moved, glide.filter(|_| control.param.can_glide()));
    }
}

/// The range that a macro gives the parameter, or else one around the number that the setlist has written for it. In a
/// scene without macros, an effect's default counts as written.
pub fn safe_ends(scene: &Scene, target: ParamRef) -> Option<[f64; 2]> {
    let of_macro = scene.macros.iter().find(|moved| moved.target == target).map(|moved| moved.ends);
    let Some(stage) = target.stage.map(|stage| &scene.stages[stage]) else { return of_macro };
    let (param, value) = (&stage.effect.params[target.param], &stage.values[target.param]);
    let (is_fixed, is_hue) = (is_fixed(stage, target.param), stage.effect.roles.hue == Some(target.param));
    match (&param.kind, value) {
        (_, ParamValue::Number(angle)) if of_macro.is_some() && is_hue => {
            of_macro.map(|ends| ends.map(|end| end.clamp(angle - MAX_TURN, angle + MAX_TURN)))
        }
        _ if of_macro.is_some() => of_macro,
        (ParamKind::Number(range), ParamValue::Number(number))
            if !is_fixed && !range.whole && param.smooth && (*value != param.default || scene.macros.is_empty()) =>
        {
            Some([number / SPREAD, number * SPREAD])
        }
        _ => None,
    }
}

/// Whether only a macro's range may move a parameter. That holds for a stage's mix, the numbers of a simulation, which
/// small changes can kill, and the place and size of a picture or a text.
pub fn is_fixed(stage: &Stage, param: usize) -> bool {
    let (roles, is_simulation) = (&stage.effect.roles, stage.effect.rules.steps.is_some());
    param == roles.mix || !stage.is_listed() || is_simulation || roles.placement.is_some() || roles.lettering.is_some()
}
