//! Ticks without an engine, for compiling a scene and for its warm-up draw.

use super::state::{StageState, TickInputs};
use crate::{
    plan::StagePlan,
    setlist::{SceneId, SetlistLibrary},
    size::Size,
};

/// The plans of a scene's first tick, one for each stage, with every parameter at its value in the file.
pub fn warm_up_plan(library: &SetlistLibrary, id: SceneId, canvas: Size) -> Vec<StagePlan> {
    let mut states: Vec<_> = library.scene(id).stages.iter().map(StageState::new).collect();
    synthetic_tick(&mut states, library.tick_rate, canvas, 0)
}

/// Runs a tick with made-up inputs. They differ from one `tick` to the next, so that `constant_numbers` sees which
/// uniforms depend on them.
pub(super) fn synthetic_tick(states: &mut [StageState], tick_rate: f64, canvas: Size, tick: u64) -> Vec<StagePlan> {
    let drift = 0.37 * tick as f64;
    let inputs = TickInputs {
        tick,
        tick_rate,
        canvas,
        trails: 1.0 + drift,
        bpm: 120.0 + drift,
        beat: drift,
        date: [drift; 4].into(),
        onset: tick > 1,
        elapsed: Default::default(),
        clear: false,
    };
    let mut plans = vec![StagePlan::default(); states.len()];
    StageState::tick_all(states, &inputs, &mut plans);
    plans
}
