//! `BeatClock`: counts beats at the tempo that the performer, a MIDI clock, the beat tracker or Link gives.

use super::{
    bar_finder::{BarFinder, Start},
    clock::TickClock,
};
use crate::{
    analysis::DetectedBeat,
    setlist::{BPM, TempoSource},
    time::{BEATS_PER_PHRASE, BeatGrid, Beats, MidiClock, Seconds, TapTempo, Tempo},
};

/// Added to a count of beats or cycles, so that one that ends exactly on a tick is not a rounding error late.
pub const ROUNDING: f64 = 1e-9;
/// The time constant with which the counted beats move onto those of the beat tracker.
const STEERING: Seconds = Seconds(0.2);
/// The same after a cut, and for how long that holds.
const STEERING_AFTER_CUT: Seconds = Seconds(0.07);
const CUT_RECOVERY: Seconds = Seconds(0.5);
/// A quantised change that is requested at most this long after a beat was meant for that beat.
const GRACE: Seconds = Seconds(0.06);

pub struct BeatClock {
    pub tempo: Tempo,
    taps: TapTempo,
    midi_clock: MidiClock,
    /// The position at the last tick, and at the tick before. Both are -1 at first.
    pub position: Beats,
    previous: Beats,
    /// Where the last `/tempo/downbeat` fell, or the beat tracker has found a phrase. Phrases count from there.
    phrase_start: Beats,
    pub bars: BarFinder,
    /// The beats that the count has skipped to reach the bar that `bars` found: in the last tick, and in all.
    pub skipped: Beats,
    all_skipped: Beats,
    /// When the beat tracker last reported a cut.
    cut_at: Option<Seconds>,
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
            bars: BarFinder::default(),
            skipped: Beats(0.0),
            all_skipped: Beats(0.0),
            cut_at: None,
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

    /// How far the last tick was through a stretch of `length` beats, from 0 to 1. They count from the phrase's start.
    pub fn progress(&self, length: Beats) -> f64 {
        ((self.position.0 - self.phrase_start.0) / length.0 + ROUNDING).rem_euclid(1.0)
    }

    /// The position without the skipped beats, by which lengths are measured.
    pub fn steady_position(&self) -> Beats {
        Beats(self.position.0 - self.all_skipped.0)
    }

    /// How far the beats of `source` can be trusted, from 0 to 1.
    pub fn confidence(&self, source: TempoSource, now: Seconds) -> f64 {
        match source {
            TempoSource::Manual | TempoSource::Link => 1.0,
            TempoSource::Midi => self.midi_clock.is_running_at(now.0).into(),
            TempoSource::Auto => self.bars.confidence(),
        }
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
        self.skipped = Beats(0.0);
        // On a beat the whole part of the count changes anyway, so a new number shows no extra beat.
        if self.crossed(Beats(1.0))
            && let Some(start) = self.bars.take_start(self.tempo.grid, now)
        {
            self.renumber(start);
        }
    }

    fn renumber(&mut self, Start { beat, period }: Start) {
        let (skipped, start) = self.tempo.start_bar_at(beat, period);
        // The tick before moves too, so that the beats in between are not crossed. After `/tempo/half` the count may move
        // by part of a beat, and this tick still crosses the beat that it was due to.
        self.previous.0 += skipped.floor();
        self.position.0 += skipped;
        self.skipped = Beats(skipped);
        self.all_skipped.0 += skipped;
        // An origin that fits stays, since the autopilot may count longer phrases from it.
        let length = self.tempo.scaled(period).min(BEATS_PER_PHRASE);
        if period == BEATS_PER_PHRASE && (start - self.phrase_start.0).rem_euclid(length) != 0.0 {
            self.phrase_start = Beats(start + ((self.position.0 - start) / length + ROUNDING).floor() * length);
        }
    }

    /// Takes the beat tracker's tempo, and steers toward its beats, brought forward by `latency`. Call it in every
    /// tick, with `None` unless the tracker has a beat and gives the tempo.
    pub fn follow_audio(&mut self, detected: Option<DetectedBeat>, latency: Seconds, clock: &TickClock) {
        let (Seconds(now), dt) = (clock.now, clock.tick_rate().recip());
        // The sound runs to this tick's end, and the tick whose picture is nearest to a beat should show it.
        let grid = |detected: DetectedBeat| BeatGrid {
            seconds: now - dt / 2.0 - latency.0,
            beat: detected.phase,
            bpm: detected.bpm,
        };
        if self.bars.listen(detected.map(|detected| (detected, grid(detected))), clock.now) {
            self.cut_at = Some(clock.now);
        }
        let Some(tracked) = detected.map(grid) else { return };
        let is_after_cut = self.cut_at.is_some_and(|cut_at| clock.now - cut_at < CUT_RECOVERY);
        let fraction = 1.0 - (-dt * clock.span() / if is_after_cut { STEERING_AFTER_CUT } else { STEERING }.0).exp();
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
        self.bars.mark(now);
    }
}
