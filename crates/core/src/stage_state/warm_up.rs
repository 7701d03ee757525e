//! Ticks without an engine, for a scene's warm-up draw, and to predict which of its uniforms stay constant, so that its
//! shaders can be specialised for them.

use super::{inputs::TickInputs, state::StageState};
use crate::{
    param::ParamKind,
    plan::{Constant, StagePlan},
    setlist::{SceneId, SetlistLibrary},
    size::Size,
};

/// The plans of a scene's first tick, one for each stage, with every parameter at its value in the file.
pub fn warm_up_plan(library: &SetlistLibrary, id: SceneId, canvas: Size) -> Vec<StagePlan> {
    let mut states: Vec<_> = library.scene(id).stages.iter().map(StageState::new).collect();
    synthetic_tick(&mut states, library.setlist(id.setlist).tick_rate, canvas, 0)
}

/// Runs a tick with made-up inputs. They differ from one `tick` to the next, so that `constant_numbers` sees which
/// uniforms depend on them.
fn synthetic_tick(states: &mut [StageState], tick_rate: f64, canvas: Size, tick: u64) -> Vec<StagePlan> {
    let drift = 0.37 * tick as f64;
    let inputs = TickInputs {
        tick,
        tick_rate,
        span: 1.0 + drift / 100.0,
        canvas,
        trails: 1.0 + drift,
        bpm: 120.0 + drift,
        beat: drift,
        steady_beat: drift,
        date: [drift; 4].into(),
        onset: tick > 1,
        levels: Default::default(),
        reactivity: 1.0,
        elapsed: Default::default(),
        is_on_quantum: true,
        is_preview: true,
        clips_before: &[],
        clear: false,
    };
    let mut plans = vec![StagePlan::default(); states.len()];
    StageState::tick_all(states, &inputs, &mut plans);
    plans
}

/// The uniforms that are likely to keep their values: those that depend only on choices, switches and palettes, and
/// those at 0 or 1. None depends on a parameter that the setlist modulates, maps or moves with a macro. A performer can still
/// change any of them, so check them in each tick.
pub fn constant_numbers(library: &SetlistLibrary, id: SceneId, canvas: Size) -> Vec<Constant> {
    // The engine itself moves the numbers of these, and their stages are there to be switched.
    if library.scene(id).takes_pictures() {
        return Vec::new();
    }
    let (setlist, scene) = (library.setlist(id.setlist), library.scene(id));
    let mappings = setlist.midi.iter().chain(&setlist.osc).chain(&setlist.dmx);
    let mapped = mappings.filter_map(|mapping| setlist.target(id.scene, mapping.action.address()));
    let modulated = scene.modulations.iter().map(|by| by.target);
    let controlled: Vec<_> = mapped.chain(modulated).chain(scene.macros.iter().map(|by| by.target)).collect();
    let run = |continuous_too: bool| -> Vec<Vec<StagePlan>> {
        let mut states: Vec<_> = scene.stages.iter().map(StageState::new).collect();
        for (stage, state) in states.iter_mut().enumerate() {
            for (param, control) in state.params.iter_mut().enumerate() {
                let is_continuous = matches!(control.param.kind, ParamKind::Number(_) | ParamKind::Color);
                if continuous_too && is_continuous && param != state.effect.roles.mix
                    || controlled.iter().any(|target| (target.stage, target.param) == (Some(stage), param))
                {
                    control.perturb();
                }
            }
        }
        (1..5).map(|tick| synthetic_tick(&mut states, setlist.tick_rate, canvas, tick)).collect()
    };
    let initial = warm_up_plan(library, id, canvas);
    let controlled_moved = run(false);
    let continuous_moved = run(true);
    let mut constant_numbers = Vec::new();
    for (stage, plan) in initial.iter().enumerate() {
        for (float, value) in plan.uniforms.iter().copied().enumerate() {
            let stays_in = |ticks: &[Vec<StagePlan>]| ticks.iter().all(|tick| tick[stage].uniforms[float] == value);
            let is_likely = value == 0.0 || value == 1.0 || stays_in(&continuous_moved);
            if value.is_finite() && stays_in(&controlled_moved) && is_likely {
                constant_numbers.push(Constant { stage, float, value });
            }
        }
    }
    constant_numbers
}
