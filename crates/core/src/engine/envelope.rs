//! `EnvelopeState`: one running attack, decay, sustain and release envelope.

use crate::{setlist::Envelope, stage_state::Firing, time::Seconds};

#[derive(Clone, Copy, Default)]
pub struct EnvelopeState {
    /// The last firing, whose velocity is the peak value.
    firing: Option<Firing>,
    is_held: bool,
    phase: Phase,
    /// How long the phase has run, and the value at which it started.
    elapsed: Seconds,
    from: f64,
    value: f64,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Phase {
    Attack,
    Decay,
    #[default]
    Release,
}

impl EnvelopeState {
    /// The attack starts from the present value, so firing again never makes the envelope jump.
    pub fn fire(&mut self, firing: Firing) {
        (self.firing, self.is_held) = (Some(firing), true);
        self.begin(Phase::Attack, self.value);
    }

    fn begin(&mut self, phase: Phase, from: f64) {
        (self.phase, self.elapsed, self.from) = (phase, Seconds(0.0), from);
    }

    /// Of several keys, only the last one that was pressed releases it.
    pub fn release(&mut self, pitch: Option<f64>) {
        self.is_held &= self.firing.is_some_and(|firing| firing.pitch != pitch);
    }

    pub fn advance(&mut self, times: &Envelope, dt: Seconds, bpm: f64) -> f64 {
        let peak = self.firing.map_or(0.0, |firing| firing.velocity);
        // Without a sustain there is nothing to hold, and a short tap plays as a long one does.
        if self.phase == Phase::Decay && !self.is_held && times.sustain > 0.0 {
            self.begin(Phase::Release, self.value);
        }
        let (length, to) = match self.phase {
            Phase::Attack => (times.attack, peak),
            Phase::Decay => (times.decay, peak * times.sustain),
            Phase::Release => (times.release, 0.0),
        };
        self.elapsed.0 += dt.0;
        let left = (1.0 - self.elapsed.0 / length.seconds(bpm) - 1e-9).max(0.0);
        self.value = to + (self.from - to) * if self.phase == Phase::Attack { left } else { left * left };
        if self.phase == Phase::Attack && left == 0.0 {
            self.begin(Phase::Decay, peak);
        }
        self.value
    }
}
