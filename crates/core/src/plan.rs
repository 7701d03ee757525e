//! What one tick asks of the renderer, as plain data.

use crate::{analysis::Shape, playhead::Playhead, setlist::SceneId};

pub const MAX_ACTIVE_SCENES: usize = 4;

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

#[derive(Clone, Copy, Debug, Default)]
pub struct ActiveScene {
    pub scene: SceneId,
    /// Names the history that it draws into. A cut hands that on.
    pub deck: u64,
    /// Its share of the picture's light. The shares add up to 1.
    pub weight: f64,
    /// In its first tick only.
    pub start: Option<Start>,
    /// Its share when the aim last changed.
    pub(crate) from: f64,
}

/// The history with which a voice starts.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Start {
    Empty,
    /// That of another deck.
    Copy(u64),
    /// What the deck holds already.
    Kept,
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
    pub(crate) fn switch_off(&mut self) {
        self.uniforms.fill(0.0);
        self.runs.clear();
        (self.is_active, self.restart, self.playhead) = (false, false, None);
    }
}
