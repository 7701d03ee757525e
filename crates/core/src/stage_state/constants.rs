//! Which of a scene's numbers are likely to stay as its file has them.

use super::state::StageState;
use crate::{
    param::Kind,
    plan::StagePlan,
    setlist::{SceneId, SetlistLibrary, Target},
    size::Size,
    stage_state::warm_up::rehearse,
};

/// Each by its stage and its place among that one's floats: those that depend only on choices and switches, and the zeros
/// and ones. What the setlist modulates, maps or turns by a macro is not among them.
pub fn constant_numbers(library: &SetlistLibrary, id: SceneId, canvas: Size) -> Vec<(usize, usize, f32)> {
    let (setlist, scene) = (&library.setlists[id.setlist], library.scene(id));
    let mapped =
        setlist.midi.iter().map(|mapping| &mapping.action).chain(setlist.osc.iter().map(|mapping| &mapping.action));
    let mapped = mapped.filter_map(|action| setlist.target(id.scene, crate::command::split_knob(&action.to).1));
    let moved: Vec<Target> = mapped
        .chain(scene.modulations.iter().map(|by| by.target))
        .chain(scene.macros.iter().map(|by| by.target))
        .collect();
    let ticks = |continuous_too: bool| -> Vec<Vec<StagePlan>> {
        let mut states: Vec<_> = scene.stages.iter().map(StageState::new).collect();
        for (stage, state) in states.iter_mut().enumerate() {
            for (param, control) in state.controls.iter_mut().enumerate() {
                let is_continuous = matches!(control.param.kind, Kind::Number(_) | Kind::Color | Kind::Palette(_));
                if continuous_too && is_continuous && param != state.effect.roles.mix
                    || moved.iter().any(|target| (target.stage, target.param) == (Some(stage), param))
                {
                    control.disturb();
                }
            }
        }
        (1..5).map(|tick| rehearse(&mut states, library.tick_rate, canvas, tick)).collect()
    };
    let (written, played, shaken) = (super::warm_up_plan(library, id, canvas), ticks(false), ticks(true));
    let mut constant_numbers = Vec::new();
    for (stage, plan) in written.iter().enumerate() {
        for (float, value) in plan.uniforms.iter().copied().enumerate() {
            let holds = |ticks: &[Vec<StagePlan>]| ticks.iter().all(|tick| tick[stage].uniforms[float] == value);
            if value.is_finite() && holds(&played) && (value == 0.0 || value == 1.0 || holds(&shaken)) {
                constant_numbers.push((stage, float, value));
            }
        }
    }
    constant_numbers
}
