//! The state of each playing stage, and the `StagePlan` that follows from it in each tick.

mod control;
mod state;
mod warm_up;

pub(crate) use control::{Firing, ParamState};
pub(crate) use state::{StageState, TickInputs};
pub use warm_up::{constant_numbers, warm_up_plan};
