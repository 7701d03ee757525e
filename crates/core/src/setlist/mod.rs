//! Setlists: loading and checking them, resolving addresses in them, and changing their text. docs/setlists.md
//! describes the format.
//!
//! `load` reads YAML into the [`Setlist`] of `model`. `edit` and `save` return new text, which is then loaded again.

mod address;
mod edit;
mod embedded;
mod globals;
mod id;
mod library;
mod load;
mod mapping;
mod model;
mod modulation;
mod modulation_reader;
mod profile;
mod save;
mod scene;
mod schema;
mod signal;
mod stage;
#[cfg(test)]
mod tests;
mod timing;
mod tree;

pub use address::{Addresses, ParamRef};
pub use edit::Edit;
pub use embedded::{DEMO, SETLISTS, embedded_names, embedded_text};
pub(crate) use globals::{GAIN, GATE, LATENCY};
pub use id::{SceneId, SetlistId};
pub use library::SetlistLibrary;
pub use model::Setlist;
pub use modulation::{Modulation, ModulationOrigin};
pub use profile::{PROFILES, Profile};
pub use save::with_values;
pub use scene::{Sampling, Scene};
pub(crate) use schema::mapping_definitions;
pub use schema::schema;
pub use signal::{Cycle, Envelope, Signal, SignalKind, StepShape, Wave};
pub use stage::{ChainOwner, Stage};
pub use timing::{BPM, Fade, TempoSource, Timing};
