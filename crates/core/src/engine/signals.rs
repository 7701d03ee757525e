//! The value of each signal, tick by tick.

use super::{
    envelope::Playing,
    tempo::{Beats, ROUNDING},
};
use crate::{
    random::random_unit,
    setlist::{Cycle, Follows, Signal, StepShape, Wave},
    stage_state::control::Firing,
};

/// The time constant with which `onset` and `beat` fall.
const PULSE_SECONDS: f64 = 0.12;

pub struct Signals(Vec<State>);

#[derive(Clone, Copy, Default)]
struct State {
    value: f64,
    rose: bool,
    /// The cycle or step that the last tick saw.
    cycle: Option<f64>,
    /// Gives each random signal its own numbers.
    seed: u64,
    envelope: Playing,
}

impl Signals {
    pub fn new(signals: &[Signal]) -> Self {
        let seed = |name: &str| name.bytes().fold(0u64, |seed, byte| seed.wrapping_mul(131) ^ u64::from(byte)) << 24;
        Self(signals.iter().map(|signal| State { seed: seed(&signal.name), ..State::default() }).collect())
    }

    /// Each signal goes on from the one of its name among those that `were`.
    pub fn succeed(&mut self, signals: &[Signal], old: &Self, were: &[Signal]) {
        for (state, signal) in self.0.iter_mut().zip(signals) {
            *state = were.iter().position(|was| was.name == signal.name).map_or(*state, |was| old.0[was]);
        }
    }

    /// A signal that follows one after it in the setlist sees that one's value of the tick before.
    pub fn update(
        &mut self,
        signals: &[Signal],
        onset: bool,
        bands: &mut impl Iterator<Item = f32>,
        seconds: f64,
        beats: &Beats,
        dt: f64,
    ) {
        for (index, signal) in signals.iter().enumerate() {
            let mut state = self.0[index];
            let last = state.value;
            // A pulse is 1 in the tick that sees it, and counts as rising even if the last has not fallen.
            let pulse = |now: bool| {
                let fallen = Some(last * (-dt / PULSE_SECONDS).exp()).filter(|value| *value > 1e-4);
                (if now { 1.0 } else { fallen.unwrap_or(0.0) }, now)
            };
            let level = |value: f64| (value, last < 0.5 && value >= 0.5);
            // The number of the cycle, how far it has got, and whether it began in this tick.
            let mut place = |Cycle { period, phase }: Cycle| {
                let cycles = period.count(seconds, beats.beat) + phase + ROUNDING;
                (cycles.floor(), cycles.fract(), state.cycle.replace(cycles.floor()) != Some(cycles.floor()))
            };
            (state.value, state.rose) = match &signal.follows {
                Follows::Onset => pulse(onset),
                Follows::Beat => pulse(beats.began(1.0)),
                Follows::Band(_) => level(bands.next().map_or(0.0, f64::from)),
                Follows::Lfo { shape, cycle } => match (shape, place(*cycle)) {
                    (Wave::Pulse, (.., true)) => (1.0, true),
                    (_, (cycle, phase, _)) => {
                        level(wave(*shape, phase, |ahead| random_unit(state.seed.wrapping_add(cycle as u64 + ahead))))
                    }
                },
                Follows::Steps { values, shape, cycle } => {
                    let (step, phase, began) = place(*cycle);
                    let [now, next] = [0, 1].map(|ahead| values[(step as usize + ahead) % values.len()]);
                    match shape {
                        StepShape::Hold => level(now),
                        StepShape::Glide => level(glide(now, next, phase)),
                        _ if began => (now, now >= 0.5),
                        StepShape::Gate => (now * f64::from(phase < 0.5), false),
                        StepShape::Pulse => (now * dying(phase), false),
                    }
                }
                Follows::Sample { of, cycle } => level(if place(*cycle).2 { self.value(*of) } else { last }),
                Follows::SampleOn { of, on } => level(if self.rose(*on) { self.value(*of) } else { last }),
                Follows::Envelope { times, on } => {
                    match on.map(|on| self.0[on]) {
                        Some(on) if on.rose => state.envelope.fire(Firing { pitch: None, velocity: 1.0 }),
                        Some(on) if on.value < 0.5 => state.envelope.let_go(None),
                        _ => {}
                    }
                    level(state.envelope.advance(times, dt, beats.tempo.bpm()))
                }
            };
            self.0[index] = state;
        }
    }

    pub fn envelope(&mut self, signal: usize) -> &mut Playing {
        &mut self.0[signal].envelope
    }

    pub fn value(&self, signal: usize) -> f64 {
        self.0[signal].value
    }

    /// Whether the signal rose through 0.5 in this tick.
    pub fn rose(&self, signal: usize) -> bool {
        self.0[signal].rose
    }
}

/// `random` gives the number of this cycle, or of one that many later.
fn wave(shape: Wave, phase: f64, random: impl Fn(u64) -> f64) -> f64 {
    match shape {
        Wave::Sine => 0.5 + 0.5 * (phase * std::f64::consts::TAU).sin(),
        Wave::Triangle => 1.0 - (2.0 * phase - 1.0).abs(),
        Wave::Saw => phase,
        Wave::Fall => 1.0 - phase,
        Wave::Square { width } => f64::from(phase < width),
        Wave::Pulse => dying(phase),
        Wave::Random => random(0),
        Wave::Drift => glide(random(0), random(1), phase),
    }
}

fn dying(phase: f64) -> f64 {
    (1.0 - phase).powi(4)
}

fn glide(from: f64, to: f64, phase: f64) -> f64 {
    from + (to - from) * super::mixer::ease(phase)
}
