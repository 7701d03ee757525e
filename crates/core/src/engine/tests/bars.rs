//! The beat tracker's bars and phrases, and the performer's mark.

use proptest::sample::select;

use super::*;
use crate::analysis::DetectedBeat;

const BEAT: &str = "/tempo/beat";

/// A record, and what the tracker knows of it.
#[derive(Clone, Copy)]
pub(super) struct Record {
    pub bpm: f64,
    /// Its beat at time 0, counted from the start of a phrase.
    pub start: f64,
    pub knows_bar: bool,
    pub knows_phrase: bool,
    pub cuts: u32,
}

/// On the show's own beats, and one beat ahead in the bar.
pub(super) const RECORD: Record = Record { bpm: 120.0, start: 1.0, knows_bar: true, knows_phrase: false, cuts: 0 };
pub(super) const UNSURE: Record = Record { knows_bar: false, ..RECORD };

impl Record {
    fn beat_at(self, seconds: f64) -> f64 {
        self.start + seconds * self.bpm / 60.0
    }
}

impl Rig {
    /// Runs a tick, and returns the record's beat at its end.
    pub(super) fn hear(&mut self, record: Record) -> f64 {
        let beat = record.beat_at(self.engine.seconds().0 + self.engine.tick_rate().recip());
        self.sound.beat = Some(DetectedBeat {
            bpm: record.bpm,
            phase: beat.fract(),
            confidence: 0.75,
            beat_in_bar: record.knows_bar.then_some((beat % 4.0) as u8),
            bar_in_phrase: record.knows_phrase.then_some((beat / 4.0 % 8.0) as u8),
            cuts: record.cuts,
        });
        self.run(1);
        beat
    }

    fn hear_for(&mut self, record: Record, ticks: u32) -> &mut Self {
        (0..ticks).for_each(|_| _ = self.hear(record));
        self
    }

    /// Which of the record's beats, in a stretch of `length`, the count has at a multiple of four after two seconds.
    fn one(&mut self, record: Record, length: f64) -> f64 {
        let beat = self.hear_for(record, 120).hear(record);
        (beat - self.number(BEAT)).round().rem_euclid(length)
    }

    /// Which beat of the record's phrase the show's phrase starts on.
    fn phrase_start(&mut self, record: Record) -> f64 {
        let beat = self.hear_for(record, 120).hear(record);
        (beat - 32.0 * self.number("/signal/phrase")).round().rem_euclid(32.0)
    }
}

fn tracking(more: &str) -> Rig {
    Rig::with_scenes(&format!("bpm: auto\n{more}"))
}

#[test]
fn the_count_takes_any_bar_and_phrase_on_a_beat_and_never_goes_back() {
    let cases = (70.0..180.0, 0.0..32.0, -0.5..0.5, -8..8, select(&["", "half", "double"][..]), 0u32..200);
    crate::testing::check(150, cases, |(bpm, start, latency, nudges, octave, unsure): (f64, f64, f64, i32, _, _)| {
        let record = Record { bpm, start, knows_phrase: true, ..RECORD };
        let mut rig = tracking("");
        rig.send("/audio/latency", &[latency]).hear_for(Record { knows_bar: false, ..record }, unsure);
        for _ in 0..nudges.abs() {
            rig.send(if nudges > 0 { "/tempo/nudge/earlier" } else { "/tempo/nudge/later" }, &[]);
        }
        let scale = [("half", 0.5), ("double", 2.0)].into_iter().find(|(name, _)| *name == octave).map_or(
            1.0,
            |(name, scale)| {
                rig.send(&format!("/tempo/{name}"), &[]);
                scale
            },
        );
        rig.hear(record);
        for tick in 0..600 {
            let before = rig.number(BEAT);
            let heard = rig.hear(record) + (latency + 0.01 * f64::from(nudges) + 1.0 / 120.0) * bpm / 60.0;
            let (count, is_beat) = (rig.number(BEAT), rig.number("/signal/beat") == 1.0);
            assert!(count >= before && is_beat == (count.floor() > before.floor()), "{before} to {count}");
            assert!(is_beat || count - before < 0.3, "{before} to {count}");
            if tick > 300 {
                let off = |ours: f64, length: f64| ((ours - heard * scale) / length + 0.5).rem_euclid(1.0) - 0.5;
                assert!((4.0 * off(count, 4.0)).abs() < 0.02, "{count} at {heard}");
                assert!(off(32.0 * rig.number("/signal/phrase"), 32.0 * f64::min(scale, 1.0)).abs() < 0.007);
            }
        }
    });
}

#[test]
fn an_unsure_tracker_keeps_the_bar_and_the_phrase() {
    let mut rig = tracking("");
    assert_eq!(rig.one(UNSURE, 4.0), 1.0);
    let sure = Record { start: 13.0, knows_phrase: true, ..RECORD };
    assert_eq!((rig.one(sure, 4.0), rig.phrase_start(sure)), (0.0, 0.0));
    assert_eq!(rig.engine.view(false).bar_source, BarSource::Heard);
    rig.sound.structure.drop = true;
    let unsure = Record { knows_bar: false, ..sure };
    assert_eq!((rig.one(unsure, 4.0), rig.phrase_start(unsure)), (0.0, 0.0));
    assert_eq!(rig.engine.view(false).bar_source, BarSource::Counted);
}

