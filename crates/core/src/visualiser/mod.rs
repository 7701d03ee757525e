//! Visualisers: imported programs that run on the CPU, and tell the renderer what to draw in each step of a feedback loop of
//! their own. This is what their importers, the engine and the renderer agree on. A visualiser's file is a preset.

mod draw_list;
mod inputs;
mod preset;
mod program;

pub use draw_list::{Draw, DrawList, Target, Vertex};
pub use inputs::{Knobs, StepInputs};
pub use preset::{PRESET_FOLDER, Preset, PresetText};
pub use program::{Image, MAX_NUMBERS, Pixels, Program, Sampled, Shader};

/// A preset that has been started. The same inputs always give the same draws.
pub trait Visualiser: Send {
    /// Runs one step, and adds its draws to an empty `list`. Its time is bounded, whatever the preset says.
    fn step(&mut self, inputs: &StepInputs, list: &mut DrawList);
}
