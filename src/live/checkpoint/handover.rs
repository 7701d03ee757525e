//! What a supervised show leaves with its supervisor, for the process that takes over after a crash: its state, and its
//! files as they last played. The supervisor keeps them in memory, so a full disk or a broken save takes nothing away.
//!
//! They travel as lines of a key, a tab and a value. An empty value removes its key, and a line of `.` ends a batch.

use std::{
    collections::{BTreeMap, BTreeSet},
    io::Write,
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::{Context, Result};
use base64::prelude::{BASE64_STANDARD, Engine as _};
use serde::{Deserialize, Serialize};

use crate::{live::file_worker::draft::Draft, show::Show};
use afterimage_core::{
    config::Config,
    files::Files,
    setlist::{Setlist, SetlistLibrary},
};
use afterimage_io::{journal::lossy, storage::state::State};

pub const END_OF_BATCH: &str = ".";
const STATE: &str = "state";
const VERSION: &str = "version";
/// A larger file is read from the disk again.
const LARGEST_FILE: usize = 16 << 20;

#[derive(Clone, Default)]
pub struct Handover(BTreeMap<String, String>);

/// The config and the setlists that played.
#[derive(Serialize, Deserialize)]
struct Version {
    config: Option<Source>,
    /// Each with whether it is embedded.
    setlists: Vec<(Source, bool)>,
}

#[derive(Serialize, Deserialize)]
struct Source {
    path: PathBuf,
    text: String,
    /// The files that it names, each with the key of its contents.
    named: Vec<(PathBuf, String)>,
}

impl Handover {
    /// Takes the lines of a batch.
    pub fn update(&mut self, lines: impl IntoIterator<Item = String>) {
        for line in lines {
            match line.split_once('\t') {
                Some((key, "")) => self.0.remove(key),
                Some((key, value)) => self.0.insert(key.into(), value.into()),
                None => None,
            };
        }
    }

    pub fn batch(&self) -> String {
        let lines = self.0.iter().flat_map(|(key, value)| [key, "\t", value, "\n"]);
        lines.chain([END_OF_BATCH, "\n"]).collect()
    }

    /// The state alone, so that the files are read from the disk.
    pub fn without_files(&self) -> Self {
        Self(self.0.get_key_value(STATE).map(|(key, state)| (key.clone(), state.clone())).into_iter().collect())
    }

    pub fn state(&self) -> Option<State> {
        State::parse(self.0.get(STATE)?).ok()
    }

    /// The config and the setlists that last played, without their unsaved edits.
    pub fn files(&self) -> Result<(Config, Vec<Setlist>)> {
        let Version { config, setlists } = serde_json::from_str(self.0.get(VERSION).context("no files were kept")?)?;
        let config = config.map(|source| Config::parse_with(&source.path, &source.text, self.named_by(&source)?));
        let config = config.transpose()?.unwrap_or_default();
        let setlist = |(source, is_embedded): &(Source, bool)| {
            let (file, mut files) = (source.path.display().to_string(), self.named_by(source)?);
            let setlist = Setlist::parse_at(&file, &source.text, &config.shaders, &mut files)?;
            Ok(Setlist { is_embedded: *is_embedded, ..setlist })
        };
        let setlists = setlists.iter().map(setlist).collect::<Result<_>>()?;
        Ok((config, setlists))
    }

    fn named_by(&self, source: &Source) -> Result<Files> {
        let mut files = Files::default();
        for (path, key) in &source.named {
            files.put(path.clone(), BASE64_STANDARD.decode(self.0.get(key).map_or("", String::as_str))?.into());
        }
        Ok(files)
    }
}

/// The show's end, which sends only what has changed.
#[derive(Default)]
pub struct HandoverWriter {
    state: String,
    version: Option<(Arc<Config>, Arc<SetlistLibrary>)>,
    /// The keys of the contents that the supervisor has.
    contents: BTreeSet<String>,
}

impl HandoverWriter {
    pub fn write(&mut self, state: &State, show: &Show, drafts: &[Draft]) {
        let batch = self.batch(state, show, drafts);
        if !batch.0.is_empty() {
            // The supervisor may have gone, and then the show is ending.
            drop(std::io::stdout().lock().write_all(batch.batch().as_bytes()));
        }
    }

    fn batch(&mut self, state: &State, show: &Show, drafts: &[Draft]) -> Handover {
        let mut batch = BTreeMap::new();
        if std::mem::replace(&mut self.state, state.text()) != self.state {
            batch.insert(STATE.into(), self.state.clone());
        }
        let before = self.version.replace((show.config.clone(), show.library.clone()));
        if before
            .is_some_and(|(config, library)| Arc::ptr_eq(&config, &show.config) && Arc::ptr_eq(&library, &show.library))
        {
            return Handover(batch);
        }

        let sent = std::mem::take(&mut self.contents);
        let mut source = |path: &Path, text: &str, files: &Files| {
            let mut named = Vec::new();
            for (path, contents) in files.contents().filter(|(_, contents)| contents.bytes.len() <= LARGEST_FILE) {
                let key = format!("{:x}", contents.digest);
                if self.contents.insert(key.clone()) && !sent.contains(&key) {
                    batch.insert(key.clone(), BASE64_STANDARD.encode(&contents.bytes));
                }
                named.push((lossy(path), key));
            }
            Source { path: lossy(path), text: text.into(), named }
        };
        let Config { path, text, files, .. } = &*show.config;
        let config = path.as_ref().zip(text.as_ref()).map(|(path, text)| source(path, text, files));
        let setlists = show.library.setlists.iter().zip(drafts);
        let setlists = setlists
            .map(|(setlist, draft)| (source(setlist.file.as_ref(), &draft.base, &setlist.files), setlist.is_embedded));
        let version = serde_json::json!(Version { config, setlists: setlists.collect() });
        batch.insert(VERSION.into(), version.to_string());
        batch.extend(sent.difference(&self.contents).map(|key| (key.clone(), String::new())));
        Handover(batch)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::live::file_worker::editor::Editor;

    #[test]
    fn a_batch_gives_the_show_back_without_the_disk_and_has_the_properties_of_any_parser() {
        let mut files = Files::default();
        files.put("gone.wgsl".into(), include_bytes!("../../../tests/formats/effect-1.wgsl")[..].into());
        let text = "scenes: [{ name: a, source: [wgsl: { file: gone.wgsl }] }]";
        let setlist = Setlist::parse_at("gone.yaml", text, &[], &mut files).unwrap();
        let editor = Editor::new(
            Show::new(SetlistLibrary::of_one(setlist), Config::default(), 0, Default::default()).unwrap(),
            Path::new(""),
        );
        let (mut writer, state) = (HandoverWriter::default(), State { run: 7, ..State::default() });
        let batch = writer.batch(&state, &editor.show, &editor.drafts).batch();
        assert!(writer.batch(&state, &editor.show, &editor.drafts).0.is_empty());
        afterimage_core::testing::check_text(200, &batch, |batch| {
            let mut handover = Handover::default();
            handover.update(batch.lines().map(String::from));
            let has_files =
                handover.files().is_ok_and(|(_, setlists)| setlists.iter().map(|setlist| &setlist.text).eq([text]));
            has_files && handover.state().is_some_and(|state| state.run == 7)
        });
    }
}
