//! Opens a live show: afresh, from the state of an earlier run, or from what the process before a crash handed over.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::{Result, ensure};

use super::{
    checkpoint::{
        StateWriter,
        handover::{Handover, HandoverWriter},
    },
    file_worker::{editor::Editor, reload::ConfigSource},
};
use crate::show::{self, Show};
use afterimage_core::{
    engine::{Memory, SetValue, SetValues},
    setlist::SetlistLibrary,
    status::Status,
};
use afterimage_io::storage::{
    setlist_file::SetlistFile,
    state::{SetlistState, State, StateFile},
};

/// Which state `--resume` goes on from.
#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Resume {
    /// The newest
    Last,
    /// The one that the newest replaced
    Previous,
}

/// What the command line says of the show's start.
#[derive(Clone)]
pub struct Opening {
    pub setlist: Option<PathBuf>,
    pub scene: Option<String>,
    pub state_folder: PathBuf,
    pub resume: Option<Resume>,
    pub status: Status,
}

impl Opening {
    /// The editor's show has what was resumed. A supervised show has a `handover`, which is empty at its first start.
    pub fn open(&self, config: &ConfigSource, handover: Option<&Handover>) -> Result<(Editor, StateWriter)> {
        let handed = handover.and_then(Handover::state);
        // A broken save is then found, and reported, as it is during any show.
        let show = match handover.map(|handover| self.as_handed_over(handover, config)) {
            Some(Ok(show)) => show,
            _ => self.as_on_disk(config, self.scene.as_deref().filter(|_| handed.is_none()))?,
        };
        let (osc, mut editor) = (show.config.osc.0, Editor::new(show, &self.state_folder));
        let file = StateFile::open(&self.state_folder, &identities(&editor)[0], osc);

        let is_restart = handed.is_some();
        let stored = handed.or_else(|| self.stored(&file));
        let is_chosen = !is_restart && stored.is_some() && self.resume == Some(Resume::Previous);
        // Version 1 has the number 0.
        let run = getrandom::u64()?.max(1);
        let mut constant = State { run, folder: StateFile::folder_id(&self.state_folder), osc, ..State::default() };
        if let Some(stored) = stored {
            // A state that could not be taken whole is not written over, but kept as the previous one.
            let is_whole = take_up(&stored, &mut editor, &mut constant)?;
            constant.run = if is_restart || is_whole && stored.run > 0 { stored.run } else { run };
        }
        let mut writer = StateWriter::new(file, constant, handover.map(|_| HandoverWriter::default()));
        writer.is_chosen = is_chosen;
        Ok((editor, writer))
    }

    fn as_on_disk(&self, config: &ConfigSource, scene: Option<&str>) -> Result<Show> {
        let config = config.read()?;
        let shaders = config.shaders.clone();
        let open = |path: &Path| SetlistFile::open(path, &shaders, &self.state_folder);
        Show::open_with(self.setlist.as_deref(), config, scene, self.status.clone(), open)
    }

    fn as_handed_over(&self, handover: &Handover, source: &ConfigSource) -> Result<Show> {
        let (config, setlists) = handover.files()?;
        ensure!(!setlists.is_empty(), "no setlist was kept");
        let (config, setlists) = ((source.with_flags)(config), setlists.into_iter().map(Arc::new).collect::<Vec<_>>());
        let known = SetlistLibrary { tick_rate: setlists[0].tick_rate, setlists, numbered: Vec::new() };
        let open = |path: &Path| SetlistFile::open(path, &config.shaders, &self.state_folder);
        Show::new(show::numbered(known, &config, &self.status, open), config, 0, self.status.clone())
    }

    fn stored(&self, file: &StateFile) -> Option<State> {
        let stored = match self.resume? {
            Resume::Last => file.last(),
            Resume::Previous => file.previous(),
        };
        match &stored {
            Ok(Some(_)) => {}
            Ok(None) => log::info!("There is nothing to resume in {}", file.path().display()),
            Err(error) => self.status.notify(format!("{error:#}, and the show starts afresh.")),
        }
        stored.ok()?
    }
}

/// The setlists as a state knows them, without any work.
fn identities(editor: &Editor) -> Vec<SetlistState> {
    let names = editor.show.library.setlists.iter().map(|setlist| setlist.scene_names());
    editor
        .drafts
        .iter()
        .zip(names)
        .map(|(draft, scenes)| draft.state(SetValues { scenes, values: Vec::new() }))
        .collect()
}

/// Gives the editor the stored work, and `constant` what has to be passed on. False if any had to be left.
fn take_up(stored: &State, editor: &mut Editor, constant: &mut State) -> Result<bool> {
    let status = editor.show.status.clone();
    stored.notices.iter().cloned().for_each(|notice| status.notify(notice));
    let now = identities(editor);
    let (places, mut is_whole) = (stored.places(&now, &constant.folder), true);
    let mut memory = Memory { master: stored.master.clone(), setlists: Vec::new() };
    memory.master.setlist = stored.master.setlist.and_then(|was| places.iter().position(|place| *place == Some(was)));

    for (index, place) in places.iter().enumerate() {
        let SetlistState { edits, set, .. } = place.map_or(&now[index], |place| &stored.setlists[place]);
        is_whole &= editor.resume(index, &set.scenes, edits)?;
        let setlist = editor.setlist(index);
        let (fit, file) = (set.fit(&setlist), &setlist.file);
        if !fit.overruled.is_empty() {
            log::info!("{file} has been edited since, and wins for {}", SetValue::list(&fit.overruled));
        }
        if !fit.misfits.is_empty() {
            status.notify(format!("{file} no longer has a place for what was set at {}", SetValue::list(&fit.misfits)));
        }
        is_whole &= fit.misfits.is_empty();
        memory.setlists.push(set.clone());
    }
    editor.show.memory = Some(memory);

    let left =
        stored.setlists.iter().enumerate().filter(|(place, left)| !places.contains(&Some(*place)) && left.has_work());
    for (_, left) in left {
        status.notify(format!(
            "{} is not in this show. What was set in it is kept for a `--resume` that finds it at the start.",
            left.id
        ));
        constant.setlists.push(left.clone());
    }
    let first = places[0].map(|place| &stored.setlists[place]).filter(|first| first.digest.is_some());
    let earlier = stored.earlier_ids.iter().chain(first.map(|first| &first.id));
    constant.earlier_ids = earlier.filter(|id| **id != now[0].id).cloned().collect();
    Ok(is_whole)
}
