//! What a clip is on the disk.

use std::path::{Path, PathBuf};

/// The frame rate in which an image sequence's length is given. A stage's `fps` scales its speed from there.
pub const SEQUENCE_FPS: f64 = 30.0;

/// HEIC and AVIF cannot be read. They are listed so that a folder's pictures are refused by name, and not overlooked.
const STILL_EXTENSIONS: [&str; 12] =
    ["png", "jpg", "jpeg", "jfif", "webp", "bmp", "tif", "tiff", "svg", "heic", "heif", "avif"];
#[rustfmt::skip]
const VIDEO_EXTENSIONS: [&str; 29] = [
    "mov", "mp4", "m4v", "mkv", "webm", "avi", "gif", "apng", "mpg", "mpeg", "m2v", "vob", "ts", "m2t", "m2ts", "mts",
    "mxf", "dv", "dxv", "flv", "f4v", "ogv", "wmv", "asf", "3gp", "qt", "mjpeg", "y4m", "nut",
];

/// One item of a bank. Nothing is read from its files until it is preloaded or played.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Clip {
    /// Its file. For a sequence, the folder or the pattern that names its files.
    pub path: PathBuf,
    /// How it is read.
    pub kind: ClipKind,
}

/// How a [`Clip`] is read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ClipKind {
    /// Any file that a `video` parameter names: a video, an animation or a picture.
    Video,
    /// A picture of an `image` parameter. An animation shows only its first frame.
    Still,
    /// Numbered pictures, one for each frame, in order. There is at least one.
    Sequence(Vec<PathBuf>),
}

impl Clip {
    /// The files that it reads.
    pub fn files(&self) -> &[PathBuf] {
        if let ClipKind::Sequence(frames) = &self.kind { frames } else { std::slice::from_ref(&self.path) }
    }

    /// Whether its name ends as that of a picture does.
    pub fn has_still_extension(&self) -> bool {
        is_still(&self.path)
    }
}

/// Whether the path ends in one of `extensions`, in any letter case.
pub fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|own| extensions.iter().any(|known| own.eq_ignore_ascii_case(known)))
}

/// Whether the path ends as that of a picture does.
pub fn is_still(path: &Path) -> bool {
    has_extension(path, &STILL_EXTENSIONS)
}

/// Whether the path ends as that of a video or an animation does.
pub fn is_video(path: &Path) -> bool {
    has_extension(path, &VIDEO_EXTENSIONS)
}
