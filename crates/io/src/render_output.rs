//! Parses `render --out`: one PNG file, a numbered sequence or a video.

use std::{path::Path, str::FromStr};

use anyhow::{Error, Result, ensure};

use afterimage_core::config::container_of;

/// Where `render` writes its frames. It is parsed from a file name, whose extension decides the kind.
#[derive(Clone, Debug, PartialEq)]
pub enum RenderOutput {
    /// A PNG file at this path, with only the last frame.
    LastFrame(String),
    /// A video file at this path.
    Video(String),
    /// A PNG file for each frame, from a pattern like `frames/%05d.png`.
    Sequence {
        /// The path up to the frame number.
        prefix: String,
        /// The frame number is padded with zeros to this width.
        digits: usize,
        /// The path after the frame number.
        suffix: String,
    },
}

impl FromStr for RenderOutput {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        if container_of(Path::new(name)).is_some() {
            return Ok(Self::Video(name.into()));
        }
        let is_png = name.to_lowercase().ends_with(".png");
        ensure!(is_png, "name `last.png`, a sequence like `frames/%05d.png`, or an .mp4, .mkv, .mov or .webm file");
        let sequence = name.rsplit_once('%').and_then(|(prefix, rest)| {
            let (digits, suffix) = rest.split_once('d')?;
            let digits = if digits.is_empty() { 0 } else { digits.parse::<u8>().ok()?.into() };
            Some(Self::Sequence { prefix: prefix.into(), digits, suffix: suffix.into() })
        });
        Ok(sequence.unwrap_or_else(|| Self::LastFrame(name.into())))
    }
}

impl RenderOutput {
    /// The path that `frame`, counted from 0, is written to.
    pub fn path_of(&self, frame: u64) -> String {
        match self {
            Self::LastFrame(name) | Self::Video(name) => name.clone(),
            Self::Sequence { prefix, digits, suffix } => format!("{prefix}{frame:0digits$}{suffix}"),
        }
    }
}
