//! Why a command was refused. The text is built only on demand, since a flood of bad messages is mostly not logged.

use crate::{
    command::plain_address,
    diagnostic::Diagnostic,
    setlist::{SceneId, SetlistLibrary},
    suggest::remedy,
};

/// Why a command did nothing, or less than it said.
pub enum Refusal {
    UnknownAddress,
    NothingCued,
    UnknownScene(String),
    /// How many clips or presets the bank has, and the number that is none of theirs.
    UnknownClip(usize, f64),
    /// The choices, and the name that is none of them.
    UnknownChoice(Vec<String>, String),
    /// The arguments that the address takes instead.
    Takes(&'static str),
    /// The command was carried out with only this many of its arguments.
    ExtraArgs(usize),
    /// The address may write a file.
    NotFromDesk,
    Other(String),
}

pub type Outcome<T = ()> = Result<T, Refusal>;

/// A refusal, and the address that it is about.
pub struct Refused {
    pub address: String,
    pub why: Refusal,
}

impl From<Diagnostic> for Refusal {
    fn from(reason: Diagnostic) -> Self {
        Self::Other(reason.to_string())
    }
}

impl Refusal {
    pub fn at(self, address: &str) -> Refused {
        Refused { address: address.into(), why: self }
    }
}

impl Refused {
    /// `focus` is the scene in which addresses are looked up.
    pub fn explain(&self, library: &SetlistLibrary, focus: SceneId) -> String {
        let (address, setlist) = (&self.address, library.setlist(focus.setlist));
        match &self.why {
            Refusal::UnknownAddress => {
                setlist.unknown_address(Some(focus.scene), plain_address(address), Some(&library.bus)).to_string()
            }
            Refusal::NothingCued => format!("`{address}` needs a cued scene; cue one with `/scene/cue`"),
            Refusal::UnknownScene(name) => setlist.scene(name).err().unwrap_or_default().to_string(),
            Refusal::UnknownChoice(choices, name) => {
                format!("`{address}` cannot be `{name}`; {}", remedy(name, choices))
            }
            Refusal::UnknownClip(count, number) => {
                format!("`{address}` has {count} choices, so there is no number {number}")
            }
            Refusal::Takes(what) => format!("`{address}` takes {what}"),
            Refusal::ExtraArgs(1) => format!("`{address}` takes one argument, so the others are ignored"),
            Refusal::ExtraArgs(max) => format!("`{address}` takes {max} arguments at most, so the others are ignored"),
            Refusal::NotFromDesk => format!("`{address}` can write a file, which a lighting desk may never do"),
            Refusal::Other(reason) => reason.clone(),
        }
    }
}
