//! Reads the show's files again when they have been saved.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::Result;

use super::editor::Editor;
use crate::show::{self, Show};
use afterimage_core::{
    config::{self, Config},
    files::{Files, read_text},
    setlist::SetlistLibrary,
    status::{Status, Topic},
};
use afterimage_io::storage::{setlist_file::SetlistFile, watcher::Watch};

/// Where the config comes from.
pub struct ConfigSource {
    /// What `--config` names.
    pub path: Option<PathBuf>,
    /// Lays the command line's flags over a config.
    pub with_flags: Box<dyn Fn(Config) -> Config + Send>,
}

impl ConfigSource {
    pub fn read(&self) -> Result<Config> {
        Config::open(self.path.as_deref()).map(&self.with_flags)
    }
}

pub struct Reloader {
    config: ConfigSource,
    watch: Watch,
    /// What the config held when it was last read, rightly or wrongly, and the files that it named.
    config_seen: (Option<String>, Files),
    /// The setlists that did not load when they were last read, each with the files that it then named.
    failed: HashMap<usize, Files>,
}

fn config_path(config: &Config) -> PathBuf {
    config.path.clone().unwrap_or(config::FILE_NAME.into())
}

fn report(status: &Status, path: &Path, outcome: &Result<()>) {
    let topic = Topic::Reload(path.display().to_string());
    match outcome {
        Ok(()) => {
            status.clear(topic);
            log::info!("Reloaded {}", path.display());
        }
        Err(error) => status.error(topic, format!("{error:#}\nThe last good version plays on.")),
    }
}

impl Reloader {
    /// `playing` is the config that the show starts with.
    pub fn new(config: ConfigSource, playing: &Config) -> Self {
        let config_seen = (playing.text.clone(), playing.files.clone());
        Self { config, watch: Watch::default(), config_seen, failed: HashMap::new() }
    }

    /// Whether any of the show's files has been written, and has come to rest.
    pub fn sees_a_change(&mut self, editor: &Editor) -> bool {
        let Show { config, library, .. } = &editor.show;
        let named = library.setlists.iter().map(|setlist| &setlist.files);
        let named = named.chain(self.failed.values()).chain([&self.config_seen.1]).flat_map(Files::paths);
        let setlists = editor.drafts.iter().map(|draft| &draft.file.path).chain(&config.setlists);
        self.watch.look(named.chain(setlists).chain(&config.shaders).cloned().chain([config_path(config)]))
    }

    /// Gives the editor each file that has changed and loads. One that does not is put on the board.
    pub fn reload(&mut self, editor: &mut Editor) {
        let Show { config, status, .. } = editor.show.clone();
        let (path, (text, files)) = (config_path(&config), &self.config_seen);
        if read_text(&path).ok() != *text || files.are_stale() {
            report(&status, &path, &self.load_config(&path, editor));
        } else if editor.show.library.numbered.contains(&None) {
            let library = Arc::new(numbered(editor, &config));
            if library.numbered != editor.show.library.numbered {
                report(&status, &path, &editor.reconfigure(Show { library, ..editor.show.clone() }));
            }
        }
        for index in 0..editor.drafts.len() {
            let draft = &editor.drafts[index];
            let is_stale =
                || draft.file.read().ok().as_deref() != Some(&draft.base) || editor.setlist(index).files.are_stale();
            // A shader that was missing may have come to one of the config's folders.
            if self.has_failed(index) || config.shaders != editor.show.config.shaders || is_stale() {
                drop(self.load_setlist(index, editor));
            }
        }
    }

    /// Has the next look read again whatever failed.
    pub fn retry(&mut self) {
        self.watch = Watch::default();
    }

    pub fn has_failed(&self, setlist: usize) -> bool {
        self.failed.contains_key(&setlist)
    }

    fn load_config(&mut self, path: &Path, editor: &mut Editor) -> Result<()> {
        self.config_seen.0 = read_text(path).ok();
        let (config, before) = (self.config.read()?, &editor.show.config);
        self.config_seen.1 = config.files.clone();
        config.warnings.iter().for_each(|warning| log::warn!("{warning}"));

        let places = |config: &Config| {
            config.windows.iter().map(|window| (window.monitor.clone(), window.fullscreen)).collect::<Vec<_>>()
        };
        let fixed = [
            ("the canvas's size", config.size != before.size),
            ("the windows and their monitors", places(&config) != places(before)),
            (
                "where and to whom the show listens",
                (config.osc, config.http, &config.osc_senders.listed)
                    != (before.osc, before.http, &before.osc_senders.listed),
            ),
            ("the streams", config.streams != before.streams),
        ];
        fixed
            .iter()
            .filter(|(_, differs)| *differs)
            .for_each(|(what, _)| log::warn!("a change to {what} takes effect at the next start"));
        editor.reconfigure(Show::new(numbered(editor, &config), config, 0, editor.show.status.clone())?)
    }

    /// Reads a setlist and all that it names. An error is on the board too.
    pub fn load_setlist(&mut self, index: usize, editor: &mut Editor) -> Result<()> {
        let (before, file, mut files) = (editor.setlist(index), editor.drafts[index].file.clone(), Files::default());
        let outcome = file.name_in_errors(file.read().and_then(|text| editor.rebase(index, &text, &mut files)));
        self.failed.remove(&index);
        self.failed.extend(outcome.is_err().then_some((index, files)));

        let setlist = editor.setlist(index);
        let warnings = setlist.warnings.iter().filter(|warning| !before.warnings.contains(warning));
        warnings.for_each(|warning| log::warn!("{warning}"));
        if index == 0 && setlist.tick_rate != before.tick_rate {
            log::warn!("a change to `tick_rate` takes effect at the next start");
        }
        report(&editor.show.status, &file.path, &outcome);
        outcome
    }
}

fn numbered(editor: &Editor, config: &Config) -> SetlistLibrary {
    let open = |path: &Path| SetlistFile::open(path, &config.shaders, &editor.state_folder);
    show::numbered(SetlistLibrary::clone(&editor.show.library), config, &editor.show.status, open)
}
