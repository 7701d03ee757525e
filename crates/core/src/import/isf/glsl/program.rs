//! An ISF file's code, and all that the host declares for it.

use std::{
    fmt::Display,
    path::{Path, PathBuf},
};

use anyhow::{Context, Error, Result};
use serde::{Deserialize, Serialize};

use crate::{
    diagnostic::Diagnostic,
    files::{Files, MAX_TEXT_BYTES},
};

#[derive(Clone, Hash, Serialize, Deserialize)]
pub struct IsfProgram {
    pub fragment: Source,
    pub vertex: Option<Source>,
    /// The length of `isf_numbers`, an array of `vec4`.
    pub vectors: usize,
    /// The passes whose colours may leave the range from 0 to 1.
    pub float_passes: Vec<usize>,
    pub globals: Vec<Global>,
    /// In the order of their bindings. An image's size is the global `isf_size_<name>`, if there is one.
    pub images: Vec<String>,
}

#[derive(Clone, Hash, Serialize, Deserialize)]
pub struct Source {
    pub path: PathBuf,
    pub text: String,
}

/// A variable that the program may use without declaring it.
#[derive(Clone, Hash, Serialize, Deserialize)]
pub struct Global {
    pub glsl_type: String,
    pub name: String,
    /// An expression of `isf_numbers` and `isf_pass`.
    pub value: String,
}

impl Source {
    /// An error at a line, counted from 1. The message has the form `cause; remedy`.
    pub fn error(&self, line: usize, message: impl Display) -> Error {
        Diagnostic::from_message(message).in_file(self.path.display()).at_line(line).into()
    }

    /// Decodes lossily, because comments come in every encoding and the code itself is ASCII.
    pub fn read(path: &Path, files: &mut Files) -> Result<Self> {
        let bytes =
            files.read(path, MAX_TEXT_BYTES).with_context(|| format!("{}: cannot read it", path.display()))?.bytes;
        let text = String::from_utf8_lossy(&bytes).replace("\r\n", "\n").replace('\r', "\n");
        Ok(Self { path: path.into(), text: text.replace('\u{feff}', "").replace('\u{a0}', " ") })
    }
}
