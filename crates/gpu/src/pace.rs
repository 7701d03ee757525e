//! Whether the renderer may wait.

/// Whether a tick waits for work that is under way on another thread.
#[derive(Clone, Copy, PartialEq)]
pub enum Pace {
    /// Never waits. A late text or video keeps its previous picture, and a broken stage is left out.
    Live,
    /// Always waits, and a broken stage is an error.
    Offline,
    /// Waits, but reproduces what was late or broken in the recorded show.
    Replay,
}
