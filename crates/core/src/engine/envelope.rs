//! An envelope in play.

use crate::{setlist::Envelope, stage_state::control::Firing};

#[derive(Clone, Copy, Default)]
pub struct Playing {
    /// The newest firing, from which it has its height.
    firing: Option<Firing>,
    held: bool,
    part: Part,
    /// The seconds that the part has run, and the value from which it started.
    elapsed: f64,
    from: f64,
    value: f64,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Part {
    Attack,
    Decay,
    #[default]
    Release,
}

impl Playing {
    /// It rises from where it stands, so firing it again never makes it drop.
    pub fn fire(&mut self, firing: Firing) {
        *self = Self { firing: Some(firing), held: true, part: Part::Attack, elapsed: 0.0, from: self.value, ..*self };
    }

    /// Of several keys, the last one pressed holds it.
    pub fn let_go(&mut self, pitch: Option<f64>) {
        self.held &= self.firing.is_some_and(|firing| firing.pitch != pitch);
    }

    pub fn advance(&mut self, times: &Envelope, dt: f64, bpm: f64) -> f64 {
        let height = self.firing.map_or(0.0, |firing| firing.velocity);
        // Without a sustain there is nothing to hold, and a short tap plays as a long one does.
        if self.part == Part::Decay && !self.held && times.sustain > 0.0 {
            (self.part, self.elapsed, self.from) = (Part::Release, 0.0, self.value);
        }
        let (length, to) = match self.part {
            Part::Attack => (times.attack, height),
            Part::Decay => (times.decay, height * times.sustain),
            Part::Release => (times.release, 0.0),
        };
        self.elapsed += dt;
        let left = (1.0 - self.elapsed / length.seconds(bpm) - 1e-9).max(0.0);
        self.value = to + (self.from - to) * if self.part == Part::Attack { left } else { left * left };
        if self.part == Part::Attack && left == 0.0 {
            (self.part, self.elapsed, self.from) = (Part::Decay, 0.0, height);
        }
        self.value
    }
}
