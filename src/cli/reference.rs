//! `schema`, `completions` and `man`: describe the program to text editors, shells and `man`.

use std::{
    collections::HashSet,
    io::Write,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use clap::CommandFactory;

use super::describe::usable_effects;
use crate::args::{Cli, SchemaKind};
use afterimage_core::{
    config::{self, Config},
    setlist,
};

/// The JSON Schema, which covers the embedded effects and those in `folders`.
pub fn schema(of: SchemaKind, folders: &[PathBuf]) -> Result<String> {
    // Of several effects with one name, a stage gets the first.
    let (mut effects, mut names) = (usable_effects(folders), HashSet::new());
    effects.retain(|effect| names.insert(effect.name.to_lowercase()));
    let schema = match of {
        SchemaKind::Setlist => setlist::schema(&effects)?,
        SchemaKind::Config => config::schema(&effects),
    };
    Ok(format!("{schema}\n"))
}

pub fn print_schema(of: SchemaKind, config: Option<&Path>) -> Result<()> {
    Ok(std::io::stdout().write_all(schema(of, &Config::open(config)?.shaders)?.as_bytes())?)
}

pub fn print_completions(shell: clap_complete::Shell) -> Result<()> {
    // `clap_complete` panics if it writes to a closed pipe, so it gets a buffer.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), env!("CARGO_PKG_NAME"), &mut script);
    Ok(std::io::stdout().write_all(&script)?)
}

pub fn write_man_pages(folder: &Path) -> Result<()> {
    std::fs::create_dir_all(folder)
        .and_then(|()| clap_mangen::generate_to(Cli::command(), folder))
        .with_context(|| format!("{}: cannot write the man pages", folder.display()))
}
