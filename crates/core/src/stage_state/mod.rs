//! The state of each playing stage, and the `StagePlan` that follows from it in each tick.

mod constants;
pub(crate) mod control;
pub(crate) mod state;
mod uniforms;
mod warm_up;

pub use constants::constant_numbers;
pub use warm_up::warm_up_plan;
