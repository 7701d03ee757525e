//! The state of each playing stage, and the `StagePlan` that follows from it in each tick.

mod inputs;
mod media_state;
mod param_state;
mod playback;
mod preset_bank;
mod state;
mod steps;
mod touch;
mod warm_up;

pub(crate) use inputs::TickInputs;
pub(crate) use param_state::{Firing, ParamState};
pub(crate) use state::StageState;
pub use warm_up::{constant_numbers, warm_up_plan};
