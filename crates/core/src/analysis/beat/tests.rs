//! Tests of beat tracking, on synthetic drum loops.

use std::f64::consts::TAU;

use crate::analysis::{Analyser, AnalysisSettings, DetectedBeat, tests::noise};

const RATE: u32 = 16000;
const DEFAULT_BPM_RANGE: [f64; 2] = [65.0, 205.0];

/// One bar for the kick, the snare, the cymbal and the bass. A digit is a hit of that strength.
type Rhythm = [&'static str; 4];
const HOUSE: Rhythm = ["9...9...9...9...", "....7.......7...", "2.9.2.9.2.9.2.9.", "..7...7...7...7."];
const BREAKBEAT: Rhythm = ["9.6.......9..5..", "....9..3.3..9..3", "6.4.6.4.6.4.6.4.", "7.........7....."];
const ROCK: Rhythm = ["9.......9.7.....", "....9.......9...", "7.5.7.5.7.5.7.5.", "6.5.6.5.6.5.6.5."];
const SWING: Rhythm = ["5.....4.....", "...4.....4.2", "7..8.57..8.5", "7..7..7..7.."];

/// The sound as a function of time. Every hit is a few milliseconds off, as a drummer's are.
fn drum_loop(rhythm: Rhythm, bpm: f64) -> impl FnMut(f64) -> f64 {
    let (mut hiss, mut last_hiss) = (noise(), 0.0);
    move |t| {
        let step = 240.0 / bpm / rhythm[0].len() as f64;
        let [kick, snare, cymbal, bass] = std::array::from_fn(|drum| {
            let hit = |number: usize| {
                let strength = char::from(rhythm[drum].as_bytes()[number % rhythm[drum].len()]).to_digit(10)?;
                let since = t - number as f64 * step - 0.004 * ((number * 7 + drum) as f64 * 2.4).sin();
                (since >= 0.0).then_some((since, f64::from(strength) / 9.0))
            };
            (0..=(t / step) as usize + 1).rev().find_map(hit).unwrap_or_default()
        });
        let decay = |(since, strength): (f64, f64), rate: f64| strength * (-rate * since).exp();
        let white = f64::from(hiss());
        let bright = white - std::mem::replace(&mut last_hiss, white);
        0.5 * decay(kick, 14.0) * (TAU * (50.0 * kick.0 + 2.0 * (1.0 - (-40.0 * kick.0).exp()))).sin()
            + 0.25 * decay(snare, 22.0) * (white + (TAU * 190.0 * snare.0).sin())
            + 0.06 * decay(cymbal, 30.0) * bright
            + 0.15 * decay(bass, 6.0) * ((TAU * 82.0 * bass.0).sin() + 0.4 * (TAU * 164.0 * bass.0).sin())
            + pad(t)
    }
}

fn pad(t: f64) -> f64 {
    [220.0, 277.0, 330.0].map(|hertz| 0.03 * (TAU * hertz * t).sin()).iter().sum()
}

/// The time and the detected beat at each tenth of a second.
fn track(seconds: u32, range: [f64; 2], mut sound: impl FnMut(f64) -> f64) -> Vec<(f64, Option<DetectedBeat>)> {
    let mut analyser = Analyser::new(RATE, &[]);
    let settings = AnalysisSettings { gain: 0.0, gate: -60.0, bpm: Some(range) };
    let mut samples = (0..).map(|n| sound(f64::from(n) / f64::from(RATE)) as f32);
    let tenth = |n| (f64::from(n) / 10.0, analyser.process(samples.by_ref().take(RATE as usize / 10), settings).beat);
    (1..=10 * seconds).map(tenth).collect()
}

/// The fraction of the results whose tempo is `bpm` times one of `octaves`, with a phase within 25 ms of the true one.
fn on_the_beat(found: &[(f64, Option<DetectedBeat>)], bpm: f64, octaves: &[f64]) -> f64 {
    let right = |t: f64, detected: DetectedBeat, octave: f64| {
        let off = t * bpm / 60.0 * octave.max(1.0) - detected.phase / octave.min(1.0);
        (detected.bpm / (bpm * octave) - 1.0).abs() < 0.01
            && (off - off.round()).abs() * 60.0 / (bpm * octave.max(1.0)) < 0.025
    };
    let at_any_octave = |t, detected| octaves.iter().any(|octave| right(t, detected, *octave));
    let hits = found.iter().filter(|(t, detected)| detected.is_some_and(|detected| at_any_octave(*t, detected)));
    hits.count() as f64 / found.len() as f64
}

#[test]
fn every_style_is_followed_from_70_to_200_bpm() {
    for (name, rhythm) in [("house", HOUSE), ("breakbeat", BREAKBEAT), ("rock", ROCK), ("swing", SWING)] {
        for bpm in [70.0, 87.0, 104.0, 122.0, 138.0, 156.0, 174.0, 200.0] {
            let found = track(16, DEFAULT_BPM_RANGE, drum_loop(rhythm, bpm));
            let octaves: &[f64] = if (100.0..160.0).contains(&bpm) { &[1.0] } else { &[0.5, 1.0, 2.0] };
            assert!(on_the_beat(&found[80..], bpm, octaves) > 0.95, "{name} at {bpm}: {:?}", found.last());
        }
    }
}

#[test]
fn a_bpm_range_resolves_half_and_double_tempo() {
    for (bpm, range) in [(70.0, [60.0, 100.0]), (174.0, [160.0, 190.0]), (200.0, [150.0, 220.0])] {
        assert!(on_the_beat(&track(14, range, drum_loop(BREAKBEAT, bpm))[80..], bpm, &[1.0]) > 0.95, "{bpm}");
    }
}

#[test]
fn the_beat_coasts_through_a_breakdown_and_through_silence() {
    for quiet in [pad, |_| 0.0] {
        let mut drums = drum_loop(HOUSE, 126.0);
        let found = track(42, DEFAULT_BPM_RANGE, |t| if (15.0..31.0).contains(&t) { quiet(t) } else { drums(t) });
        assert!(on_the_beat(&found[80..], 126.0, &[1.0]) > 0.98, "{:?}", &found[300..330]);
    }
}

#[test]
fn a_new_track_is_followed_within_seconds() {
    let (mut first, mut second) = (drum_loop(HOUSE, 122.0), drum_loop(ROCK, 140.0));
    let found = track(32, DEFAULT_BPM_RANGE, |t| if t < 20.0 { first(t) } else { second(t) });
    assert!(on_the_beat(&found[280..], 140.0, &[1.0]) > 0.95, "{:?}", &found[280..]);
}

#[test]
fn there_is_no_beat_in_silence_a_drone_or_noise() {
    let mut hiss = noise();
    let mut drone = |t: f64| (TAU * 220.0 * t).sin() * 0.2;
    for sound in [&mut drone as &mut dyn FnMut(f64) -> f64, &mut |_| 0.0, &mut |_| 0.2 * f64::from(hiss())] {
        assert!(track(12, DEFAULT_BPM_RANGE, sound).iter().all(|(_, detected)| detected.is_none()));
    }
}
