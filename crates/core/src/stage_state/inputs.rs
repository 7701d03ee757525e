//! What a tick gives to every stage.

use crate::{
    analysis::RelativeLevels,
    plan::ClipPlan,
    size::Size,
    time::{Date, Seconds},
};

/// The inputs that all stages share in one tick.
#[derive(Clone, Copy)]
pub struct TickInputs<'a> {
    /// The tick's number, counting dropped ticks.
    pub tick: u64,
    /// Ticks per second.
    pub tick_rate: f64,
    /// How many ticks' worth of motion this one has: 1, or more after dropped ticks.
    pub span: f64,
    pub canvas: Size,
    /// The value of `/master/trails`.
    pub trails: f64,
    pub bpm: f64,
    /// The beats so far.
    pub beat: f64,
    /// The same without the beats that were skipped to reach the beat tracker's bar. It measures lengths.
    pub steady_beat: f64,
    pub date: Date,
    /// Whether a hit in the audio began in this tick.
    pub onset: bool,
    pub levels: RelativeLevels,
    /// The value of `/master/reactivity`.
    pub reactivity: f64,
    /// The time since the last tick, including dropped ticks.
    pub elapsed: Seconds,
    /// Whether a change that obeys `quantise` may happen in this tick.
    pub is_on_quantum: bool,
    /// Whether the audience does not see the scene. It must then change no set value.
    pub is_preview: bool,
    /// The clips that the show played in the last tick. Empty unless a scene starts in this one.
    pub clips_before: &'a [ClipPlan],
    /// Whether `/master/clear` fired.
    pub clear: bool,
}
