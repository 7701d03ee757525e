//! What the main thread, the performance thread and the supervisor's link share about one run.

use std::{
    sync::atomic::{AtomicBool, AtomicU64, Ordering},
    time::Duration,
};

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
