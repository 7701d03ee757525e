//! A stage's playback position in its clip.

/// The engine does not know a clip's length, so it counts free playback in seconds and beat-synced playback in loops.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Playhead {
    /// The tick in which the clip last started. It changes with every restart.
    pub start_tick: u64,
    /// The clip's seconds that were played freely.
    pub seconds: f64,
    /// The loops that were played in sync with the beat.
    pub loops: f64,
}

/// How far the show has moved since the previous tick, counting dropped ticks.
#[derive(Clone, Copy, Default)]
pub(crate) struct Elapsed {
    pub seconds: f64,
    pub beats: f64,
}

impl Playhead {
    /// The position in seconds, in a clip of `length` seconds. It does not wrap at the clip's end.
    pub fn position(self, length: f64) -> f64 {
        self.seconds + self.loops * length
    }

    /// With `beats` above 0, one loop of the clip takes that many beats.
    pub(crate) fn advance(&mut self, elapsed: Elapsed, speed: f64, beats: f64) {
        if beats > 0.0 {
            self.loops += speed.max(0.0) * elapsed.beats / beats.max(1.0 / 16.0);
        } else {
            self.seconds += speed.max(0.0) * elapsed.seconds;
        }
    }
}
