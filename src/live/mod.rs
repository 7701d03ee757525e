//! `run`: joins the devices, the window and the performance.

mod booth;
mod clerk;
mod desk;
mod editor;
mod keys;
mod meter;
mod performance;
mod screen;
mod window;

use std::{
    path::PathBuf,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
};

use anyhow::{Context, Result};
pub use booth::{PREVIEWS_EVERY, SNAPSHOTS_EVERY};
use desk::Desk;
use performance::Performance;
pub use window::monitor_names;

use crate::{board, io::learned, show::Show, size::Size};

/// Many ticks' worth of the fastest sender.
const QUEUED_COMMANDS: usize = 16384;

/// Set when the show is to end.
#[derive(Clone, Default)]
struct Stop(Arc<AtomicBool>);

impl Stop {
    fn ask(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    fn is_asked(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

/// `open` loads the show. A signal that comes meanwhile ends it as cleanly as one that comes later.
pub fn run(state: PathBuf, headless: bool, open: impl FnOnce() -> Result<Show>) -> Result<()> {
    let stop = Stop::default();
    let signalled = stop.clone();
    ctrlc::set_handler(move || signalled.ask()).context("cannot catch signals")?;

    let mut show = open()?;
    match learned::read(&state) {
        Ok(mappings) => show.mappings.learned = mappings,
        Err(error) => board::raise(
            learned::FAULT,
            log::Level::Error,
            format!("{error:#}\nThe show plays without its learned mappings."),
        ),
    }
    for idle in show.mappings.learned.iter().filter_map(|mapping| mapping.check(show.setlist()).err()) {
        log::info!("A learned mapping is idle: {idle}");
    }
    let (sender, commands) = crossbeam_channel::bounded(QUEUED_COMMANDS);
    let desk = Desk::open(&show.config, &sender, commands, &state)?;
    if headless {
        let canvas = show.config.size.unwrap_or(Size::FULL_HD);
        Performance::new(&show, None, desk, canvas, show.repertoire.tick_rate())?.play(&stop);
        return Ok(());
    }
    window::open(show, sender, desk, stop)
}
