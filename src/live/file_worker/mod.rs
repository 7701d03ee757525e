//! Does what a performer edits, saves or teaches, and reloads what has been saved, on a thread of its own.

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    thread::JoinHandle,
    time::Instant,
};

use anyhow::Result;
use crossbeam_channel::{Receiver, RecvTimeoutError, Sender};

use super::file_worker::{
    editor::{Editor, Revision},
    reload::Reloader,
    save::Saver,
};
use afterimage_core::{
    engine::SetValues,
    setlist::{Edit, Mapping},
    status::Topic,
};
use afterimage_gpu::Scenes;
use afterimage_io::storage::{learned_mappings, watcher::LOOK_EVERY};

const QUEUED_JOBS: usize = 256;

/// Setlists go by their place in the show.
pub enum Job {
    /// One scene, or without one all of them.
    Save(usize, Option<String>, SetValues),
    StoreLearned(Vec<Mapping>),
    /// The show's scenes, from which it compiles their later versions.
    Adopt(Scenes),
    Edit(usize, Edit),
    /// Those of the scene of that name.
    Undo(usize, String),
    /// Read whatever has changed on the disk.
    Reload,
}

/// Dropping it waits for what it was given.
pub struct Clerk {
    pub jobs: Sender<Option<Job>>,
    pub revisions: Receiver<Revision>,
    thread: Option<JoinHandle<()>>,
}

/// What the thread works with.
pub struct FileWorker {
    pub editor: Editor,
    reloader: Reloader,
    saver: Saver,
    /// This show's learned mappings, as it last read or stored them.
    learned: Vec<Mapping>,
    /// Nothing is reloaded before there are scenes to compile it with.
    has_begun: bool,
}

impl Clerk {
    pub fn start(mut worker: FileWorker) -> Self {
        let ((jobs, queued), (revised, revisions)) =
            (crossbeam_channel::bounded(QUEUED_JOBS), crossbeam_channel::unbounded());
        let thread = std::thread::spawn(move || {
            let mut looked = Instant::now();
            loop {
                let job = match queued.recv_deadline(looked + LOOK_EVERY) {
                    Err(RecvTimeoutError::Timeout) => None,
                    Ok(Some(job)) => Some(job),
                    Ok(None) | Err(RecvTimeoutError::Disconnected) => return,
                };
                let is_look = job.is_none();
                // wgpu may panic once its device is lost.
                drop(catch_unwind(AssertUnwindSafe(|| match job {
                    Some(job) => worker.work(job),
                    None => worker.look(),
                })));
                looked = if is_look { Instant::now() } else { looked };
                worker.editor.take_revisions().into_iter().for_each(|revision| drop(revised.send(revision)));
            }
        });
        Self { jobs, revisions, thread: Some(thread) }
    }

    /// Waits for the jobs that it was given. Their revisions can be taken afterwards.
    pub fn finish(&mut self) {
        if let Some(thread) = self.thread.take().filter(|_| self.jobs.send(None).is_ok()) {
            drop(thread.join());
        }
    }
}

impl FileWorker {
    pub fn new(editor: Editor, reloader: Reloader) -> Self {
        Self {
            learned: editor.show.mappings.learned.clone(),
            editor,
            reloader,
            saver: Saver::default(),
            has_begun: false,
        }
    }

    fn look(&mut self) {
        if self.has_begun && self.reloader.sees_a_change(&self.editor) {
            self.work(Job::Reload);
        } else {
            self.saver.review(&self.editor, &self.reloader);
        }
    }

    pub fn work(&mut self, job: Job) {
        let Self { editor, reloader, saver, learned, has_begun } = self;
        let edited = |outcome: Result<()>| {
            outcome.unwrap_or_else(|error| log::error!("the scene stays as it was: {error:#}"));
        };
        match job {
            Job::Save(setlist, scene, values) => saver.save(editor, reloader, setlist, scene.as_deref(), values),
            Job::StoreLearned(mappings) => match learned_mappings::update(&editor.state_folder, learned, &mappings) {
                Ok(()) => {
                    *learned = mappings;
                    editor.show.status.clear(Topic::LearnedMappings);
                }
                Err(error) => editor
                    .show
                    .status
                    .error(Topic::LearnedMappings, format!("what was learned lasts only for this show: {error:#}")),
            },
            Job::Adopt(scenes) => {
                editor.adopt(&scenes);
                reloader.retry();
                *has_begun = true;
            }
            // A reload may have failed only because of a stage that is now gone.
            Job::Edit(setlist, edit) => {
                edited(editor.edit(setlist, edit));
                reloader.retry();
            }
            Job::Undo(setlist, scene) => {
                edited(editor.undo(setlist, &scene));
                reloader.retry();
            }
            Job::Reload => reloader.reload(editor),
        }
        saver.review(editor, reloader);
    }
}

impl Drop for Clerk {
    fn drop(&mut self) {
        self.finish();
    }
}
pub mod draft;
pub mod editor;
pub mod reload;
pub mod save;
