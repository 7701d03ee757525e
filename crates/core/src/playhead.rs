//! Where a stage stands in its clip.

/// The engine does not know how long a clip is, so it counts what was played by the beat in turns.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Playhead {
    /// Changes whenever the clip starts again.
    pub take: u64,
    pub seconds: f64,
    pub turns: f64,
}

/// How far the show has moved since the tick before, dropped ticks included.
#[derive(Clone, Copy, Default)]
pub struct Elapsed {
    pub seconds: f64,
    pub beats: f64,
}

impl Playhead {
    /// The seconds from the start of a clip of that `length`, counted on through its loops.
    pub fn position(self, length: f64) -> f64 {
        self.seconds + self.turns * length
    }

    /// With `beats` above 0, one turn takes that many.
    pub(crate) fn advance(&mut self, elapsed: Elapsed, speed: f64, beats: f64) {
        if beats > 0.0 {
            self.turns += speed.max(0.0) * elapsed.beats / beats.max(1.0 / 16.0);
        } else {
            self.seconds += speed.max(0.0) * elapsed.seconds;
        }
    }
}
