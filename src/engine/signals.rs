//! The value of each signal, tick by tick.

use crate::{
    analysis::Sound,
    setlist::{Follows, Period, Signal},
};

/// The time constant with which `onset` and `beat` fall.
const PULSE_SECONDS: f64 = 0.12;
/// Keeps a beat that falls on a tick from landing a rounding error after it.
const NUDGE: f64 = 1e-9;

pub struct Signals {
    states: Vec<State>,
    /// The beat that the last tick saw.
    pub beat: f64,
    started: bool,
}

#[derive(Clone, Copy, Default)]
struct State {
    value: f64,
    rose: bool,
}

impl Signals {
    pub fn new(signals: &[Signal]) -> Self {
        Self { states: vec![State::default(); signals.len()], beat: 0.0, started: false }
    }

    pub fn update(&mut self, signals: &[Signal], sound: &Sound, seconds: f64, beat: f64, dt: f64) {
        let on_beat = !self.started || (beat + NUDGE).floor() > (self.beat + NUDGE).floor();
        (self.beat, self.started) = (beat, true);
        let mut bands = sound.bands.iter();
        for (signal, state) in signals.iter().zip(&mut self.states) {
            // A pulse is 1 in the tick that sees it, and counts as rising even if the last has not fallen.
            let pulse = |now: bool| {
                let fallen = Some(state.value * (-dt / PULSE_SECONDS).exp()).filter(|value| *value > 1e-4);
                State { value: if now { 1.0 } else { fallen.unwrap_or(0.0) }, rose: now }
            };
            let level = |value: f64| State { value, rose: state.value < 0.5 && value >= 0.5 };
            *state = match signal.follows {
                Follows::Onset => pulse(sound.onset),
                Follows::Beat => pulse(on_beat),
                Follows::Band(_) => level(bands.next().map_or(0.0, |band| f64::from(*band))),
                Follows::Lfo { shape, period, phase } => {
                    let cycles = match period {
                        Period::Seconds(length) => seconds / length,
                        Period::Beats(length) => beat / length,
                    };
                    level(shape((cycles + phase + NUDGE).fract()))
                }
            };
        }
    }

    pub fn value(&self, signal: usize) -> f64 {
        self.states[signal].value
    }

    /// Whether the signal rose through 0.5 in this tick.
    pub fn rose(&self, signal: usize) -> bool {
        self.states[signal].rose
    }
}
