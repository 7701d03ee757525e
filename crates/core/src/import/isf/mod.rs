//! An ISF file as an effect. docs/isf.md says what is supported.

mod effect;
pub mod glsl;
mod header;
mod inputs;
mod json;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
pub use header::Shader;

use crate::{
    files::{Files, MAX_TEXT_BYTES},
    import::isf::glsl::{Job, Source},
};

/// What an effect needs to run an ISF file's own code.
pub struct Isf {
    pub job: Job,
    /// What each of the job's images is.
    pub images: Vec<Image>,
    /// The parameter of the first input. Those before it are ours.
    pub first_input: usize,
}

pub enum Image {
    /// One that does not last is empty until a pass of this tick has filled it.
    Buffer {
        buffer: usize,
        lasts: bool,
    },
    Input {
        param: usize,
    },
    /// One file, or the six faces of a cube.
    Imported(Vec<PathBuf>),
}

/// Which of a stage's pictures its shader reads.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Reads {
    pub picture: bool,
    pub source: bool,
}

/// The buffers that hold those pictures as ISF wants them.
pub const ENCODED_PICTURE: &str = "encoded_picture";
pub const ENCODED_SOURCE: &str = "encoded_source";

pub fn is_isf(path: &Path) -> bool {
    path.extension().is_some_and(|end| end.eq_ignore_ascii_case("fs"))
}

/// Comments come in every encoding, and the code itself is ASCII.
pub fn read_source(path: &Path, files: &mut Files) -> Result<Source> {
    let bytes = files.read(path, MAX_TEXT_BYTES).with_context(|| format!("{}: cannot read it", path.display()))?.bytes;
    let text = String::from_utf8_lossy(&bytes).replace("\r\n", "\n").replace('\r', "\n");
    Ok(Source { path: path.into(), text: text.replace('\u{feff}', "").replace('\u{a0}', " ") })
}
