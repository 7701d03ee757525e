//! What a visualiser is given in each step.

use crate::{
    analysis::{RelativeLevels, SoundShape},
    size::Size,
};

/// The inputs of one step.
#[derive(Clone, Copy)]
pub struct StepInputs<'a> {
    /// The size of the loop and of the shown picture.
    pub size: Size,
    /// The steps in a second of the preset's own time.
    pub rate: f64,
    /// How far the preset's clock moves. That is more than one step's worth if steps were dropped.
    pub seconds: f64,
    /// Whether the step must draw `Target::Shown`. Only the last of a tick does.
    pub is_shown: bool,
    /// The spectrum and the waveform, before `Knobs::reactivity`.
    pub sound: &'a SoundShape,
    /// The bands, before `Knobs::reactivity`.
    pub levels: RelativeLevels,
    /// What the performer adds.
    pub knobs: Knobs,
}

/// The controls that act on any preset. shaders/lib/common.yaml describes them.
#[derive(Clone, Copy, Debug, Default)]
pub struct Knobs {
    /// Scales what the preset hears.
    pub reactivity: f64,
    /// In doublings a second.
    pub zoom: f64,
    /// In degrees a second, anticlockwise.
    pub rotation: f64,
    /// Is added to the preset's own.
    pub warp: f64,
    /// Is added to the share of the picture that each step keeps.
    pub decay: f64,
    /// The opacity with which each step draws `Image::Input` into the loop.
    pub feed: f64,
}
