//! Event files and journals: JSON Lines of what reached the show, and when. docs/replay.md describes them.

mod line;
mod read;
mod write;

use std::{collections::BTreeMap, path::PathBuf};

use base64::prelude::{BASE64_STANDARD, Engine as _};
use half::f16;
#[cfg(test)]
pub use line::parse as parse_line;
pub use read::Events;
use serde::{Deserialize, Serialize};
pub use write::{Journal, lossy};

use afterimage_core::{
    analysis::{Pulse, Sound},
    command::Command,
    engine::{Memory, MemoryV1},
};

pub struct Event {
    /// It acts before the first tick that starts at or after this.
    pub seconds: f64,
    pub what: What,
}

pub enum What {
    /// With the seconds at which it came.
    Command(f64, Command),
    Note(Note),
}

/// What a journal holds beside commands. `sound`, `late` and `frames` last until the next of their kind.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Note {
    Start(Box<Start>),
    /// What a file held, for the next `Load`.
    File {
        path: PathBuf,
        #[serde(flatten)]
        holds: Holds,
    },
    Load(Load),
    /// That many ticks were dropped.
    Skip(u64),
    Sound(Heard),
    /// Scenes and texts that were not ready.
    Late(Vec<String>),
    /// The number of the frame that each clip showed.
    Frames(BTreeMap<String, u64>),
    /// The governor has set the canvas to this share of its width and height.
    Scale(f64),
    /// The show has come this far. True if it ended here.
    End(bool),
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Start {
    /// The working folder, from which the other paths go.
    pub folder: PathBuf,
    /// From 0.
    pub scene: usize,
    pub size: String,
    /// The text of a profile.
    pub learned: String,
    /// What `--resume` went on from.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub resumed: Option<Memory>,
    /// The same in the form of the first release, which is only read.
    #[serde(default, skip_serializing)]
    pub memory: Option<MemoryV1>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Holds {
    Text(String),
    Base64(String),
}

/// From here on, the show plays these files.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Load {
    pub config: Option<PathBuf>,
    /// Each one's file, and whether that is the name of an embedded setlist.
    pub setlists: Vec<(String, bool)>,
    pub numbered: Vec<Option<usize>>,
    pub flash_guard: bool,
    /// Whether the show's own save wrote them, so that they overrule no value.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub saved: bool,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Heard {
    bands: Vec<f32>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    onset: bool,
    /// The tempo and the phase.
    #[serde(skip_serializing_if = "Option::is_none")]
    pulse: Option<[f64; 2]>,
    /// Of the spectrum, the waveform and the bins those that were drawn, as half floats in base64.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    shape: BTreeMap<usize, String>,
}

impl Holds {
    fn of(bytes: &[u8]) -> Self {
        str::from_utf8(bytes)
            .map_or_else(|_| Self::Base64(BASE64_STANDARD.encode(bytes)), |text| Self::Text(text.into()))
    }

    pub fn bytes(self) -> anyhow::Result<Vec<u8>> {
        Ok(match self {
            Self::Text(text) => text.into(),
            Self::Base64(encoded) => BASE64_STANDARD.decode(encoded)?,
        })
    }
}

impl Heard {
    /// Rounds a sound to what a journal can hold of it.
    pub fn round(sound: &mut Sound) {
        sound.shape.parts().into_iter().flatten().for_each(|value| *value = f16::from_f32(*value).into());
    }

    pub fn of(sound: &Sound, drawn: [bool; 3]) -> Self {
        let mut shape = sound.shape;
        let encoded = |part: &[f32]| {
            BASE64_STANDARD
                .encode(part.iter().flat_map(|value| f16::from_f32(*value).to_le_bytes()).collect::<Vec<_>>())
        };
        let parts = shape.parts().into_iter().enumerate().filter(|(part, _)| drawn[*part]);
        let (shape, pulse) = (
            parts.map(|(part, values)| (part, encoded(values))).collect(),
            sound.pulse.map(|pulse| [pulse.bpm, pulse.phase]),
        );
        Self { bands: sound.bands.clone(), onset: sound.onset, pulse, shape }
    }

    pub fn sound(self) -> anyhow::Result<Sound> {
        let bpm = afterimage_core::setlist::BPM;
        let pulse = self.pulse.map(|[tempo, phase]| Pulse { bpm: bpm.fit(tempo), phase: phase.clamp(-1e3, 1e3) });
        let bands = self.bands.iter().map(|band| band.clamp(0.0, 1.0)).collect();
        let mut sound = Sound { bands, onset: self.onset, pulse, ..Sound::default() };
        for (part, values) in sound.shape.parts().into_iter().enumerate() {
            let bytes = BASE64_STANDARD.decode(self.shape.get(&part).map_or("", String::as_str))?;
            values
                .iter_mut()
                .zip(bytes.as_chunks().0)
                .for_each(|(value, half)| *value = f16::from_le_bytes(*half).into());
        }
        Ok(sound)
    }
}
