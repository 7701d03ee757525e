//! Reads an event file or a journal, a line at a time.

use std::{
    io::{BufRead, BufReader, Read},
    iter::Peekable,
    path::Path,
};

use anyhow::{Context, Result, anyhow, ensure};

use super::{Event, Note, What, line};

/// An event this much after a tick's start still counts as at it.
const SLACK: f64 = 1e-6;
/// A journal's lines hold whole files.
const LONGEST_LINE: u64 = 32 << 20;

/// Each with its file and line.
type Placed = (String, Event);

pub struct Events {
    rest: Peekable<Box<dyn Iterator<Item = Result<Placed>>>>,
    /// How far the show came, if this is a journal.
    pub length: Option<f64>,
}

impl Default for Events {
    fn default() -> Self {
        Self::of(std::iter::empty(), None)
    }
}

impl Events {
    /// Checks the whole file first. One that is in the order of its times is then read as it is needed.
    pub fn open(path: &Path) -> Result<Self> {
        let (mut last, mut is_sorted, mut is_journal) = (f64::MIN, true, false);
        for event in lines(path, true)? {
            let (_, Event { seconds, what }) = event?;
            is_journal |= matches!(what, What::Note(Note::Start(_)));
            (is_sorted, last) = (is_sorted && seconds >= last, last.max(seconds));
        }
        let (events, length) = (lines(path, false)?, is_journal.then_some(last));
        if is_sorted {
            return Ok(Self::of(events, length));
        }
        let mut events = events.collect::<Result<Vec<_>>>()?;
        events.sort_by(|(_, a), (_, b)| a.seconds.total_cmp(&b.seconds));
        Ok(Self::of(events.into_iter().map(Ok), length))
    }

    fn of(events: impl Iterator<Item = Result<Placed>> + 'static, length: Option<f64>) -> Self {
        Self { rest: (Box::new(events) as Box<dyn Iterator<Item = _>>).peekable(), length }
    }

    /// The next, if it is to act before a tick that starts at these `seconds`.
    pub fn due(&mut self, seconds: f64) -> Result<Option<Placed>> {
        self.rest.next_if(|next| !next.as_ref().is_ok_and(|(_, event)| event.seconds > seconds + SLACK)).transpose()
    }
}

fn lines(path: &Path, warns: bool) -> Result<impl Iterator<Item = Result<Placed>> + use<>> {
    let name = path.display().to_string();
    let (mut file, mut number) = (
        afterimage_core::files::open_plain(path)
            .map(BufReader::new)
            .with_context(|| format!("{name}: cannot read it"))?,
        0,
    );
    let mut next = move || loop {
        number += 1;
        let (place, mut bytes) = (format!("{name}:{number}"), Vec::new());
        match file.by_ref().take(LONGEST_LINE).read_until(b'\n', &mut bytes).with_context(|| place.clone())? as u64 {
            0 => return Ok(None),
            length => ensure!(length < LONGEST_LINE, "{place}: a line has at most {} MiB", LONGEST_LINE >> 20),
        }
        // A power cut can leave zeros where the last lines were.
        let text = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes);
        let text = text[..text.iter().rposition(|byte| *byte != 0).map_or(0, |last| last + 1)].trim_ascii();
        let event = match serde_json::from_slice(text) {
            _ if text.is_empty() => None,
            Ok(json) => line::parse(json).map_err(|error| anyhow!("{place}: {error:#}"))?,
            Err(error) if error.is_eof() && !bytes.ends_with(b"\n") => {
                warns.then(|| log::warn!("{place}: the file is cut off in this line, and plays up to there"));
                None
            }
            Err(error) => {
                return Err(anyhow!("{place}: {}; {}", error.to_string().replace("line 1 ", ""), remedy(text, &error)));
            }
        };
        if let Some(event) = event {
            return Ok(Some((place, event)));
        }
    };
    Ok(std::iter::from_fn(move || next().transpose()))
}

fn remedy(line: &[u8], error: &serde_json::Error) -> &'static str {
    match &line[..error.column().min(line.len())] {
        [.., b'0'..=b'9', b',', b'0'..=b'9'] => "write decimals with a point, not a comma: 0.5",
        [.., b'#'] => "put colours in quotes: \"#ff8800\"",
        _ => line::EXAMPLE,
    }
}
