//! Tests of the band levels and onsets, on synthetic sound.

use std::f32::consts::TAU;

use super::*;

const LEVEL: usize = 0;
const BASS: usize = 1;
const MID: usize = 2;
const TREBLE: usize = 3;
const KICK: usize = 4;
const SETTINGS: AnalysisSettings = AnalysisSettings { gain: 0.0, gate: -60.0, bpm: Some([65.0, 205.0]) };

/// Analyses a sound that is a function of time, and returns the result of each tick at 120 ticks per second.
fn analyse(rate: u32, seconds: f32, settings: AnalysisSettings, mut sound: impl FnMut(f32) -> f32) -> Vec<Sound> {
    let hertz = [None, Some([20.0, 200.0]), Some([200.0, 3000.0]), Some([3000.0, 16000.0]), Some([40.0, 110.0])];
    let mut analyser = Analyser::new(rate, &hertz.map(|hertz| Band { hertz, attack: 0.005, release: 0.12 }));
    let sample = |tick: u32| (f64::from(tick) * f64::from(rate) / 120.0).round() as u32;
    let mut process = |tick| {
        analyser.process((sample(tick)..sample(tick + 1)).map(|n| sound(n as f32 / rate as f32)), settings).clone()
    };
    (0..(seconds * 120.0) as u32).map(&mut process).collect()
}

fn sine(hertz: f32, t: f32) -> f32 {
    (std::f64::consts::TAU * f64::from(hertz) * f64::from(t)).sin() as f32
}

pub fn noise() -> impl FnMut() -> f32 {
    let mut state = 1u32;
    move || {
        state = state.wrapping_mul(1664525).wrapping_add(1013904223);
        (state >> 8) as f32 / (1 << 23) as f32 - 1.0
    }
}

fn highest(ticks: &[Sound], band: usize) -> f32 {
    ticks.iter().map(|sound| sound.bands[band]).fold(0.0, f32::max)
}

fn onset_times(ticks: &[Sound]) -> Vec<f32> {
    ticks.iter().enumerate().filter(|(_, sound)| sound.onset).map(|(tick, _)| (tick + 1) as f32 / 120.0).collect()
}

#[test]
fn each_band_responds_only_to_its_own_tone_at_any_sample_rate() {
    for rate in [22050, 44100, 48000, 96000, 192000] {
        for (hertz, loud) in [(60.0, BASS), (150.0, BASS), (300.0, MID), (1000.0, MID), (9000.0, TREBLE)] {
            let ticks = analyse(rate, 1.5, SETTINGS, |t| 0.5 * sine(hertz, t));
            for band in [BASS, MID, TREBLE] {
                let read = highest(&ticks[120..], band);
                let is_right = if band == loud { read > 0.95 } else { read < 0.05 };
                assert!(is_right, "{hertz} Hz at {rate}: band {band} is {read}");
            }
            assert_eq!(highest(&ticks[120..], KICK) > 0.1, hertz == 60.0, "{hertz} Hz at {rate}");
        }
    }
}

#[test]
fn a_quiet_bass_reaches_full_range_within_seconds_of_a_loud_one() {
    let mut hiss = noise();
    let ticks = analyse(48000, 7.0, SETTINGS, |t| if t < 1.0 { 0.5 } else { 0.01 } * sine(55.0, t) + 0.002 * hiss());
    assert!(ticks[200].bands[BASS] < 0.1);
    assert!(ticks[720].bands[BASS] > 0.9);
}

#[test]
fn hiss_and_a_dc_offset_count_as_silence() {
    for (offset, loudness) in [(0.3, 0.0), (0.0, 0.0005), (0.0, 0.005), (-0.1, 0.002)] {
        let mut hiss = noise();
        let ticks = analyse(44100, 4.0, SETTINGS, |_| offset + loudness * hiss());
        for band in [LEVEL, BASS, MID, TREBLE] {
            assert!(highest(&ticks[60..], band) < 0.02, "band {band} with offset {offset} and hiss {loudness}");
        }
        assert!(onset_times(&ticks[12..]).is_empty());
    }
}

#[test]
fn gain_and_gate_decide_what_counts_as_silence() {
    let level = |gain, gate| {
        highest(&analyse(48000, 1.0, AnalysisSettings { gain, gate, ..SETTINGS }, |t| 0.01 * sine(440.0, t)), LEVEL)
    };
    assert!(level(0.0, -60.0) > 0.95);
    assert_eq!(level(0.0, -30.0), 0.0);
    assert_eq!(level(-24.0, -60.0), 0.0);
    assert!(level(24.0, -30.0) > 0.95);
}

