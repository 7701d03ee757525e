//! Decides whether a file may be uploaded: first by its name and size, and then by what it holds.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use axum::http::StatusCode;

use super::{
    kind::{MediaKind, UNREADABLE_PICTURES},
    names::safe_name,
    refusal::Refusal,
};
use crate::{platform, video::clip::check_playable};
use afterimage_core::{
    asset::read_image,
    clip::{Clip, ClipKind, has_extension},
    files::Files,
    folders::ShowFolders,
    image_file::ImageFile,
    lut::Lut,
    text::Font,
};

/// An upload leaves this much of the disk free, so that the show can still be saved.
const RESERVED_BYTES: u64 = 32 << 20;

/// An upload whose name and stated size are acceptable.
#[derive(Clone)]
pub struct Admitted {
    /// Where it goes, unless that is taken.
    pub path: PathBuf,
    pub kind: MediaKind,
    max_bytes: u64,
}

fn in_units(bytes: u64) -> String {
    if bytes >= 1 << 30 { format!("{} GiB", bytes >> 30) } else { format!("{} MiB", bytes >> 20) }
}

impl Admitted {
    /// `bytes` is the size that the client states, or 0. It blocks on the disk.
    pub fn new(folders: &ShowFolders, name: &str, bytes: u64) -> Result<Self, Refusal> {
        let path = folders.uploads.join(safe_name(name));
        let Some((kind, max_bytes)) = MediaKind::of(&path).and_then(|kind| Some((kind, kind.max_bytes()?))) else {
            let reason = if has_extension(&path, &UNREADABLE_PICTURES) {
                "HEIC and AVIF pictures cannot be read; export it as JPEG or PNG, or on an iPhone choose Settings, \
                 Camera, Formats, Most Compatible"
            } else {
                "it is no picture, clip, font (TTF or OTF), LUT (.cube), shader (.wgsl or .fs) or preset (.milk)"
            };
            return Err((StatusCode::UNSUPPORTED_MEDIA_TYPE, reason.into()));
        };
        let admitted = Self { path, kind, max_bytes };
        admitted.check_size(bytes)?;
        admitted.check_room(bytes).map(|()| admitted)
    }

    pub fn check_size(&self, bytes: u64) -> Result<(), Refusal> {
        let reason = || format!("it is larger than the limit of {}", in_units(self.max_bytes));
        if bytes <= self.max_bytes { Ok(()) } else { Err((StatusCode::PAYLOAD_TOO_LARGE, reason())) }
    }

    /// Fails unless the disk can take so many more bytes.
    pub fn check_room(&self, bytes: u64) -> Result<(), Refusal> {
        match self.path.ancestors().find_map(platform::free_bytes) {
            Some(free) if bytes.saturating_add(RESERVED_BYTES) > free => Err((
                StatusCode::INSUFFICIENT_STORAGE,
                format!("the show's disk is too full for it, with {} free", in_units(free)),
            )),
            _ => Ok(()),
        }
    }

    /// Reads a picture, clip, font or LUT as a stage would. Other kinds pass.
    pub fn check_contents(&self, file: &Path) -> Result<()> {
        let read = || Files::default().read(file, self.max_bytes).map(|contents| contents.bytes);
        match self.kind {
            MediaKind::Image => ImageFile::decode(&read_image(file, &mut Files::default())?).map(drop),
            MediaKind::Video => check_playable(&Clip { path: file.into(), kind: ClipKind::Video })
                .map_err(|error| anyhow!("it cannot be played: {}", error.root_cause())),
            MediaKind::Font => Font::parse(read()?).map(drop),
            MediaKind::Lut => Lut::parse(&String::from_utf8_lossy(&read()?)).map(drop).context("it is no LUT"),
            MediaKind::Shader | MediaKind::Vertex | MediaKind::Preset | MediaKind::Setlist => Ok(()),
        }
    }
}
