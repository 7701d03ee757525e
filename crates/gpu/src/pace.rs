//! Whether the renderer may wait.

/// Whether a tick waits for work that is under way on another thread.
#[derive(Clone, Copy, PartialEq)]
pub enum Pace {
    /// Never waits: what is late shows its previous picture, and a broken stage is left out.
    Live,
    /// Always waits, and a broken stage is an error.
    Offline,
    /// Waits, but what was late or broken in the recorded show is so again.
    Replay,
}
