//! Event files and journals: JSON Lines of what reached the show, and when. docs/replay.md describes the format, whose
//! keys are the names of the serialised fields and variants here.

mod line;
mod read;
mod sound;
mod write;

use std::{collections::BTreeMap, path::PathBuf};

use anyhow::Result;
use base64::prelude::{BASE64_STANDARD, Engine as _};
#[cfg(test)]
pub use line::parse as parse_line;
pub use read::EventReader;
use serde::{Deserialize, Serialize};
pub use sound::StoredSound;
pub use write::Journal;

use afterimage_core::{
    command::Command,
    engine::{ResumeState, ResumeStateV1},
    plan::Detail,
    setlist::SetlistId,
    time::Seconds,
};

/// A `File` note whose path is this and a name holds the embedded setlist that an `include` of that name brought.
pub const EMBEDDED_PREFIX: &str = "embedded:";

/// One line of an event file or a journal.
pub struct Event {
    /// The event is applied before the first tick that starts at or after this time.
    pub seconds: f64,
    /// What happened.
    pub kind: EventKind,
}

/// What an [`Event`] holds.
pub enum EventKind {
    /// A command, with the show's time at which it arrived. Taps, encoders and MIDI clock depend on that time.
    Command(Seconds, Command),
    /// Only in a journal.
    Note(Note),
}

/// The inputs of a show other than commands. `Sound`, `Late`, `Clips` and `Frames` hold until the next note of their kind.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Note {
    /// The first event of a journal.
    Start(Box<Start>),
    /// A copy of a file, for the `Load`s that follow.
    File {
        /// As the show knew it, possibly relative to [`Start::folder`].
        path: PathBuf,
        /// What the file held.
        #[serde(flatten)]
        contents: FileContents,
    },
    /// The show starts, or switches to another version.
    Load(Load),
    /// This many ticks were dropped.
    Skip(u64),
    /// The audio analysis that the tick used.
    Sound(StoredSound),
    /// The keys of the scenes and texts that other threads did not have ready.
    Late(Vec<String>),
    /// What each clip showed, by `ClipPlan::key`. A clip that is missing had no frame yet.
    Clips(BTreeMap<String, ShownClip>),
    /// `Clips` in the format of release 0.1.0: the number of each frame, counted on through every loop. It is read, and
    /// never written.
    Frames(BTreeMap<String, u64>),
    /// The governor set the canvas to this fraction of its width and height.
    Scale(f64),
    /// The show has run this far. True if it ended here.
    End(bool),
}

/// The frame that a clip showed in a tick.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct ShownClip {
    /// The clip's length in microseconds.
    pub length: i64,
    /// The start of the frame, in microseconds.
    pub at: i64,
    /// What the frame was decoded for, which may differ from what the stage asked for.
    #[serde(flatten)]
    pub detail: Detail,
}

/// How a show started.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Start {
    /// The working folder, to which the other paths are relative.
    pub folder: PathBuf,
    /// The first scene, counted from 0.
    pub scene: usize,
    /// The canvas, as `WIDTHxHEIGHT`.
    pub size: String,
    /// The learned mappings, as the text of a profile.
    pub learned: String,
    /// What `--resume` restored.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub resumed: Option<ResumeState>,
    /// `resumed` in the format of release 0.1.0. It is read, and never written.
    #[serde(default, skip_serializing, rename = "memory")]
    pub resumed_v1: Option<ResumeStateV1>,
    /// Whether each setlist played at its own `tick_rate`. In release 0.1.0 the first one's held for the whole show.
    #[serde(default)]
    pub own_tick_rates: bool,
    /// Whether the tick after a [`Note::Skip`] took a longer step. In release 0.1.0 motion slowed down.
    #[serde(default)]
    pub long_steps: bool,
}

/// The bytes of a file, in a form that JSON can hold.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FileContents {
    /// A file that is valid UTF-8.
    Text(String),
    /// Any other file.
    Base64(String),
}

/// The version of the show that plays from this event on. Earlier `File` notes hold its files.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Load {
    /// `None` if the show has no config file.
    pub config: Option<PathBuf>,
    /// Each setlist's file, and whether that is the name of an embedded setlist.
    pub setlists: Vec<(String, bool)>,
    /// As `SetlistLibrary::numbered`.
    pub numbered: Vec<Option<SetlistId>>,
    /// Whether the flash guard is on, given both the config and the command line.
    pub flash_guard: bool,
    /// Whether the show's own save made this version, so that it overrides no value that has been set.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub saved: bool,
}

impl FileContents {
    fn encode(bytes: &[u8]) -> Self {
        str::from_utf8(bytes)
            .map_or_else(|_| Self::Base64(BASE64_STANDARD.encode(bytes)), |text| Self::Text(text.into()))
    }

    /// Fails on invalid base64.
    pub fn decode(self) -> Result<Vec<u8>> {
        Ok(match self {
            Self::Text(text) => text.into(),
            Self::Base64(encoded) => BASE64_STANDARD.decode(encoded)?,
        })
    }
}
