//! The beat in play, and who leads it.

use super::Engine;
use crate::{
    analysis::Sound,
    command::Global,
    playhead::Elapsed,
    setlist::{BPM, Leader},
    time::{Clock, Grid, Taps, Tempo},
};

/// Keeps a beat that falls on a tick from landing a rounding error after it.
pub const ROUNDING: f64 = 1e-9;
const NUDGE_SECONDS: f64 = 0.01;
/// The time constant with which our beats move onto those that are heard.
const STEERING_SECONDS: f64 = 0.2;

pub struct Beats {
    pub tempo: Tempo,
    taps: Taps,
    clock: Clock,
    /// The beats so far, as the newest tick sees them.
    pub beat: f64,
    /// As the tick before saw them.
    before: f64,
}

impl Beats {
    pub fn new(bpm: f64) -> Self {
        Self { tempo: Tempo::new(bpm), taps: Taps::default(), clock: Clock::default(), beat: -1.0, before: -1.0 }
    }

    /// Whether the newest tick is the first to see another group of that many beats.
    pub fn began(&self, beats: f64) -> bool {
        (self.beat / beats + ROUNDING).floor() != (self.before / beats + ROUNDING).floor()
    }
}

impl Engine {
    pub fn leader(&self) -> Leader {
        Leader::ALL[self.setting(Global::Follow) as usize]
    }

    pub fn bpm(&self) -> f64 {
        self.global(Global::Bpm)
    }

    /// A beat that has jumped, as to a new bar line, counts as having moved at its tempo.
    pub(crate) fn elapsed(&self) -> Elapsed {
        let seconds = (self.skipped + 1) as f64 / self.library.tick_rate;
        let (counted, steady) = (self.beats.beat - self.beats.before, seconds * self.bpm() / 60.0);
        Elapsed { seconds, beats: if (0.0..steady + 0.5).contains(&counted) { counted } else { steady } }
    }

    pub(crate) fn count_beats(&mut self, sound: &Sound, dt: f64) {
        if let Some(pulse) = sound.pulse.filter(|_| self.leader() == Leader::Auto) {
            // The sound runs to this tick's end, and the tick whose picture is nearest to a beat should show it.
            let seconds = self.now - dt / 2.0 - self.global(Global::Latency);
            let heard = Grid { seconds, beat: pulse.phase, bpm: pulse.bpm };
            self.beats.tempo.steer(
                Grid { seconds: self.now, beat: heard.beat_at(self.now), ..heard },
                1.0 - (-dt / STEERING_SECONDS).exp(),
            );
        }
        if self.leader() != Leader::Manual {
            self.set_at_once(Global::Bpm, self.beats.tempo.bpm());
        }
        self.beats.before = std::mem::replace(&mut self.beats.beat, self.beats.tempo.count(self.now));
    }

    pub(crate) fn hear_clock(&mut self, port: &str, message: [u8; 3]) {
        if self.leader() == Leader::Midi {
            self.beats.clock.hear(port, message, self.now, &mut self.beats.tempo);
        }
    }

    pub(crate) fn set_bpm(&mut self, bpm: f64) {
        self.beats.tempo.set_bpm(BPM.fit(bpm), self.now.max(self.seconds()));
        self.take_the_lead();
    }

    pub(crate) fn tap(&mut self) {
        if let Some(tapped) = self.beats.taps.tap(self.now) {
            self.beats.tempo.tap(Grid { bpm: BPM.fit(tapped.bpm), ..tapped });
            self.take_the_lead();
        }
    }

    /// The performer's tempo overrules the beat tracker's, and is proposed to Link. A MIDI clock that runs keeps its say.
    fn take_the_lead(&mut self) {
        self.set_at_once(Global::Bpm, self.beats.tempo.bpm());
        match self.leader() {
            Leader::Auto => self.set_at_once(Global::Follow, (Leader::Manual as u8).into()),
            #[cfg(feature = "link")]
            Leader::Link => self.requests.push(super::Request::LinkTempo(self.beats.tempo.bpm())),
            _ => {}
        }
    }

    pub(crate) fn downbeat(&mut self) {
        let exact = match self.leader() {
            Leader::Manual => true,
            Leader::Midi => !self.beats.clock.runs_at(self.now),
            Leader::Auto | Leader::Link => false,
        };
        self.beats.tempo.downbeat(self.now, exact);
    }

    pub(crate) fn nudge(&mut self, direction: f64) {
        self.beats.tempo.nudge(direction * NUDGE_SECONDS);
    }

    pub(crate) fn multiply_tempo(&mut self, factor: f64) {
        let bpm = self.setting(Global::Bpm) * factor;
        if BPM.fit(bpm) == bpm {
            self.beats.tempo.multiply(factor, self.now);
            self.set_at_once(Global::Bpm, bpm);
        }
    }
}
