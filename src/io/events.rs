//! Reads an event file: JSON Lines of timed OSC and MIDI messages.

use std::path::Path;

use anyhow::{Result, anyhow, bail, ensure};
use serde::Deserialize;
use serde_json::Value;

use crate::{
    command::{Arg, Command},
    yaml::read_text,
};

const EXAMPLE: &str = r#"write each line like {"t": 1.5, "osc": "/fx/decay/half_life", "args": [0.3]} or {"t": 2, "midi": [176, 16, 64]}"#;
const VERSION: u32 = 1;

pub struct Event {
    pub seconds: f64,
    /// The file and line.
    pub place: String,
    pub command: Command,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Line {
    version: Option<u32>,
    t: Option<f64>,
    osc: Option<String>,
    #[serde(default)]
    args: Value,
    midi: Option<Vec<f64>>,
    #[serde(default)]
    port: String,
}

/// The events in the order of their times, and of the file where those are equal.
pub fn read(path: &Path) -> Result<Vec<Event>> {
    let mut events = Vec::new();
    for (text, line) in read_text(path)?.lines().zip(1..).filter(|(text, _)| !text.trim().is_empty()) {
        let place = format!("{}:{line}", path.display());
        let event = parse(text).map_err(|error| anyhow!("{place}: {error}"))?;
        events.extend(event.map(|(seconds, command)| Event { seconds, place, command }));
    }
    events.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
    Ok(events)
}

fn parse(text: &str) -> Result<Option<(f64, Command)>> {
    let line: Line = serde_json::from_str(text)
        .map_err(|error| anyhow!("{}; {EXAMPLE}", error.to_string().replace("line 1 ", "")))?;
    match line {
        Line { version: Some(version), .. } if version > VERSION => {
            bail!(
                "this file is in format version {version}, and this Afterimage reads up to {VERSION}; install a newer one"
            )
        }
        Line { version: Some(_), t: None, osc: None, midi: None, .. } => Ok(None),
        Line { t: Some(t), osc: Some(address), args: values, midi: None, .. } => {
            let args =
                Arg::all_in(values).ok_or_else(|| anyhow!("`args` holds numbers, booleans and text; {EXAMPLE}"))?;
            Ok(Some((t, Command::Set { address, args })))
        }
        Line { t: Some(t), osc: None, midi: Some(message), port, .. } => {
            let bytes: Vec<_> = message.iter().map(|number| *number as u8).collect();
            ensure!(
                bytes.iter().copied().map(f64::from).eq(message),
                "`midi` holds whole numbers from 0 to 255; {EXAMPLE}"
            );
            Ok(Command::midi(&port.into(), &bytes).map(|command| (t, command)))
        }
        _ => bail!("an event needs `t`, and either `osc` or `midi`; {EXAMPLE}"),
    }
}
