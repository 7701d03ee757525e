//! What one tick asks of the renderer, as plain data.

use crate::analysis::Shape;

pub struct Plan {
    /// Master brightness, with blackout.
    pub brightness: f32,
    /// Otherwise the picture holds, and all below is left from the last tick that advanced it.
    pub advances: bool,
    pub scene: usize,
    /// Whether the history is emptied first.
    pub clear: bool,
    pub seed: u32,
    pub dt: f32,
    pub sound: Shape,
    pub stages: Vec<StagePlan>,
}

impl Default for Plan {
    fn default() -> Self {
        let sound = bytemuck::Zeroable::zeroed();
        Self { brightness: 1.0, advances: false, scene: 0, clear: false, seed: 0, dt: 0.0, sound, stages: Vec::new() }
    }
}

#[derive(Default)]
pub struct StagePlan {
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
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PassRun {
    pub pass: usize,
    /// The layer that it fills, or the threads that it runs.
    pub amount: u32,
}
