//! LFOs, steps, samples and envelopes.

use super::*;

/// The signal `it` in each of the next ticks, of which there are 8 a beat and 16 a second.
fn values(rig: &mut Rig, ticks: usize) -> Vec<f64> {
    rig.trace("/signal/it", ticks)
}

fn with(signal: &str) -> Rig {
    let keys = if signal.contains("envelope") { "{ notes: [0, 127], to: /envelope/it }" } else { "" };
    let signals = format!("signals: {{ ramp: {{ lfo: saw, seconds: 1 }}, it: {signal} }}");
    Rig::with_scenes(&format!("tick_rate: 16\n{signals}\nmidi: [{keys}]"))
}

#[test]
fn each_kind_of_signal_has_its_expected_values() {
    let cases: [(&str, &[f64]); 9] = [
        ("{ lfo: triangle, beats: 0.5 }", &[0.0, 0.5, 1.0, 0.5, 0.0]),
        ("{ lfo: square, seconds: 0.25, width: 0.25 }", &[1.0, 0.0, 0.0, 0.0, 1.0]),
        ("{ lfo: pulse, beats: 0.25 }", &[1.0, 0.0625, 1.0]),
        ("{ steps: [1, 0.25, 0.5], beats: 0.25 }", &[1.0, 1.0, 0.25, 0.25, 0.5, 0.5, 1.0]),
        ("{ steps: [1, 0.5], seconds: 0.125, shape: gate }", &[1.0, 0.0, 0.5, 0.0]),
        ("{ steps: [1, 0], beats: 0.25, shape: glide }", &[1.0, 0.5, 0.0, 0.5]),
        ("{ sample: ramp, beats: 0.25 }", &[0.0, 0.0, 0.125, 0.125, 0.25]),
        ("{ sample: ramp, on: beat }", &[0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.5, 0.5]),
        ("{ envelope: { decay: { beats: 0.25 } }, on: beat }", &[1.0, 0.25, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0]),
    ];
    for (signal, expected) in cases {
        let found = values(&mut with(signal), expected.len());
        let is_near = found.iter().zip(expected).all(|(found, expected)| (found - expected).abs() < 1e-6);
        assert!(is_near, "{signal}: {found:?}");
    }
}

#[test]
fn random_and_drift_lfos_share_the_same_seeded_numbers() {
    let [held, drifting] =
        ["random", "drift"].map(|shape| values(&mut with(&format!("{{ lfo: {shape}, beats: 1 }}")), 800));
    let mut cycles = held.chunks(8).zip(drifting.chunks(8));
    assert!(cycles.all(|(held, drifting)| held[0] == held[7] && (held[0] - drifting[0]).abs() < 1e-6));
    assert!((0.4..0.6).contains(&(held.iter().sum::<f64>() / 800.0)) && held[0] != held[8]);
    assert!(drifting.windows(2).all(|pair| (pair[0] - pair[1]).abs() < 0.2));
}

#[test]
fn the_last_key_holds_an_envelope_at_its_velocity() {
    let mut rig = with("{ envelope: { attack: 0.125, decay: 0.125, sustain: 0.5, release: 0.125 } }");
    let rounded = |values: Vec<f64>| values.into_iter().map(|value| (value * 1e3).round() / 1e3).collect::<Vec<_>>();
    assert_eq!(rounded(values(rig.midi([0x90, 60, 127]), 5)), [0.5, 1.0, 0.625, 0.5, 0.5]);
    assert_eq!(rounded(values(rig.midi([0x90, 64, 127]).midi([0x80, 60, 0]), 5)), [0.75, 1.0, 0.625, 0.5, 0.5]);
    assert_eq!(rounded(values(rig.midi([0x80, 64, 0]), 3)), [0.125, 0.0, 0.0]);
    assert_eq!(rounded(values(rig.send("/envelope/it", &[0.5]), 2)), [0.25, 0.5]);
}

#[test]
fn a_depth_can_be_set_and_moved_by_another_signal() {
    let mut rig = Rig::new(&format!(
        "{SCENES}signals: {{ one: {{ steps: [1], beats: 1 }} }}
modulate:
  - {{ id: push, from: one, to: /fx/swirl/amount, depth: 0.1 }}
  - {{ from: bass, to: /mod/push/depth, depth: 0.25 }}"
    ));
    assert_near(rig.run(1).number(AMOUNT), 144.0);
    assert_near(rig.send("/mod/push/depth", &[-0.25]).after_glide(AMOUNT), -360.0);
    rig.sound.bands = vec![0.0, 1.0];
    assert_near(rig.run(1).number(AMOUNT), 360.0);
}

#[test]
fn a_rate_changes_the_speed_without_a_jump_and_a_whole_one_finds_the_beat_again() {
    let mut rig = Rig::with_scenes("signals: { it: { lfo: saw, beats: 4 } }");
    let mut phases = values(&mut rig, 1000);
    phases.extend(values(rig.send("/glide/signal/it/rate", &[4.0, 2.0]), 600));
    let speeds: Vec<_> = phases.windows(2).map(|pair| (pair[1] - pair[0]).rem_euclid(1.0) * 120.0).collect();
    assert!(speeds.iter().all(|speed| (0.7..5.1).contains(speed)), "{speeds:?}");
    assert!((speeds[1060] - 2.0).abs() < 0.6 && (speeds[1590] - 4.0).abs() < 1e-3);
    assert_near(rig.number("/signal/it"), rig.number("/tempo/beat").fract());
    assert!(!rig.save("/setlist/save").contains("rate"));
    for mut rig in rig.resumed_and_reloaded() {
        assert_near(rig.run(200).number("/signal/it"), rig.number("/tempo/beat").fract());
    }
}

#[test]
fn a_macro_is_a_signal_by_its_address_or_its_name_and_can_turn_a_rate() {
    let mut rig = Rig::with_scenes(
        "signals: { it: { lfo: saw, seconds: 1 } }
macros: { build: { to: /signal/it/rate, range: [1, 4] } }
modulate: [{ from: build, to: /fx/swirl/amount, depth: 0.1 }, { from: /macro/dim, to: /master/brightness, depth: -1 }]",
    );
    rig.send("/macro/build", &[0.5]).send("/macro/dim", &[0.25]);
    for mut rig in rig.resumed_and_reloaded() {
        assert_eq!(rig.each_after_glide([AMOUNT, "/master/brightness", "/signal/it/rate"]), [72.0, 0.75, 2.0]);
    }
}
