//! What the main thread, the performance thread and the supervisor's link share about one run, and how it ends.

use std::{
    sync::atomic::{AtomicBool, AtomicU64, Ordering},
    thread::JoinHandle,
    time::{Duration, Instant},
};

use anyhow::{Result, ensure};
use crossbeam_channel::{Receiver, Sender};

/// How long the end of a show waits for its last frame, which a driver may never finish, and again for its devices.
pub const LAST_FRAME_TIMEOUT: Duration = Duration::from_secs(3);
/// How long the end of a show waits for its files to be closed.
pub const CLOSE_TIMEOUT: Duration = Duration::from_secs(20);
/// How often the main thread checks whether the show has ended.
pub const STOP_POLL_INTERVAL: Duration = Duration::from_millis(50);

#[derive(Default)]
pub struct RunState {
    is_stopping: AtomicBool,
    frames: AtomicU64,
}

impl RunState {
    pub fn request_stop(&self) {
        self.is_stopping.store(true, Ordering::Relaxed);
    }

    pub fn is_stopping(&self) -> bool {
        self.is_stopping.load(Ordering::Relaxed)
    }

    pub fn count_frame(&self) {
        self.frames.fetch_add(1, Ordering::Relaxed);
    }

    /// The frames that have run without a panic. The supervisor takes the show for hung when this stops rising.
    pub fn frames(&self) -> u64 {
        self.frames.load(Ordering::Relaxed)
    }
}

/// The main thread's handle, which waits only a bounded time for the performance to end.
pub struct PerformanceThread {
    thread: JoinHandle<()>,
    /// After the last frame, receives the threads that are still closing files.
    closing: Receiver<Vec<JoinHandle<()>>>,
}

impl PerformanceThread {
    pub fn spawn(play: impl FnOnce(&Sender<Vec<JoinHandle<()>>>) + Send + 'static) -> Self {
        let (sender, closing) = crossbeam_channel::bounded(1);
        Self { thread: std::thread::spawn(move || play(&sender)), closing }
    }

    pub fn is_finished(&self) -> bool {
        self.thread.is_finished()
    }

    /// Call this after requesting a stop. A thread that hangs is left behind; one that has panicked is an error.
    pub fn join(self) -> Result<()> {
        let closing = self.closing.recv_timeout(LAST_FRAME_TIMEOUT);
        if let Ok(threads) = &closing {
            wait_for(threads, CLOSE_TIMEOUT);
            wait_for(&[self.thread], LAST_FRAME_TIMEOUT);
        }
        ensure!(!closing.is_err_and(|error| error.is_disconnected()), "the show ended on an internal fault");
        Ok(())
    }
}

fn wait_for(threads: &[JoinHandle<()>], timeout: Duration) {
    let start = Instant::now();
    while !threads.iter().all(JoinHandle::is_finished) && start.elapsed() < timeout {
        std::thread::sleep(STOP_POLL_INTERVAL / 10);
    }
}
