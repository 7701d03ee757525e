//! Writes a trace: a CSV file with a row for each tick.

use std::{
    fmt::Display,
    fs::File,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};

/// What every trace begins with.
pub const START: &str = "t,/scene/go,";

pub struct Trace {
    path: PathBuf,
    writer: csv::Writer<File>,
    addresses: Vec<String>,
}

fn cannot_write(path: &Path) -> String {
    format!("{}: cannot write the trace", path.display())
}

/// A spreadsheet would run a name like `=1+1` as a formula, and shows it as text after an apostrophe.
fn cell(text: String) -> String {
    let is_formula = text.trim_start().starts_with(['=', '+', '-', '@']) && text.parse::<f64>().is_err();
    if is_formula { format!("'{text}") } else { text }
}

impl Trace {
    pub fn create(path: &Path, addresses: Vec<String>) -> Result<Self> {
        let mut writer = csv::Writer::from_path(path).with_context(|| cannot_write(path))?;
        writer
            .write_record(["t"].into_iter().chain(addresses.iter().map(String::as_str)))
            .with_context(|| cannot_write(path))?;
        Ok(Self { path: path.into(), writer, addresses })
    }

    pub fn row<T: Display>(&mut self, seconds: f64, read: impl Fn(&str) -> Option<T>) -> Result<()> {
        let values =
            self.addresses.iter().map(|address| read(address).map(|value| cell(value.to_string())).unwrap_or_default());
        self.writer
            .write_record([seconds.to_string()].into_iter().chain(values))
            .with_context(|| cannot_write(&self.path))
    }

    pub fn finish(mut self) -> Result<()> {
        self.writer.flush().with_context(|| cannot_write(&self.path))
    }
}
