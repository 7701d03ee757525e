//! The kinds of file that the page lists and uploads, which their extensions tell apart.

use std::path::Path;

use serde::Serialize;

use crate::storage::shader_file::MAX_SHADER_BYTES;
use afterimage_core::{
    clip::{has_extension, is_still, is_video},
    effect::EffectLibrary,
    import::{Importer, PresetImporter},
};

/// Pictures that the show cannot decode. An iPhone takes these unless it is told otherwise.
pub const UNREADABLE_PICTURES: [&str; 3] = ["heic", "heif", "avif"];

/// What a file is for.
#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(test, derive(ts_rs::TS))]
pub enum MediaKind {
    Image,
    Video,
    Font,
    Lut,
    Shader,
    /// The vertex shader of the ISF file that has the same name.
    Vertex,
    Preset,
    Setlist,
}

impl MediaKind {
    pub fn of(path: &Path) -> Option<Self> {
        Some(match path {
            _ if has_extension(path, &UNREADABLE_PICTURES) => return None,
            _ if is_still(path) => Self::Image,
            _ if is_video(path) => Self::Video,
            _ if has_extension(path, &["ttf", "otf", "ttc"]) => Self::Font,
            _ if has_extension(path, &["cube"]) => Self::Lut,
            _ if EffectLibrary::is_wgsl(path) || Importer::for_path(path).is_some() => Self::Shader,
            _ if PresetImporter::for_path(path).is_some() => Self::Preset,
            _ if has_extension(path, &["vs", "vert"]) => Self::Vertex,
            _ if has_extension(path, &["yaml", "yml"]) => Self::Setlist,
            _ => return None,
        })
    }

    /// The kinds in a list such as `image,video`.
    pub fn listed_in(names: &str) -> Vec<Self> {
        let kinds = [
            ("image", Self::Image),
            ("video", Self::Video),
            ("font", Self::Font),
            ("lut", Self::Lut),
            ("shader", Self::Shader),
            ("preset", Self::Preset),
            ("setlist", Self::Setlist),
        ];
        kinds
            .into_iter()
            .filter(|(known, _)| names.split(',').any(|name| name == *known))
            .map(|(_, kind)| kind)
            .collect()
    }

    /// The size of the largest upload. For all but a clip, it is the most that the show reads. `None` for a setlist,
    /// which could name any file, and so cannot be uploaded.
    pub fn max_bytes(self) -> Option<u64> {
        match self {
            Self::Video => Some(64 << 30),
            Self::Image | Self::Font | Self::Lut => Some(512 << 20),
            Self::Shader | Self::Vertex | Self::Preset => Some(MAX_SHADER_BYTES),
            Self::Setlist => None,
        }
    }
}
