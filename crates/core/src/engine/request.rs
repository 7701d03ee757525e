//! `Request`: what the engine asks of the program around it, since it touches no file, log or network itself.

use super::set_values::SetValues;
use crate::control::Mapping;

/// Something for the program to do. The engine expects no answer.
pub enum Request {
    /// Log this line.
    Log(String),
    /// Write values, and the edits to the same scenes, into a setlist's file.
    Save {
        /// The setlist's index in the library.
        setlist: usize,
        /// The name of the one scene to save, with the master chain. `None` saves all.
        scene: Option<String>,
        /// The values that were set there.
        values: SetValues,
    },
    /// Undo the unsaved edits to a scene and to the master chain.
    Reset {
        /// The setlist's index in the library.
        setlist: usize,
        /// The scene's name.
        scene: String,
    },
    /// Remove the notices from the status.
    Dismiss,
    /// Store these, which are all of the learned mappings.
    StoreLearned(Vec<Mapping>),
    /// Show these lines, one for each MIDI mapping.
    ListMappings(Vec<String>),
    /// Send every value to the OSC controllers again.
    Refresh,
    /// Propose this tempo, in beats a minute, to the Link session.
    #[cfg(feature = "link")]
    LinkTempo(f64),
}
