//! `check`: a line for each file, or its mistakes.

use std::{
    io::Write,
    path::{Path, PathBuf},
};

use anyhow::{Result, anyhow, ensure};

use crate::{
    config::Config,
    effect::Library,
    setlist::Setlist,
    show::checked,
    yaml::{Document, read_text},
};

pub fn files(paths: &[PathBuf]) -> Result<()> {
    let mut wrong = 0;
    for path in paths {
        match file(path) {
            Ok(()) => writeln!(std::io::stdout(), "ok {}", path.display())?,
            Err(error) => {
                wrong += 1;
                writeln!(std::io::stdout(), "{error:#}")?;
            }
        }
    }
    ensure!(wrong == 0, "mistakes in {wrong} of {} files", paths.len());
    Ok(())
}

fn file(path: &Path) -> Result<()> {
    let name = path.display().to_string();
    if path.extension().is_some_and(|end| end.eq_ignore_ascii_case("wgsl")) {
        let chain = Library::default().file(path)?.chain.name();
        let alone = serde_json::json!({ "scenes": [{ "name": "check", chain: [{ "wgsl": { "id": "effect", "file": name } }] }] });
        // The stage and the scene around it are not the user's, so the error leaves them out.
        let checked = checked(Setlist::parse(&name, &alone.to_string(), Path::new(""))?);
        return checked.map(drop).map_err(|error| anyhow!("{}", error.root_cause()));
    }
    if path.exists() {
        let text = read_text(path)?;
        if Config::is_meant(path, &Document::parse(&name, &text)?) {
            Config::parse(path, &text)?.warnings.iter().for_each(|warning| log::warn!("{warning}"));
            return Ok(());
        }
    }
    checked(Setlist::open(path)?).map(drop)
}
