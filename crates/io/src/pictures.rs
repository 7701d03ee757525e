//! Where rendered pictures go: one PNG file, a numbered sequence or a video.

use std::{path::Path, str::FromStr};

use afterimage_core::config::container_of;

#[derive(Clone, Debug, PartialEq)]
pub enum Pictures {
    Last(String),
    Video(String),
    Sequence { before: String, digits: usize, after: String },
}

impl FromStr for Pictures {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        if container_of(Path::new(name)).is_some() {
            return Ok(Self::Video(name.into()));
        } else if !name.to_lowercase().ends_with(".png") {
            return Err(
                "name `last.png`, a sequence like `frames/%05d.png`, or an .mp4, .mkv, .mov or .webm file".into()
            );
        }
        let sequence = name.rsplit_once('%').and_then(|(before, rest)| {
            let (digits, after) = rest.split_once('d')?;
            let digits = if digits.is_empty() { 0 } else { digits.parse::<u8>().ok()?.into() };
            Some(Self::Sequence { before: before.into(), digits, after: after.into() })
        });
        Ok(sequence.unwrap_or_else(|| Self::Last(name.into())))
    }
}

impl Pictures {
    pub fn name(&self, frame: u64) -> String {
        match self {
            Self::Last(name) | Self::Video(name) => name.clone(),
            Self::Sequence { before, digits, after } => format!("{before}{frame:0digits$}{after}"),
        }
    }
}
