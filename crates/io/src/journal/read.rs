//! Reads an event file or a journal, a line at a time.

use std::{
    io::{BufRead, BufReader, Read},
    iter::Peekable,
    path::Path,
};

use anyhow::{Context, Result, anyhow, bail, ensure};

use super::{Event, EventKind, Note, line};
use afterimage_core::files::open_plain;

/// An event this many seconds after a tick's start still counts as at the start.
const TIME_TOLERANCE: f64 = 1e-6;
/// A journal's lines hold whole files.
const MAX_LINE_BYTES: u64 = 32 << 20;

/// An event with its `file:line`, for errors.
type LocatedEvent = (String, Event);

/// The events of a file, in the order of their times. The default has none.
pub struct EventReader {
    rest: Peekable<Box<dyn Iterator<Item = Result<LocatedEvent>>>>,
    /// The time of a journal's last event. `None` if the file is not a journal.
    pub journal_seconds: Option<f64>,
}

impl Default for EventReader {
    fn default() -> Self {
        Self::of(std::iter::empty(), None)
    }
}

impl EventReader {
    /// Parses the whole file first, and fails at its first bad line. A sorted file is then streamed, and any other is
    /// sorted in memory. A last line that is cut off is only a warning.
    pub fn open(path: &Path) -> Result<Self> {
        let (mut last, mut is_sorted, mut is_journal) = (f64::MIN, true, false);
        for event in read_events(path, true)? {
            let (_, Event { seconds, kind }) = event?;
            is_journal |= matches!(kind, EventKind::Note(Note::Start(_)));
            (is_sorted, last) = (is_sorted && seconds >= last, last.max(seconds));
        }
        let (events, journal_seconds) = (read_events(path, false)?, is_journal.then_some(last));
        if is_sorted {
            return Ok(Self::of(events, journal_seconds));
        }
        let mut events = events.collect::<Result<Vec<_>>>()?;
        events.sort_by(|(_, a), (_, b)| a.seconds.total_cmp(&b.seconds));
        Ok(Self::of(events.into_iter().map(Ok), journal_seconds))
    }

    fn of(events: impl Iterator<Item = Result<LocatedEvent>> + 'static, journal_seconds: Option<f64>) -> Self {
        Self { rest: (Box::new(events) as Box<dyn Iterator<Item = _>>).peekable(), journal_seconds }
    }

    /// Takes the next event, with its `file:line`, if it is due before the tick that starts at `seconds`.
    pub fn next_due(&mut self, seconds: f64) -> Result<Option<LocatedEvent>> {
        let is_later = |(_, event): &LocatedEvent| event.seconds > seconds + TIME_TOLERANCE;
        self.rest.next_if(|next| !next.as_ref().is_ok_and(is_later)).transpose()
    }
}

fn read_events(path: &Path, warns_if_cut_off: bool) -> Result<impl Iterator<Item = Result<LocatedEvent>> + use<>> {
    let name = path.display().to_string();
    let mut file = BufReader::new(open_plain(path).with_context(|| format!("{name}: cannot read it"))?);
    let mut number = 0;
    let mut next = move || loop {
        number += 1;
        let (location, mut bytes) = (format!("{name}:{number}"), Vec::new());
        let read = file.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut bytes);
        match read.with_context(|| location.clone())? as u64 {
            0 => return Ok(None),
            length => ensure!(length < MAX_LINE_BYTES, "{location}: a line has at most {} MiB", MAX_LINE_BYTES >> 20),
        }
        // A power cut can leave zeros where the last lines were.
        let text = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes);
        let text = text[..text.iter().rposition(|byte| *byte != 0).map_or(0, |last| last + 1)].trim_ascii();
        let event = match serde_json::from_slice(text) {
            _ if text.is_empty() => None,
            Ok(json) => line::parse(json).map_err(|error| anyhow!("{location}: {error:#}"))?,
            Err(error) if error.is_eof() && !bytes.ends_with(b"\n") => {
                if warns_if_cut_off {
                    log::warn!("{location}: the file is cut off in this line, and plays up to there");
                }
                None
            }
            Err(error) => bail!("{location}: {}; {}", error.to_string().replace("line 1 ", ""), remedy(text, &error)),
        };
        if let Some(event) = event {
            return Ok(Some((location, event)));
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
