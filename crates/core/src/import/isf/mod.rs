//! The importer for ISF, the Interactive Shader Format. docs/isf.md says what is supported.

mod effect;
pub mod glsl;
mod header;
mod inputs;
mod json;
#[cfg(test)]
pub mod tests;

use std::path::Path;

use anyhow::Result;
use glsl::Source;
use header::Shader;

use crate::{
    effect::{Effect, PictureInputs},
    files::Files,
};

pub fn import(path: &Path, pictures: PictureInputs, files: &mut Files) -> Result<Effect> {
    let source = Source::read(path, files)?;
    Shader::parse(source.clone(), files).and_then(|shader| effect::build(&shader, pictures)).or_else(|error| {
        let placeholder = effect::build(&Shader::empty(source), PictureInputs::default())?;
        Ok(Effect { load_error: Some(format!("{error:#}")), ..placeholder })
    })
}
