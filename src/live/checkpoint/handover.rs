//! What a supervised show leaves with its supervisor for the process that takes over after a crash: its state, and its
//! files as they last played. The supervisor keeps them in memory, so a full disk or a broken file loses nothing.
//!
//! They travel as lines of a key, a tab and a value. An empty value removes its key, and a line of `.` ends a batch.

use std::{
    collections::{BTreeMap, BTreeSet},
    io::Write,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use base64::prelude::{BASE64_STANDARD, Engine as _};
use serde::{Deserialize, Serialize};

use crate::{live::file_worker::draft::Draft, show::Show};
use afterimage_core::{config::Config, files::Files, setlist::Setlist};
use afterimage_io::storage::{
    snapshot::{included_files, json_path},
    state::StoredShow,
};

pub const END_OF_BATCH: &str = ".";
const STATE_KEY: &str = "state";
const FILES_KEY: &str = "version";

/// Holds the state, the list of files, and each named file in base64 under its digest.
#[derive(Default)]
pub struct Handover(BTreeMap<String, String>);

/// The config and the setlists that played.
#[derive(Serialize, Deserialize)]
struct ShowFiles {
    config: Option<YamlFile>,
    /// Each with whether it is embedded.
    setlists: Vec<(YamlFile, bool)>,
}

#[derive(Serialize, Deserialize)]
struct YamlFile {
    path: PathBuf,
    text: String,
    /// The files that it names, each with the key of its contents.
    named: Vec<(PathBuf, String)>,
}

impl Handover {
    /// Applies the lines of a batch.
    pub fn update(&mut self, lines: impl IntoIterator<Item = String>) {
        for line in lines {
            match line.split_once('\t') {
                Some((key, "")) => self.0.remove(key),
                Some((key, value)) => self.0.insert(key.into(), value.into()),
                None => None,
            };
        }
    }

    /// Everything, as the text of one batch.
    pub fn batch(&self) -> String {
        let lines = self.0.iter().flat_map(|(key, value)| [key, "\t", value, "\n"]);
        lines.chain([END_OF_BATCH, "\n"]).collect()
    }

    /// The state alone, so that the files are read from the disk.
    pub fn without_files(&self) -> Self {
        Self(self.0.get_key_value(STATE_KEY).map(|(key, state)| (key.clone(), state.clone())).into_iter().collect())
    }

    pub fn state(&self) -> Option<StoredShow> {
        StoredShow::parse(self.0.get(STATE_KEY)?).ok()
    }

    /// The config and the setlists that last played, without their unsaved edits.
    pub fn files(&self) -> Result<(Config, Vec<Setlist>)> {
        let ShowFiles { config, setlists } =
            serde_json::from_str(self.0.get(FILES_KEY).context("no files were kept")?)?;
        let config = config.map(|source| Config::parse_with(&source.path, &source.text, self.files_named_by(&source)?));
        let config = config.transpose()?.unwrap_or_default();
        let setlist = |(source, is_embedded): &(YamlFile, bool)| {
            let (file, mut files) = (source.path.display().to_string(), self.files_named_by(source)?);
            let setlist = Setlist::parse_at(&file, &source.text, &config.shaders, &mut files)?;
            Ok(Setlist { is_embedded: *is_embedded, ..setlist })
        };
        let setlists = setlists.iter().map(setlist).collect::<Result<_>>()?;
        Ok((config, setlists))
    }

    fn files_named_by(&self, source: &YamlFile) -> Result<Files> {
        let mut files = Files::default();
        for (path, key) in &source.named {
            files.put(path.clone(), BASE64_STANDARD.decode(self.0.get(key).map_or("", String::as_str))?.into());
        }
        Ok(files)
    }
}

/// The child's end, which sends only what has changed.
#[derive(Default)]
pub struct HandoverWriter {
    state: String,
    /// The `Show::version` whose files the supervisor has.
    version: Option<u64>,
    /// The keys of the contents that the supervisor has.
    content_keys: BTreeSet<String>,
}

impl HandoverWriter {
    pub fn write(&mut self, state: &StoredShow, show: &Show, drafts: &[Draft]) {
        let batch = self.changes(state, show, drafts);
        if !batch.0.is_empty() {
            // The supervisor may have gone, and then the show is ending.
            drop(std::io::stdout().lock().write_all(batch.batch().as_bytes()));
        }
    }

    fn changes(&mut self, state: &StoredShow, show: &Show, drafts: &[Draft]) -> Handover {
        let mut batch = BTreeMap::new();
        if std::mem::replace(&mut self.state, state.text()) != self.state {
            batch.insert(STATE_KEY.into(), self.state.clone());
        }
        if self.version.replace(show.version) == Some(show.version) {
            return Handover(batch);
        }

        let sent = std::mem::take(&mut self.content_keys);
        let mut source = |path: &Path, text: &str, files: &Files| {
            let mut named = Vec::new();
            for (path, contents) in included_files(files) {
                let key = format!("{:x}", contents.digest);
                if self.content_keys.insert(key.clone()) && !sent.contains(&key) {
                    batch.insert(key.clone(), BASE64_STANDARD.encode(&contents.bytes));
                }
                named.push((path, key));
            }
            YamlFile { path: json_path(path), text: text.into(), named }
        };
        let Config { path, text, files, .. } = &*show.config;
        let config = path.as_ref().zip(text.as_ref()).map(|(path, text)| source(path, text, files));
        let setlists = show.library.setlists.iter().zip(drafts);
        let setlists = setlists
            .map(|(setlist, draft)| (source(setlist.file.as_ref(), &draft.base, &setlist.files), setlist.is_embedded));
        let files = serde_json::json!(ShowFiles { config, setlists: setlists.collect() });
        batch.insert(FILES_KEY.into(), files.to_string());
        batch.extend(sent.difference(&self.content_keys).map(|key| (key.clone(), String::new())));
        Handover(batch)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::live::file_worker::editor::Editor;

    #[test]
    fn a_batch_restores_the_show_without_the_disk_and_no_mutant_of_it_panics() {
        let mut files = Files::default();
        files.put("gone.wgsl".into(), include_bytes!("../../../tests/formats/effect-1.wgsl")[..].into());
        let text = "scenes: [{ name: a, source: [wgsl: { file: gone.wgsl }] }]";
        let setlist = Setlist::parse_at("gone.yaml", text, &[], &mut files).unwrap();
        let editor = Editor::new(Show::of_one(setlist, Config::default()).unwrap(), Path::new(""));
        let (mut writer, state) = (HandoverWriter::default(), StoredShow { run: 7, ..StoredShow::default() });
        let batch = writer.changes(&state, &editor.show, &editor.drafts).batch();
        assert!(writer.changes(&state, &editor.show, &editor.drafts).0.is_empty());
        afterimage_core::testing::check_text(200, &batch, |batch| {
            let mut handover = Handover::default();
            handover.update(batch.lines().map(String::from));
            let has_files =
                handover.files().is_ok_and(|(_, setlists)| setlists.iter().map(|setlist| &setlist.text).eq([text]));
            has_files && handover.state().is_some_and(|state| state.run == 7)
        });
    }
}
