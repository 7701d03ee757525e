//! `run`: opens the show, starts its threads, and then runs the windows or waits.
//!
//! The main thread has the [`window`]s. The [`performance`] thread runs the frame loop, and waits only for the display
//! and the GPU. The [`file_worker`] edits, saves and reloads, and the [`checkpoint`] thread writes the state file.

mod checkpoint;
mod controllers;
mod display;
mod file_worker;
mod inbox;
mod journaling;
mod keys;
mod outputs;
mod pacing;
mod performance;
mod performance_thread;
#[cfg(test)]
mod properties;
mod recovery;
mod resume;
mod run_state;
mod supervisor;
mod window;

use std::sync::Arc;

use anyhow::{Context, Result};
use controllers::Controllers;
pub use display::{PREVIEW_INTERVAL, SNAPSHOT_INTERVAL};
pub use file_worker::reload::ConfigSource;
use file_worker::{FileWorker, reload::Reloader};
pub use outputs::VideoSinks;
use performance::Performance;
pub use performance::RunOptions;
use performance_thread::PerformanceThread;
pub use resume::{Resume, StartOptions};
use run_state::{RunState, STOP_POLL_INTERVAL};
pub use window::monitors::{find_monitors, monitor_names};

use afterimage_core::{size::Size, status::Topic};
use afterimage_io::{platform, storage::learned_mappings};

/// Plays a show until it is quit or a signal stops it, even one that arrives while the show loads.
pub fn run(options: RunOptions, config: ConfigSource, start: &StartOptions) -> Result<()> {
    let run = Arc::new(RunState::default());
    let signalled = run.clone();
    ctrlc::set_handler(move || signalled.request_stop()).context("cannot catch signals")?;
    if options.supervise && !supervisor::is_child() {
        return supervisor::supervise(&run);
    }
    let handover = options.supervise.then(|| supervisor::connect(&run));
    let (mut editor, state_writer) = start.open(&config, handover.as_ref())?;
    drop(handover);
    match learned_mappings::read(&start.state_folder) {
        Ok(mappings) => editor.show.mappings.learned = mappings,
        Err(error) => start
            .status
            .error(Topic::LearnedMappings, format!("{error:#}\nThe show plays without its learned mappings.")),
    }
    let show = editor.show.clone();
    for idle in show.mappings.learned.iter().filter_map(|mapping| mapping.check(show.setlist()).err()) {
        log::info!("A learned mapping is idle: {idle}");
    }

    let checkpoints = state_writer.spawn(&show, &editor.drafts);
    let file_worker = FileWorker::new(editor, Reloader::new(config, &show.config)).spawn();
    let controllers = Controllers::open(&show, &start.state_folder, file_worker)?;
    platform::keep_awake(!options.headless);
    if !options.headless {
        return window::run_event_loop(show, options, controllers, checkpoints, run);
    }
    let canvas = show.config.size.unwrap_or(Size::FULL_HD);
    let (performance, player) = Performance::open(show, &options, None, controllers, checkpoints, canvas)?;
    let thread = PerformanceThread::spawn(performance, player, run.clone());
    while !run.is_stopping() && !thread.is_finished() {
        std::thread::sleep(STOP_POLL_INTERVAL);
    }
    thread.join()
}
