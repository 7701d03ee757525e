//! `run`: joins the devices, the window and the performance.

mod keys;
mod performance;
mod screen;
mod window;

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering},
};

use anyhow::{Context, Result};
pub use window::monitor_names;

use crate::{
    io::{midi, osc},
    show::Show,
};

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
pub fn run(open: impl FnOnce() -> Result<Show>) -> Result<()> {
    let stop = Stop::default();
    let signalled = stop.clone();
    ctrlc::set_handler(move || signalled.ask()).context("cannot catch signals")?;

    let show = open()?;
    let (sender, commands) = crossbeam_channel::bounded(QUEUED_COMMANDS);
    match show.config.osc.0.map(|address| osc::listen(address, sender.clone())).transpose()? {
        Some(address) if address.ip().is_loopback() => {
            log::info!(
                "OSC: listening on UDP {address}. To let a tablet in, start with `--osc 0.0.0.0:{}`.",
                address.port()
            );
        }
        Some(address) => log::info!("OSC: listening on UDP {address}. Anyone on this network can play the show."),
        None => log::info!("OSC: off"),
    }
    midi::listen(show.config.midi_ports.clone(), sender.clone());
    window::open(show, sender, commands, stop)
}
