//! `BeatClock`: counts beats at the tempo that the performer, a MIDI clock, the beat tracker or Link gives.

use super::clock::TickClock;
use crate::{
    analysis::DetectedBeat,
    setlist::{BPM, TempoSource},
    time::{BeatGrid, Beats, MidiClock, Seconds, TapTempo, Tempo},
};

/// Added to a count of beats or cycles, so that one that ends exactly on a tick is not a rounding error late.
pub const ROUNDING: f64 = 1e-9;
/// The time constant with which the counted beats move onto those of the beat tracker.
const STEERING: Seconds = Seconds(0.2);
/// A quantised change that is requested at most this long after a beat was meant for that beat.
const GRACE: Seconds = Seconds(0.06);

pub struct BeatClock {
    pub tempo: Tempo,
    taps: TapTempo,
    midi_clock: MidiClock,
    /// The position at the last tick, and at the tick before. Both are -1 at first.
    pub position: Beats,
    previous: Beats,
    /// Where the last `/tempo/downbeat` fell. Phrases count from there.
    phrase_start: Beats,
}

impl BeatClock {
    pub fn new(bpm: f64) -> Self {
        let (position, previous) = (Beats(-1.0), Beats(-1.0));
        Self {
            tempo: Tempo::new(bpm),
            taps: TapTempo::default(),
            midi_clock: MidiClock::default(),
            position,
            previous,
            phrase_start: Beats(0.0),
        }
    }

    /// Whether the last tick reached or passed a multiple of `period`.
    pub fn crossed(&self, period: Beats) -> bool {
        self.crossed_from(Beats(0.0), period)
    }

    /// Whether a phrase of this length began in the last tick.
    pub fn began_phrase(&self, length: Beats) -> bool {
        self.crossed_from(self.phrase_start, length)
    }

    fn crossed_from(&self, origin: Beats, period: Beats) -> bool {
        let count = |Beats(position)| ((position - origin.0) / period.0 + ROUNDING).floor();
        count(self.position) != count(self.previous)
    }

    /// Whether a change that waits for a multiple of `quantum` may happen now, at `bpm`.
    pub fn is_on(&self, quantum: Option<Beats>, bpm: f64) -> bool {
        quantum.is_none_or(|quantum| (self.position.0 + ROUNDING).rem_euclid(quantum.0) * 60.0 / bpm <= GRACE.0)
    }

    /// Moves the position on to the tick that starts `now`.
    pub fn count(&mut self, now: Seconds) {
        self.previous = std::mem::replace(&mut self.position, Beats(self.tempo.count(now.0)));
    }

    /// Takes the beat tracker's tempo, and steers toward its beats, brought forward by `latency`.
    pub fn follow_audio(&mut self, detected: DetectedBeat, latency: Seconds, clock: &TickClock) {
        let (Seconds(now), dt) = (clock.now, clock.tick_rate().recip());
        // The sound runs to this tick's end, and the tick whose picture is nearest to a beat should show it.
        let tracked = BeatGrid { seconds: now - dt / 2.0 - latency.0, beat: detected.phase, bpm: detected.bpm };
        let fraction = 1.0 - (-dt / STEERING.0).exp();
        self.tempo.steer(BeatGrid { seconds: now, beat: tracked.beat_at(now), ..tracked }, fraction);
    }

    pub fn follow_midi_clock(&mut self, port: &str, message: [u8; 3], now: Seconds) {
        self.midi_clock.receive(port, message, now.0, &mut self.tempo);
    }

    /// The time of `session` counts from `now`.
    pub fn follow_link(&mut self, session: BeatGrid, now: Seconds) {
        self.tempo.follow(BeatGrid { seconds: now.0 + session.seconds, ..session });
    }

    /// Returns whether the tap set the tempo, which the first of a series does not.
    pub fn tap(&mut self, now: Seconds) -> bool {
        let Some(tapped) = self.taps.tap(now.0) else { return false };
        self.tempo.tap(BeatGrid { bpm: BPM.constrain(tapped.bpm), ..tapped });
        true
    }

    /// Starts a bar exactly `now`, or at the nearest beat while another source places the beats.
    pub fn downbeat(&mut self, source: TempoSource, now: Seconds) {
        let is_exact = match source {
            TempoSource::Manual => true,
            TempoSource::Midi => !self.midi_clock.is_running_at(now.0),
            TempoSource::Auto | TempoSource::Link => false,
        };
        self.phrase_start = Beats(self.tempo.downbeat(now.0, is_exact));
    }
}