#[test]
fn a_downbeat_wins_until_a_cut_or_follow_auto_but_not_a_new_input() {
    let record = Record { knows_phrase: true, cuts: 3, ..RECORD };
    let marked = || {
        let mut rig = tracking("");
        rig.hear_for(record, 152).send("/tempo/downbeat", &[]).hear_for(record, 200);
        assert_eq!((rig.one(record, 4.0), rig.phrase_start(record)), (2.0, 6.0));
        assert_eq!(rig.engine.view(false).bar_source, BarSource::Marked);
        rig
    };
    assert_eq!(marked().one(Record { cuts: 4, ..record }, 4.0), 0.0);
    assert_eq!(marked().send_text("/tempo/follow", "auto").phrase_start(record), 0.0);
    let mut rig = marked();
    rig.sound.beat = None;
    assert_eq!(rig.run(60).one(Record { cuts: 0, ..record }, 4.0), 2.0);
    assert_eq!(rig.one(Record { cuts: 1, ..record }, 4.0), 0.0);
}

#[test]
fn a_downbeat_before_the_tracker_has_the_music_is_given_to_its_beat() {
    // Its beat 7 is at 2 s.
    let record = Record { bpm: 174.0, start: 1.2, knows_phrase: true, cuts: 1, ..RECORD };
    let mut rig = tracking("");
    rig.run(121).send("/tempo/downbeat", &[]).run(240);
    assert_eq!((rig.one(record, 4.0), rig.phrase_start(record)), (3.0, 7.0));

    // The mark is on the new record's first beats, and the tracker follows the old one for up to four seconds more.
    for ticks_until_noticed in [90, 240] {
        let mut rig = tracking("");
        rig.hear_for(RECORD, 121).send("/tempo/downbeat", &[]).hear_for(RECORD, ticks_until_noticed);
        assert_eq!((rig.one(record, 4.0), rig.phrase_start(record)), (3.0, 7.0));
    }
}

#[test]
fn after_a_cut_the_show_is_on_the_beat_in_a_third_of_a_second() {
    for start in 0..10 {
        let (mut rig, next) = (tracking(""), Record { bpm: 140.0, start: f64::from(start) / 10.0, cuts: 1, ..RECORD });
        let heard = rig.hear_for(RECORD, 200).hear_for(next, 20).hear(next) + 140.0 / 60.0 / 120.0;
        let off = heard - rig.number(BEAT);
        assert!((off - off.round()).abs() < 0.01, "{off}");
    }
}

#[test]
fn a_new_bar_leaves_holds_gestures_and_waves_whole_and_fires_nothing_off_the_bar() {
    let signals = "signals: { sway: { lfo: sine, beats: 8 }, one: { lfo: pulse, beats: 4 } }\nquantise: bar";
    let mut rigs = [UNSURE, RECORD].map(|record| (tracking(signals), record));
    for (rig, _) in &mut rigs {
        rig.hear_for(UNSURE, 10).send("/gesture/bars", &[1.0]).send("/gesture/record", &[1.0]);
        for step in 1..=3 {
            rig.send(TRAILS, &[f64::from(step)]).hear_for(UNSURE, 20);
        }
        // The count is at 2.3. The next beat is number 3, or else the first of a bar.
        rig.go("b");
    }
    let (mut changed, mut fired) = ([None; 2], Vec::new());
    for tick in 70..900 {
        let sway = rigs[1].0.number("/signal/sway");
        for (index, (rig, record)) in rigs.iter_mut().enumerate() {
            rig.hear(*record);
            changed[index] = changed[index].or((rig.scene() == "b").then_some(tick));
        }
        let [(plain, _), (moved, _)] = &rigs;
        assert_eq!(moved.number(TRAILS), plain.number(TRAILS));
        assert!((moved.number("/signal/sway") - sway).abs() < 0.02);
        fired.extend((moved.number("/signal/one") == 1.0).then_some(tick));
    }
    assert_eq!((changed, &fired[..3]), ([Some(119), Some(89)], &[89, 209, 329][..]));
    let moved = &rigs[1].0;
    assert_near(moved.number("/signal/sway"), 0.5 + 0.5 * (moved.number(BEAT) / 8.0 * std::f64::consts::TAU).sin());

    // Here the count goes from 2.9 to 6, past a multiple of four.
    let (mut rig, late) = (tracking(signals), Record { start: 3.0, ..RECORD });
    rig.hear_for(UNSURE, 70).go("b");
    for _ in 70..149 {
        rig.hear(late);
        assert!(rig.scene() == "a" && rig.number("/signal/one") < 1.0);
    }
    assert_eq!((rig.hear_for(late, 1).scene(), rig.number(BEAT).floor()), ("b".into(), 8.0));

    let held = [UNSURE, late].map(|record| {
        let mut rig = tracking("hold: { beats: 8 }");
        (0..600).find(|_| rig.hear_for(record, 1).scene() == "b")
    });
    assert_eq!(held, [Some(239); 2]);
}
