//! `run`: joins the devices, the window and the performance.

mod booth;
mod clerk;
mod desk;
mod drill;
mod editor;
mod encoding;
mod governor;
mod keys;
mod meter;
mod monitors;
mod outputs;
mod panics;
mod performance;
mod placement;
mod recovery;
mod reload;
mod screen;
mod seat;
mod supervisor;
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
pub use booth::{PREVIEWS_EVERY, SNAPSHOTS_EVERY};
use clerk::Clerk;
use crossbeam_channel::Receiver;
use desk::Desk;
use editor::Editor;
pub use monitors::{find_monitors, monitor_names};
pub use outputs::Outputs;
use performance::Performance;
use reload::Reloader;

use crate::{
    board,
    config::Config,
    io::{learned, platform, state},
    show::Show,
    size::Size,
};

/// A tick's worth of 100,000 messages a second. A longer queue would only make the newest wait.
const QUEUED_COMMANDS: usize = 2048;
/// How long the end of a show waits: for the last frame, which a driver may never finish, for the files to be closed,
/// and for the devices.
const LAST_FRAME: Duration = Duration::from_secs(3);
const CLOSING: Duration = Duration::from_secs(20);
const STOP_POLL: Duration = Duration::from_millis(50);

/// Reads the config, and lays the command line's flags over it.
pub type Configure = Box<dyn Fn() -> Result<Config> + Send>;

/// What the command line says beside the show.
pub struct Gig {
    pub state: PathBuf,
    pub headless: bool,
    pub record: Option<PathBuf>,
    pub journal: Option<PathBuf>,
    pub resume: bool,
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

/// `open` loads the show. A signal that comes meanwhile ends it as cleanly as one that comes later.
pub fn run(gig: Gig, configure: Configure, open: impl FnOnce(Config) -> Result<Show>) -> Result<()> {
    let stop = Stop::default();
    let signalled = stop.clone();
    ctrlc::set_handler(move || signalled.ask()).context("cannot catch signals")?;
    let takes_over = match gig.supervise.then(|| supervisor::report(&stop)) {
        Some(None) => return supervisor::supervise(&stop),
        supervised => supervised == Some(Some(true)),
    };
    let mut show = open(configure()?)?;
    match learned::read(&gig.state) {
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
    let resumed =
        (gig.resume || takes_over).then(|| state::read(&state::path(&gig.state, &show.setlist().file))).flatten();
    let (memory, edits) = resumed.map(|state| (state.memory, state.edits)).unzip();
    let reloader = Reloader::new(configure, &show);
    let editor = Editor::new(Show { memory, ..show }, edits.unwrap_or_default());
    let (show, edits) = (editor.show.clone(), editor.edits());

    let (sender, commands) = crossbeam_channel::bounded(QUEUED_COMMANDS);
    let mut desk = Desk::open(&show, &sender, commands, &gig.state, Clerk::start(gig.state.clone(), editor, reloader))?;
    desk.edits = edits;
    platform::keep_awake(!gig.headless);
    if !gig.headless {
        return window::open(show, gig, sender, desk, stop);
    }
    let canvas = show.config.size.unwrap_or(Size::FULL_HD);
    let running = Running::start(Performance::new(show, &gig, None, desk, canvas)?, &stop);
    while !stop.is_asked() && !running.thread.is_finished() {
        std::thread::sleep(STOP_POLL);
    }
    running.finish()
}
