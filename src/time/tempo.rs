//! Counts beats over integer ticks, so that they never drift.

pub struct Tempo {
    tick_rate: f64,
    bpm: f64,
    /// The beat at which the tempo last changed.
    anchor: f64,
    ticks_since_anchor: u64,
}

impl Tempo {
    pub fn new(bpm: f64, tick_rate: f64) -> Self {
        Self { tick_rate, bpm, anchor: 0.0, ticks_since_anchor: 0 }
    }

    /// Beats so far.
    pub fn beat(&self) -> f64 {
        self.anchor + self.ticks_since_anchor as f64 * self.bpm / (60.0 * self.tick_rate)
    }

    /// Changes the speed without moving the beat.
    pub fn set_bpm(&mut self, bpm: f64) {
        if bpm != self.bpm {
            *self = Self { bpm, anchor: self.beat(), ticks_since_anchor: 0, ..*self };
        }
    }

    pub fn advance(&mut self, ticks: u64) {
        self.ticks_since_anchor += ticks;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_day_holds_exactly_its_beats_and_a_change_does_not_jump() {
        let mut tempo = Tempo::new(124.0, 60.0);
        tempo.advance(24 * 3600 * 60);
        assert_eq!(tempo.beat(), 124.0 * 60.0 * 24.0);
        tempo.set_bpm(60.0);
        tempo.advance(30);
        assert_eq!(tempo.beat(), 124.0 * 60.0 * 24.0 + 0.5);
    }
}
