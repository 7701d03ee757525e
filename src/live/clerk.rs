//! Writes what a performer saves or teaches, on a thread of its own.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
    thread::JoinHandle,
};

use anyhow::Result;
use crossbeam_channel::Sender;

use crate::{
    io::learned,
    setlist::{Change, Mapping, Setlist, saved_text},
    storing,
};

const QUEUED_JOBS: usize = 256;

pub enum Job {
    Save(Arc<Setlist>, Vec<Change>),
    StoreLearned(Vec<Mapping>),
}

/// Dropping it waits for what it was given.
pub struct Clerk {
    pub jobs: Sender<Option<Job>>,
    thread: Option<JoinHandle<()>>,
}

impl Clerk {
    pub fn start(state: PathBuf, shaders: Vec<PathBuf>) -> Self {
        let (jobs, queued) = crossbeam_channel::bounded(QUEUED_JOBS);
        let thread = std::thread::spawn(move || {
            for job in queued.iter().map_while(|job| job) {
                let (done, what) = match job {
                    Job::Save(setlist, changes) => (save(&setlist, &changes, &state, &shaders), "nothing was saved"),
                    Job::StoreLearned(mappings) => {
                        (learned::write(&state, &mappings), "what was learned lasts only for this show")
                    }
                };
                done.unwrap_or_else(|error| log::error!("{error:#}; {what}"));
            }
        });
        Self { jobs, thread: Some(thread) }
    }
}

impl Drop for Clerk {
    fn drop(&mut self) {
        if self.jobs.send(None).is_ok() {
            drop(self.thread.take().map(JoinHandle::join));
        }
    }
}

/// An embedded setlist has no file, so a copy goes to the state folder.
fn save(setlist: &Setlist, changes: &[Change], state: &Path, shaders: &[PathBuf]) -> Result<()> {
    let path =
        if setlist.is_embedded { state.join(format!("{}.yaml", setlist.file)) } else { setlist.file.clone().into() };
    let Some(text) = saved_text(setlist, &path, changes, shaders)? else {
        log::info!(
            "Nothing to save: {} has these values",
            if path.exists() { path.display().to_string() } else { setlist.file.clone() }
        );
        return Ok(());
    };
    let backup = path.exists().then(|| storing::back_up(&path)).transpose()?;
    storing::replace(&path, &text)?;
    let backup = backup.map_or(String::new(), |backup| format!(", and kept it as it was in {}", backup.display()));
    log::info!("Saved {}{backup}", path.display());
    Ok(())
}
