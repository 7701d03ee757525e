//! Writes a trace: a CSV file with a row for each tick.

use std::{
    fmt::Display,
    fs::File,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};

/// The first bytes of every trace, by which `render` recognises a file that it may overwrite.
pub const HEADER_PREFIX: &str = "t,/scene/go,";

/// An open trace. Its first column is the time in seconds, and each further column is an address's value.
///
/// Writes are buffered, and block on the disk. Each error names the file.
pub struct Trace {
    path: PathBuf,
    writer: csv::Writer<File>,
    addresses: Vec<String>,
}

fn cannot_write(path: &Path) -> String {
    format!("{}: cannot write the trace", path.display())
}

/// Prevents CSV injection: a spreadsheet would run a name like `=1+1`, but shows it as text after an apostrophe.
fn escape_formula(text: String) -> String {
    let is_formula = text.trim_start().starts_with(['=', '+', '-', '@']) && text.parse::<f64>().is_err();
    if is_formula { format!("'{text}") } else { text }
}

impl Trace {
    /// Creates or overwrites the file at `path`, and writes the header.
    pub fn create(path: &Path, addresses: Vec<String>) -> Result<Self> {
        let mut writer = csv::Writer::from_path(path).with_context(|| cannot_write(path))?;
        let header = ["t"].into_iter().chain(addresses.iter().map(String::as_str));
        writer.write_record(header).with_context(|| cannot_write(path))?;
        Ok(Self { path: path.into(), writer, addresses })
    }

    /// Writes one tick's row. `read` returns an address's value, or `None` for an empty cell.
    pub fn write_row<T: Display>(&mut self, seconds: f64, read: impl Fn(&str) -> Option<T>) -> Result<()> {
        let cell = |address: &String| read(address).map(|value| escape_formula(value.to_string())).unwrap_or_default();
        let row = [seconds.to_string()].into_iter().chain(self.addresses.iter().map(cell));
        self.writer.write_record(row).with_context(|| cannot_write(&self.path))
    }

    /// Flushes the file. Dropping a trace also flushes it, but hides any error.
    pub fn finish(mut self) -> Result<()> {
        self.writer.flush().with_context(|| cannot_write(&self.path))
    }
}
