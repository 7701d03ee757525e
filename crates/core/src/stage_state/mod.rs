//! The state of each playing stage, and the `StagePlan` that follows from it in each tick.

mod param_state;
mod state;
mod warm_up;

pub(crate) use param_state::{Firing, ParamState};
pub(crate) use state::{StageState, TickInputs};
pub use warm_up::{constant_numbers, warm_up_plan};
