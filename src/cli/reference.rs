//! `schema`, `completions` and `man`: the program as editors, shells and `man` want it described.

use std::{
    collections::HashSet,
    io::Write,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use clap::CommandFactory;

use super::{
    args::{Cli, Format},
    list::usable_effects,
};
use afterimage_core::{
    config::{self, Config},
    setlist,
};

/// It knows the effects in `folders` too.
pub fn schema(of: Format, folders: &[PathBuf]) -> Result<String> {
    // Of several with one name, a stage gets the first.
    let (mut effects, mut names) = (usable_effects(folders), HashSet::new());
    effects.retain(|effect| names.insert(effect.name.to_lowercase()));
    let schema = match of {
        Format::Setlist => setlist::schema(&effects)?,
        Format::Config => config::schema(&effects),
    };
    Ok(format!("{schema}\n"))
}

pub fn print_schema(of: Format, config: Option<&Path>) -> Result<()> {
    Ok(std::io::stdout().write_all(schema(of, &Config::open(config)?.shaders)?.as_bytes())?)
}

pub fn completions(shell: clap_complete::Shell) -> Result<()> {
    // Given the output itself, it would panic if that is closed.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), env!("CARGO_PKG_NAME"), &mut script);
    Ok(std::io::stdout().write_all(&script)?)
}

pub fn man(folder: &Path) -> Result<()> {
    std::fs::create_dir_all(folder)
        .and_then(|()| clap_mangen::generate_to(Cli::command(), folder))
        .with_context(|| format!("{}: cannot write the man pages", folder.display()))
}
