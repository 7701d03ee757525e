//! Writes a journal, on a thread of its own.

use std::{
    collections::HashMap,
    fs::File,
    io::{BufWriter, Write},
    mem::{Discriminant, discriminant},
    path::{Path, PathBuf},
    sync::Arc,
    thread::JoinHandle,
};

use anyhow::{Context, Result};
use crossbeam_channel::{Receiver, Sender, TrySendError};

use super::{Holds, Load, Note, What, line};
use crate::storage::atomic_write;
use afterimage_core::{
    config::Config,
    files::digest,
    setlist::SetlistLibrary,
    status::{Status, Topic},
};

/// A minute of a stalled disk, at the usual rate.
const QUEUED_TICKS: usize = 4096;
/// A replay reads a larger file from the disk.
const LARGEST_FILE: usize = 16 << 20;

/// The files that a show plays, and whether its own save wrote them.
pub type Edition = (Arc<Config>, Arc<SetlistLibrary>, bool);

enum Entry {
    Event(What),
    Edition(Edition),
}

pub struct Journal {
    path: PathBuf,
    status: Status,
    /// The seconds at which a tick starts, and what it used. None after a fault.
    ticks: Option<Sender<(f64, Vec<Entry>)>>,
    writer: JoinHandle<()>,
    entries: Vec<Entry>,
    /// The last of each kind of note that lasts.
    standing: HashMap<Discriminant<Note>, Note>,
}

impl Journal {
    /// It takes another name rather than overwrite a file.
    pub fn create(path: &Path, status: &Status) -> Result<Self> {
        let ((path, file), (ticks, queued)) =
            (atomic_write::create_new(path)?, crossbeam_channel::bounded(QUEUED_TICKS));
        log::info!("Journal: writing {}", path.display());
        let (name, writer_status) = (path.clone(), status.clone());
        let writer = std::thread::spawn(move || {
            write(file, &queued).unwrap_or_else(|error| give_up(&writer_status, &name, &format!("{error:#}")))
        });
        Ok(Self {
            path,
            status: status.clone(),
            ticks: Some(ticks),
            writer,
            entries: Vec::new(),
            standing: HashMap::new(),
        })
    }

    pub fn add(&mut self, what: What) {
        self.entries.push(Entry::Event(what));
    }

    pub fn load(&mut self, edition: Edition) {
        self.entries.push(Entry::Edition(edition));
    }

    /// Adds a note, unless the last of its kind said the same.
    pub fn keep(&mut self, note: Note) {
        if self.standing.insert(discriminant(&note), note.clone()).as_ref() != Some(&note) {
            self.add(What::Note(note));
        }
    }

    /// All that was added since the last call belongs to the tick that starts at these `seconds`.
    pub fn commit(&mut self, seconds: f64) {
        let entries = std::mem::take(&mut self.entries);
        if let Some(Err(error)) = self.ticks.as_ref().map(|ticks| ticks.try_send((seconds, entries))) {
            self.ticks = None;
            if let TrySendError::Full(_) = error {
                give_up(&self.status, &self.path, "the disk is too slow");
            }
        }
    }

    /// Gives the thread that writes the rest.
    pub fn finish(mut self, seconds: f64) -> JoinHandle<()> {
        self.add(What::Note(Note::End(true)));
        self.commit(seconds);
        self.writer
    }
}

fn give_up(status: &Status, path: &Path, why: &str) {
    status.error(
        Topic::Journal,
        format!("cannot write the journal {}: {why}. It ends here, and the show goes on.", path.display()),
    );
}

fn write(file: File, ticks: &Receiver<(f64, Vec<Entry>)>) -> Result<()> {
    let (mut file, mut written, mut marked) = (BufWriter::new(file), HashMap::new(), 0.0);
    writeln!(file, r#"{{"version":{}}}"#, line::VERSION)?;
    for (seconds, entries) in ticks {
        // Without these marks, a killed show's journal would end at its last input.
        let mark = (seconds - marked >= 1.0).then_some(Entry::Event(What::Note(Note::End(false))));
        for entry in mark.into_iter().chain(entries) {
            marked = seconds;
            let events = match entry {
                Entry::Event(what) => vec![what],
                Entry::Edition(edition) => notes(&edition, &mut written).into_iter().map(What::Note).collect(),
            };
            events.iter().flat_map(|what| line::lines(seconds, what)).try_for_each(|line| writeln!(file, "{line}"))?;
        }
        if ticks.is_empty() {
            file.flush()?;
        }
    }
    file.flush().context("at its end")
}

/// Each file that is not as it was last `written`, and then the word to load them.
fn notes((config, library, saved): &Edition, written: &mut HashMap<PathBuf, u64>) -> Vec<Note> {
    let setlists = || library.setlists.iter();
    let texts = setlists()
        .map(|setlist| (Path::new(&setlist.file), &setlist.text))
        .chain(config.path.as_deref().map(|path| (path, &config.for_replay)));
    let named = setlists().map(|setlist| &setlist.files).chain([&config.files]).flat_map(|files| files.contents());
    let named = named.map(|(path, contents)| (path.as_path(), &*contents.bytes, contents.digest));
    let mut notes = Vec::new();
    for (path, bytes, digest) in texts.map(|(path, text)| (path, text.as_bytes(), digest(text))).chain(named) {
        if bytes.len() <= LARGEST_FILE && written.insert(path.into(), digest) != Some(digest) {
            notes.push(Note::File { path: lossy(path), holds: Holds::of(bytes) });
        }
    }
    let setlists = setlists().map(|setlist| (setlist.file.clone(), setlist.is_embedded)).collect();
    notes.push(Note::Load(Load {
        config: config.path.as_deref().map(lossy),
        setlists,
        numbered: library.numbered.clone(),
        flash_guard: config.flash_guard,
        saved: *saved,
    }));
    notes
}

/// JSON holds only paths that are text.
pub fn lossy(path: &Path) -> PathBuf {
    path.display().to_string().into()
}
