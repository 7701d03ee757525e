//! `run`: joins the devices, the window and the performance.

mod checkpoint;
mod controllers;
mod display;
mod file_worker;
mod inbox;
mod keys;
mod outputs;
mod pacing;
mod performance;
mod recovery;
mod resume;
mod supervisor;
#[cfg(test)]
mod tests;
mod window;

use std::{
    path::PathBuf,
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicU64, Ordering},
    },
    thread::JoinHandle,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, ensure};
use controllers::Controllers;
use crossbeam_channel::Receiver;
pub use display::preview_publisher::{PREVIEWS_EVERY, SNAPSHOTS_EVERY};
pub use file_worker::reload::ConfigSource;
use file_worker::{Clerk, FileWorker, reload::Reloader};
pub use outputs::Outputs;
use performance::Performance;
pub use resume::{Opening, Resume};
pub use window::monitors::{find_monitors, monitor_names};

use afterimage_core::{size::Size, status::Topic};
use afterimage_io::{platform, storage::learned_mappings};

/// A tick's worth of 100,000 messages a second. A longer queue would only make the newest wait.
const QUEUED_COMMANDS: usize = 2048;
/// How long the end of a show waits: for the last frame, which a driver may never finish, for the files to be closed,
/// and for the devices.
const LAST_FRAME: Duration = Duration::from_secs(3);
const CLOSING: Duration = Duration::from_secs(20);
const STOP_POLL: Duration = Duration::from_millis(50);

/// What the command line says beside the show.
pub struct RunOptions {
    pub headless: bool,
    pub record: Option<PathBuf>,
    pub journal: Option<PathBuf>,
    pub supervise: bool,
    pub lose_gpu_every: Option<f64>,
    pub panic_every: Option<f64>,
}

/// Whether the show is to end, and how many frames it has made.
#[derive(Clone, Default)]
struct Stop(Arc<(AtomicBool, AtomicU64)>);

impl Stop {
    fn ask(&self) {
        self.0.0.store(true, Ordering::Relaxed);
    }

    fn is_asked(&self) -> bool {
        self.0.0.load(Ordering::Relaxed)
    }

    fn count_frame(&self) {
        self.0.1.fetch_add(1, Ordering::Relaxed);
    }

    fn frames(&self) -> u64 {
        self.0.1.load(Ordering::Relaxed)
    }
}

/// A performance on its thread.
struct Running {
    thread: JoinHandle<()>,
    /// After the last frame, the threads that are still closing files.
    closing: Receiver<Vec<JoinHandle<()>>>,
}

impl Running {
    fn start(performance: Performance, stop: &Stop) -> Self {
        let (stop, (closes, closing)) = (stop.clone(), crossbeam_channel::bounded(1));
        Self { thread: std::thread::spawn(move || performance.play(&stop, &closes)), closing }
    }

    /// Waits for the end that has been asked for, but never for ever.
    fn finish(self) -> Result<()> {
        let wait = |threads: &[JoinHandle<()>], patience: Duration| {
            let asked = Instant::now();
            while !threads.iter().all(JoinHandle::is_finished) && asked.elapsed() < patience {
                std::thread::sleep(STOP_POLL / 10);
            }
        };
        let closing = self.closing.recv_timeout(LAST_FRAME);
        if let Ok(threads) = &closing {
            wait(threads, CLOSING);
            wait(&[self.thread], LAST_FRAME);
        }
        ensure!(!closing.is_err_and(|error| error.is_disconnected()), "the show ended on an internal fault");
        Ok(())
    }
}

/// A signal that comes while the show is being loaded ends it as cleanly as one that comes later.
pub fn run(options: RunOptions, config: ConfigSource, opening: &Opening) -> Result<()> {
    let stop = Stop::default();
    let signalled = stop.clone();
    ctrlc::set_handler(move || signalled.ask()).context("cannot catch signals")?;
    let handover = match options.supervise.then(|| supervisor::report(&stop)) {
        Some(None) => return supervisor::supervise(&stop),
        supervised => supervised.flatten(),
    };
    let (mut editor, state_writer) = opening.open(&config, handover.as_ref())?;
    drop(handover);
    match learned_mappings::read(&opening.state_folder) {
        Ok(mappings) => editor.show.mappings.learned = mappings,
        Err(error) => opening
            .status
            .error(Topic::LearnedMappings, format!("{error:#}\nThe show plays without its learned mappings.")),
    }
    let show = editor.show.clone();
    for idle in show.mappings.learned.iter().filter_map(|mapping| mapping.check(show.setlist()).err()) {
        log::info!("A learned mapping is idle: {idle}");
    }

    let (sender, commands) = crossbeam_channel::bounded(QUEUED_COMMANDS);
    let checkpoints = state_writer.start(&editor.drafts);
    let clerk = Clerk::start(FileWorker::new(editor, Reloader::new(config, &show.config)));
    let controllers = Controllers::open(&show, &sender, commands, &opening.state_folder, clerk, checkpoints)?;
    platform::keep_awake(!options.headless);
    if !options.headless {
        return window::open(show, options, sender, controllers, stop);
    }
    let canvas = show.config.size.unwrap_or(Size::FULL_HD);
    let running = Running::start(Performance::new(show, &options, None, controllers, canvas)?, &stop);
    while !stop.is_asked() && !running.thread.is_finished() {
        std::thread::sleep(STOP_POLL);
    }
    running.finish()
}
