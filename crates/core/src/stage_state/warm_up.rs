//! Ticks outside any show, for compiling and warming up a scene.

use super::state::{Moment, StageState};
use crate::{
    plan::StagePlan,
    setlist::{SceneId, SetlistLibrary},
    size::Size,
};

/// The first tick of a scene as its file has it.
pub fn warm_up_plan(library: &SetlistLibrary, id: SceneId, canvas: Size) -> Vec<StagePlan> {
    rehearse(
        &mut library.scene(id).stages.iter().map(StageState::new).collect::<Vec<_>>(),
        library.tick_rate,
        canvas,
        0,
    )
}

/// A tick outside any show. After the first, all that a show gives its stages differs from tick to tick.
pub(super) fn rehearse(states: &mut [StageState], tick_rate: f64, canvas: Size, tick: u64) -> Vec<StagePlan> {
    let (other, mut plans) = (0.37 * tick as f64, vec![StagePlan::default(); states.len()]);
    let (trails, bpm, beat, date, onset) = (1.0 + other, 120.0 + other, other, [other; 4], tick > 1);
    let moment =
        Moment { tick, tick_rate, canvas, trails, bpm, beat, date, onset, elapsed: Default::default(), clear: false };
    StageState::tick_all(states, &moment, &mut plans);
    plans
}