#[test]
fn a_click_registers_within_25_ms_and_a_bass_burst_within_50() {
    let delay = |ticks: Vec<Sound>, band| {
        (ticks.iter().position(|sound| sound.bands[band] > 0.5).unwrap() + 1) as f32 / 120.0 - 0.5
    };
    assert!(delay(analyse(48000, 1.0, SETTINGS, |t| f32::from((0.5..0.501).contains(&t))), LEVEL) < 0.025);
    assert!(delay(analyse(48000, 1.0, SETTINGS, |t| f32::from(t >= 0.5) * sine(60.0, t)), BASS) < 0.05);
}

#[test]
fn every_hit_gives_one_onset_even_over_a_drone() {
    for rate in [44100, 96000] {
        let mut hiss = noise();
        let ticks = analyse(rate, 4.5, SETTINGS, |t| {
            let since = t % 0.25;
            let kick = (TAU * (50.0 * since + 2.0 * (1.0 - (-40.0 * since).exp()))).sin() * (-since * 20.0).exp();
            let snare = hiss() * (-since * 40.0).exp();
            let drum = if t % 0.5 < 0.25 { 0.6 * kick } else { 0.3 * snare };
            0.15 * sine(220.0, t) + if t < 0.5 { 0.0 } else { drum }
        });
        let found: Vec<_> = onset_times(&ticks).into_iter().filter(|t| *t > 0.3).collect();
        assert_eq!(found.len(), 16, "{found:?}");
        assert!(found.iter().all(|t| t % 0.25 < 0.035), "{found:?}");
    }
}

#[test]
fn a_held_tone_has_one_onset_and_none_at_its_end() {
    for hertz in [45.0, 440.0] {
        let ticks = analyse(48000, 3.0, SETTINGS, |t| f32::from((0.5..2.003).contains(&t)) * 0.5 * sine(hertz, t));
        assert_eq!(onset_times(&ticks).len(), 1, "{hertz} Hz: {:?}", onset_times(&ticks));
    }
}

#[test]
fn extreme_samples_and_rates_leave_every_signal_in_range() {
    for rate in [1, 8000, 768000] {
        let mut extremes = [f32::NAN, f32::INFINITY, 1e30, -1e30, 0.0].into_iter().cycle();
        let settings = AnalysisSettings { gain: 40.0, gate: -90.0, ..SETTINGS };
        for sound in analyse(rate, 0.2, settings, |_| extremes.next().unwrap()) {
            assert!(sound.bands.iter().chain(&sound.shape.spectrum).all(|value| (0.0..=1.0).contains(value)));
            assert!(sound.shape.waveform.iter().all(|value| value.abs() <= 1.001));
        }
    }
}

#[test]
fn the_samples_keep_the_treble_that_the_waveform_loses() {
    let shape = analyse(48000, 1.0, SETTINGS, |t| 0.3 * sine(11_000.0, t)).pop().unwrap().shape;
    let peak = |points: &[f32]| points.iter().fold(0.0, |peak, point| point.abs().max(peak));
    assert!(peak(&shape.samples) > 0.7 && peak(&shape.waveform) < 0.5);
}

#[test]
fn relative_levels_are_1_for_a_steady_sound_at_any_volume_and_in_lasting_silence() {
    for volume in [0.02, 0.3] {
        let bass = |t: f32| if (4.0..4.2).contains(&t) { 2.0 } else { 1.0 } * sine(100.0, t);
        let sound = |t: f32| if (0.5..5.0).contains(&t) { volume * (bass(t) + sine(1000.0, t)) } else { 0.0 };
        let ticks = analyse(48000, 9.0, SETTINGS, sound);
        for (seconds, expected) in
            [(0.2, [1.0, 1.0]), (3.9, [1.0, 1.0]), (4.15, [1.9, 1.0]), (5.9, [0.0, 0.0]), (8.9, [1.0, 1.0])]
        {
            let RelativeLevels { now, smoothed } = ticks[(seconds * 120.0) as usize].relative;
            let is_near =
                |levels: [f32; 3]| levels.iter().zip(expected).all(|(level, expected)| (level - expected).abs() < 0.1);
            assert!(is_near(now) && is_near(smoothed), "{seconds}: {now:?} {smoothed:?}");
        }
    }
}
