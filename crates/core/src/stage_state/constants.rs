//! Predicts which of a scene's uniforms stay constant, so that its shaders can be specialised for them.

use super::{
    state::StageState,
    warm_up::{synthetic_tick, warm_up_plan},
};
use crate::{
    param::ParamKind,
    plan::{Constant, StagePlan},
    setlist::{ParamRef, SceneId, SetlistLibrary},
    size::Size,
};

/// The uniforms that are likely to keep their values: those
/// that depend only on choices and switches, and those at 0 or 1.
/// None depends on a parameter that the setlist modulates, maps or moves with a macro. A performer can still change any
/// of them, so check them in each tick.
pub fn constant_numbers(library: &SetlistLibrary, id: SceneId, canvas: Size) -> Vec<Constant> {
    let (setlist, scene) = (&library.setlists[id.setlist], library.scene(id));
    let mapped =
        setlist.midi.iter().map(|mapping| &mapping.action).chain(setlist.osc.iter().map(|mapping| &mapping.action));
    let mapped = mapped.filter_map(|action| setlist.target(id.scene, crate::command::split_knob(&action.to).1));
    let controlled: Vec<ParamRef> = mapped
        .chain(scene.modulations.iter().map(|by| by.target))
        .chain(scene.macros.iter().map(|by| by.target))
        .collect();
    let run = |continuous_too: bool| -> Vec<Vec<StagePlan>> {
        let mut states: Vec<_> = scene.stages.iter().map(StageState::new).collect();
        for (stage, state) in states.iter_mut().enumerate() {
            for (param, control) in state.controls.iter_mut().enumerate() {
                let is_continuous =
                    matches!(control.param.kind, ParamKind::Number(_) | ParamKind::Color | ParamKind::Palette(_));
                if continuous_too && is_continuous && param != state.effect.roles.mix
                    || controlled.iter().any(|target| (target.stage, target.param) == (Some(stage), param))
                {
                    control.perturb();
                }
            }
        }
        (1..5).map(|tick| synthetic_tick(&mut states, library.tick_rate, canvas, tick)).collect()
    };
    let initial = warm_up_plan(library, id, canvas);
    let controlled_moved = run(false);
    let continuous_moved = run(true);
    let mut constant_numbers = Vec::new();
    for (stage, plan) in initial.iter().enumerate() {
        for (float, value) in plan.uniforms.iter().copied().enumerate() {
            let is_constant_in =
                |ticks: &[Vec<StagePlan>]| ticks.iter().all(|tick| tick[stage].uniforms[float] == value);
            if value.is_finite()
                && is_constant_in(&controlled_moved)
                && (value == 0.0 || value == 1.0 || is_constant_in(&continuous_moved))
            {
                constant_numbers.push(Constant { stage, float, value });
            }
        }
    }
    constant_numbers
}
