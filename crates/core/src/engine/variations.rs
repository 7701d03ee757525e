//! The variations of a scene that Explore offers. Each is a function of the scene's set values, a seed and an amount, so
//! they follow every knob, edit and reload, and nothing but the seed has to be kept.

use super::{
    mutation::{is_fixed, safe_ends},
    recolor::{Recoloring, is_colored},
    scene_memory::own_values,
    setlist_state::SetlistState,
};
use crate::{
    param::{ParamKind, ParamValue},
    random::random_unit,
    setlist::{ParamRef, Scene, Snapshot, Stage, VARIATIONS},
    stage_state::ParamState,
    time::Seconds,
};

/// Whole numbers in this range count mirrors, arms and the like. Larger ones are sizes of grids and crowds.
const COUNTS: std::ops::RangeInclusive<f64> = 3.0..=24.0;
/// How many times larger or smaller such a count may become.
const COUNT_SPREAD: f64 = 1.6;

/// One variation of any scene.
#[derive(Clone, Copy)]
pub struct Variation {
    /// From 0, and less than `VARIATIONS`.
    pub index: usize,
    pub seed: u64,
    /// How far it strays, from 0 to 1.
    pub amount: f64,
}

impl Variation {
    /// A random number from 0 to 1 for the thing with this `name`. The variations of one seed each get another part of
    /// that range, so that no two are alike.
    fn draw(self, name: &str) -> f64 {
        let key = name.bytes().fold(self.seed, |key, byte| (key ^ u64::from(byte)).wrapping_mul(0x100_0000_01B3));
        let random = |salt: usize| random_unit(key.wrapping_add(salt as u64));
        let rank = (0..VARIATIONS).filter(|other| random(*other) < random(self.index)).count();
        (rank as f64 + 0.25 + 0.5 * random(VARIATIONS + self.index)) / VARIATIONS as f64
    }

    /// The values in which it differs from the scene. All are of the scene's own stages.
    pub fn values(self, state: &SetlistState, scene: usize) -> Snapshot {
        let (setlist, declared) = (&state.setlist, &state.setlist.scenes[scene]);
        let reach = 1.0 - (1.0 - self.amount).powi(2);
        let swing = |name| reach * (2.0 * self.draw(name) - 1.0);
        let recoloring = Recoloring { turn: swing("turn"), twist: swing("twist") };
        let is_on = |target: &ParamRef| {
            state.stage(*target).is_some_and(|stage| stage.params[stage.effect.roles.enabled].unmodulated(0) > 0.0)
        };
        let targets: Vec<_> = own_values(setlist, scene).into_iter().filter(is_on).collect();
        let colors = |target: ParamRef| colors(&declared.stages[target.stage?], state.param_state(target));
        let has_colors = targets.iter().any(|target| colors(*target).is_some());

        let varied = |target: ParamRef| {
            if let Some(colors) = colors(target) {
                return Some(recoloring.of(colors));
            }
            let (range, number) = (setlist.range(target)?, state.param_state(target).unmodulated(0));
            // The targets of a macro move together, as their author has tried them.
            let of_macro = declared.macros.iter().find(|moved| moved.target == target);
            if of_macro.is_some() && declared.stages[target.stage?].effect.roles.hue == Some(target.param) {
                return (!has_colors).then(|| ParamValue::Number(recoloring.of_angle(number, range)));
            }
            let ends = safe_ends(declared, target).or_else(|| count_ends(declared, target))?;
            let name = setlist.address(of_macro.map_or(target, |moved| ParamRef::stageless(moved.global)));
            let goal = range.value_between(ends, self.draw(&name));
            Some(ParamValue::Number(range.value_between([number, goal], reach)))
        };
        targets.iter().filter(|_| reach > 0.0).filter_map(|target| Some((*target, varied(*target)?))).collect()
    }

    /// Gives the scene its values.
    pub fn apply(self, state: &mut SetlistState, scene: usize, glide: Option<Seconds>) {
        for (target, value) in self.values(state, scene) {
            let control = state.param_state_mut(target);
            if value != control.unmodulated_value() {
                control.set_gliding(&value, glide.filter(|_| control.param.can_glide()));
            }
        }
    }
}

/// The colour or the palette of a parameter that gives its scene colour. That is no grey, no colour that `key` removes,
/// and none of an effect's lesser defaults.
fn colors(stage: &Stage, control: &ParamState) -> Option<ParamValue> {
    let (param, value) = (&control.param, control.unmodulated_value());
    let is_chosen = stage.effect.name != "key" && (value != param.default || param.name == "palette");
    match (&param.kind, &value) {
        (ParamKind::Color, ParamValue::Color(color)) if is_chosen && is_colored(color) => Some(value),
        (ParamKind::Palette(_), _) if is_chosen && is_colored(param.list_of(&value)) => {
            Some(ParamValue::List(param.list_of(&value).into()))
        }
        _ => None,
    }
}

/// A range around a count that the setlist has written.
fn count_ends(scene: &Scene, target: ParamRef) -> Option<[f64; 2]> {
    let stage = &scene.stages[target.stage?];
    let (param, value) = (&stage.effect.params[target.param], &stage.values[target.param]);
    match (&param.kind, value) {
        (ParamKind::Number(range), ParamValue::Number(count))
            if range.whole && COUNTS.contains(count) && *value != param.default && !is_fixed(stage, target.param) =>
        {
            Some([count / COUNT_SPREAD, count * COUNT_SPREAD])
        }
        _ => None,
    }
}
