//! `SetValue`: the value that one parameter was set to, in the form that is stored.

use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

/// The value that one parameter was set to. It displays as its address and scene, for messages.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SetValue {
    /// The scene's name. `None` for the master chain, the macros and the setlist's own modulation depths.
    pub scene: Option<String>,
    /// The parameter's address while its scene plays.
    pub address: String,
    /// The arguments that would set it, as a JSON array.
    pub args: Json,
    /// The file's value at the time. `None` if that is unknown, and then no version of the file overrules it.
    pub in_file: Option<Json>,
}

impl SetValue {
    /// Names the first four of `values` and counts the rest, for a message.
    pub fn list(values: &[&Self]) -> String {
        const MAX_NAMED: usize = 4;
        let named: Vec<_> = values.iter().take(MAX_NAMED).map(ToString::to_string).collect();
        match values.len().saturating_sub(MAX_NAMED) {
            0 => named.join(", "),
            more => format!("{} and {more} more", named.join(", ")),
        }
    }
}

impl fmt::Display for SetValue {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "`{}`", self.address)?;
        self.scene.iter().try_for_each(|scene| write!(f, " in the scene `{scene}`"))
    }
}
