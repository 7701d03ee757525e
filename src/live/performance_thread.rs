//! Starts the performance thread, and waits a bounded time for its end.

use std::{
    sync::Arc,
    thread::JoinHandle,
    time::{Duration, Instant},
};

use anyhow::{Result, ensure};
use crossbeam_channel::Receiver;

use super::{
    performance::Performance,
    run_state::{CLOSE_TIMEOUT, LAST_FRAME_TIMEOUT, RunState, STOP_POLL_INTERVAL},
};
use crate::player::Player;

pub struct PerformanceThread {
    thread: JoinHandle<()>,
    /// After the last frame, receives the threads that are still closing files.
    closing: Receiver<Vec<JoinHandle<()>>>,
}

impl PerformanceThread {
    pub fn spawn(performance: Performance, player: Player, run: Arc<RunState>) -> Self {
        let (sender, closing) = crossbeam_channel::bounded(1);
        Self { thread: std::thread::spawn(move || performance.play(player, &run, &sender)), closing }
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
