//! Edits: changes to a setlist's structure, which are made to its text so that its comments and layout stay.
//!
//! An [`Edit`] parses the text to a value, and one of the modules here changes that. `prune` removes what has lost its
//! target, `yaml::rewrite` carries the difference back into the text, and loading that checks the result.

mod apply;
mod keys;
mod layers;
mod modulations;
mod operation;
mod own_shader;
mod prune;
mod references;
mod replay;
mod scene_copy;
mod scenes;
mod stages;
#[cfg(test)]
mod tests;
mod workspace;

pub use apply::{AppliedEdit, Edit, EditScope};
pub use scene_copy::STARTER;
pub use workspace::CarriedValues;
