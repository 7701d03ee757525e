//! Writes rendered pictures as one PNG file, or as a numbered sequence.

use std::{path::Path, str::FromStr};

use anyhow::{Context, Result};

use crate::size::Size;

#[derive(Clone, Debug, PartialEq)]
pub enum Pictures {
    Last(String),
    Sequence { before: String, digits: usize, after: String },
}

impl FromStr for Pictures {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        if !name.to_lowercase().ends_with(".png") {
            return Err(
                "this version of Afterimage writes PNG only; name `last.png` or a sequence like `frames/%05d.png`"
                    .into(),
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
            Self::Last(name) => name.clone(),
            Self::Sequence { before, digits, after } => format!("{before}{frame:0digits$}{after}"),
        }
    }

    pub fn create_folder(&self) -> Result<()> {
        let name = self.name(0);
        let folder = Path::new(&name).parent().unwrap_or(Path::new(""));
        std::fs::create_dir_all(folder).with_context(|| format!("{}: cannot make the folder", folder.display()))
    }

    pub fn write(&self, frame: u64, size: Size, rgba: &[u8]) -> Result<()> {
        let (name, rgb) =
            (self.name(frame), rgba.chunks_exact(4).flat_map(|pixel| &pixel[..3]).copied().collect::<Vec<_>>());
        image::save_buffer_with_format(
            &name,
            &rgb,
            size.width,
            size.height,
            image::ColorType::Rgb8,
            image::ImageFormat::Png,
        )
        .with_context(|| format!("{name}: cannot write the picture"))
    }
}
