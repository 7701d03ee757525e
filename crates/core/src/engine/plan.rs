//! What one tick asks of the renderer, as plain data.

use super::{
    ActiveScene, Playhead,
    stage::{Moment, StageState},
};
use crate::{
    analysis::Shape,
    setlist::{SceneId, SetlistLibrary},
    size::Size,
};

pub struct Plan {
    /// Master brightness, with blackout.
    pub brightness: f32,
    /// Its number, dropped ticks counted.
    pub tick: u64,
    pub test_pattern: bool,
    /// Otherwise the picture holds, and all below is left from the last tick that advanced it.
    pub advances: bool,
    /// Whether every history is emptied first.
    pub clear: bool,
    pub seed: u32,
    pub dt: f32,
    pub sound: Shape,
    /// One, or more during a fade.
    pub active_scenes: Vec<ScenePlan>,
    /// The scene that is likeliest to be needed next.
    pub coming: Option<SceneId>,
    /// For a renderer of the audition's size.
    pub preview: Option<Box<Plan>>,
}

impl Default for Plan {
    fn default() -> Self {
        let sound = bytemuck::Zeroable::zeroed();
        Self {
            brightness: 1.0,
            tick: 0,
            test_pattern: false,
            advances: false,
            clear: false,
            seed: 0,
            dt: 0.0,
            sound,
            active_scenes: Vec::new(),
            coming: None,
            preview: None,
        }
    }
}

#[derive(Default)]
pub struct ScenePlan {
    pub active: ActiveScene,
    pub stages: Vec<StagePlan>,
}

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

#[derive(Clone, Default)]
pub struct StagePlan {
    pub is_active: bool,
    /// Whether the stage's buffers are emptied first.
    pub restart: bool,
    /// Whether the stage is a warp that reads across the picture's edges.
    pub wraps: bool,
    /// The shader's `params`.
    pub uniforms: Vec<f32>,
    /// For each buffer its width, height and layers; an array's count is its width.
    pub sizes: Vec<[u32; 3]>,
    /// The stage's own passes, in the order in which they run. There are none while it is off.
    pub runs: Vec<PassRun>,
    /// Each text parameter and what it says.
    pub texts: Vec<(usize, String)>,
    pub playhead: Option<Playhead>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PassRun {
    pub pass: usize,
    /// The layer that it fills, or the threads that it runs.
    pub amount: u32,
}

impl StagePlan {
    pub(super) fn switch_off(&mut self) {
        self.uniforms.fill(0.0);
        self.runs.clear();
        (self.is_active, self.restart, self.playhead) = (false, false, None);
    }
}
