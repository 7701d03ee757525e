//! Hardware and software controls, as plain data: what a control did, and what it is mapped to.
//!
//! A knob reaches the picture in these steps:
//!
//! | Step | Where |
//! |---|---|
//! | the device's message becomes a [`Command`](crate::command::Command) | `afterimage_io::control` |
//! | the command is decoded into a `ControlEvent` | `control::midi`, `control::event` |
//! | the mapping table takes the event to a parameter | `engine::router` |
//! | the parameter's set value changes | `engine::show_state`, `stage_state::param_state` |
//! | the value glides, and signals modulate it | `engine::modulation`, [`Glide`](crate::param::Glide) |
//! | the tick's values become a [`Plan`](crate::plan::Plan) | `engine::planner` |
//!
//! docs/architecture.md lists what a new protocol needs.

mod event;
mod mapping;
pub(crate) mod midi;

pub use event::MidiControl;
pub(crate) use event::{ControlEvent, ControlId, Gesture};
pub(crate) use mapping::Selector;
pub use mapping::{Action, Led, Mapping, Mode};
