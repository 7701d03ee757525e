//! Set values, glides, modulation and macros.

use super::*;

#[test]
fn a_number_starts_to_move_at_once_and_a_switch_arrives_at_once() {
    let mut rig = Rig::new(SCENES);
    rig.send(HALF_LIFE, &[4.0]).send("/fx/solid/enabled", &[0.0]).send_text("/fx/swirl/edge", "wrap").run(1);
    assert!((0.51..3.9).contains(&rig.number(HALF_LIFE)));
    assert_eq!(rig.number("/fx/solid/enabled"), 0.0);
    assert_eq!(rig.engine.read("/fx/swirl/edge"), Some(Reading::Name("wrap")));
    assert_eq!(rig.run(8).number(HALF_LIFE), 4.0);
}

#[test]
fn values_are_clamped_and_knobs_follow_the_curve() {
    let mut rig = Rig::new(SCENES);
    assert_eq!(rig.send(HALF_LIFE, &[1e9]).after_glide(HALF_LIFE), 60.0);
    assert_near(rig.send("/knob/fx/decay/half_life", &[0.5]).after_glide(HALF_LIFE), (0.02f64 * 60.0).sqrt());
    assert_eq!(rig.send("/knob/master/trails", &[0.75]).after_glide(TRAILS), 4.0);
}

#[test]
fn a_colour_takes_text_numbers_and_parts() {
    let mut rig = Rig::new(SCENES);
    let color = |rig: &mut Rig| ["r", "g", "b", "a"].map(|part| rig.after_glide(&format!("/fx/solid/color/{part}")));
    assert_eq!(color(rig.send_text("/fx/solid/color", "#ff0000")), [1.0, 0.0, 0.0, 1.0]);
    assert_eq!(color(rig.send("/fx/solid/color", &[0.0, 0.5, 2.0, 0.25])), [0.0, 0.5, 1.0, 0.25]);
    assert_eq!(color(rig.send("/fx/solid/color/r", &[0.75])), [0.75, 0.5, 1.0, 0.25]);
}

#[test]
fn bad_messages_are_named_and_change_nothing() {
    let mut rig = Rig::new(SCENES);
    rig.send(HALF_LIFE, &[f64::NAN]).send(HALF_LIFE, &[f64::INFINITY]);
    rig.send_text(HALF_LIFE, "loud").send(HALF_LIFE, &[]).send("/fx/decay/halflife", &[1.0]);
    rig.send("/signal/bass", &[1.0]).send("/scene/go", &[9.0]).send_text("/fx/solid/mask", "a.png");
    assert_eq!((rig.after_glide(HALF_LIFE), rig.scene(), rig.errors.len()), (0.5, "a".into(), 8));
    assert!(rig.errors[4].ends_with("did you mean `/fx/decay/half_life`?"));
}

#[test]
fn scenes_wrap_ignore_releases_and_remember_what_was_set() {
    let mut rig = Rig::new(SCENES);
    rig.send(HALF_LIFE, &[7.0]);
    assert_eq!(rig.send("/scene/previous", &[]).scene(), "c");
    assert_eq!(rig.run(1).engine.read(HALF_LIFE), None);
    assert_eq!(rig.send("/scene/next", &[1.0]).send("/scene/next", &[0.0]).scene(), "a");
    assert_eq!(rig.run(1).number(HALF_LIFE), 7.0);
    assert_eq!(rig.send("/scene/go", &[2.0]).run(1).number(HALF_LIFE), 2.0);
    assert_eq!(rig.go("c").scene(), "c");
}

#[test]
fn modulation_moves_the_knob_and_leaves_the_set_value() {
    let mut rig = Rig::new(&format!("{SCENES}modulate: [{{ from: bass, to: {HALF_LIFE}, depth: 0.25 }}]"));
    rig.sound.bands = vec![0.0, 0.5];
    assert_near(rig.run(1).number(HALF_LIFE), 0.5 * 3000f64.powf(0.125));
    assert_near(rig.send("/master/reactivity", &[2.0]).after_glide(HALF_LIFE), 0.5 * 3000f64.powf(0.25));
    assert_near(rig.go("b").run(1).number(HALF_LIFE), 2.0 * 3000f64.powf(0.25));
    rig.sound.bands.clear();
    assert_eq!(rig.run(1).number(HALF_LIFE), 2.0);
}

#[test]
fn an_lfo_swings_both_ways_whatever_the_reactivity_or_tick_rate() {
    for tick_rate in [30, 120] {
        let modulate = "modulate: [{ from: sway, to: /fx/swirl/amount, depth: 0.1, bipolar: true }]";
        let signals = "signals: { sway: { lfo: sine, beats: 4 } }";
        let mut rig = Rig::with_scenes(&format!("{modulate}\ntick_rate: {tick_rate}\nbpm: 60\n{signals}"));
        rig.send("/master/reactivity", &[0.0]);
        assert_near(rig.run(tick_rate + 1).number(AMOUNT), 144.0);
        assert_near(rig.run(2 * tick_rate).number(AMOUNT), -144.0);
    }
}

#[test]
fn no_beat_is_lost_and_each_fires_a_trigger_once() {
    let mut rig = Rig::new(&format!("{SCENES}bpm: 137\nmodulate: [{{ from: beat, to: /master/clear }}]"));
    let (mut pulses, mut clears) = (0, 0);
    for _ in 0..3600 {
        pulses += u32::from(rig.run(1).number("/signal/beat") == 1.0);
        clears += u32::from(rig.engine.plan().clear);
        assert_near(rig.number("/signal/phase"), rig.number("/tempo/beat").fract());
    }
    assert_eq!((pulses, clears), (137, 137));
}

#[test]
fn a_freeze_holds_the_picture_while_control_and_tempo_go_on() {
    let mut rig = Rig::new(SCENES);
    rig.run(1).apply(Command::Toggle("/master/freeze")).send("/master/clear", &[]).send("/scene/next", &[]);
    rig.send("/master/brightness", &[0.5]).run(30);
    let plan = rig.engine.plan();
    assert_eq!((plan.advances, rig.active()[0].scene.scene, plan.brightness), (false, 0, 0.5));
    assert_eq!(rig.number("/tempo/beat"), 1.0);
    let plan = rig.apply(Command::Toggle("/master/freeze")).run(1).engine.plan();
    assert_eq!((plan.advances, plan.active_scenes[0].active.scene.scene, plan.clear), (true, 1, true));
}

#[test]
fn a_macro_leaves_scenes_as_written_until_touched_and_then_follows_the_performer() {
    let mut rig = Rig::new(
        "scenes:
          - { name: a, loop: [zoom], macros: { motion: { to: /fx/zoom/amount, range: [0, 2] } } }
          - { name: b, loop: [swirl], macros: { motion: [{ to: /fx/swirl/amount, range: [100, 200] }] } }",
    );
    assert_eq!(rig.send("/scene/next", &[]).run(1).number(AMOUNT), 90.0);
    assert_eq!(rig.send("/macro/motion", &[0.5]).after_glide(AMOUNT), 150.0);
    assert_eq!(rig.send("/scene/next", &[]).run(1).number("/fx/zoom/amount"), 1.0);
}

#[test]
fn changing_a_speed_never_makes_the_picture_jump() {
    let mut rig = Rig::new("scenes: [{ name: a, post: [{ rotate: { amount: 0, spin: 90 } }] }]");
    let angle = |rig: &mut Rig| {
        let plan = &rig.engine.plan().active_scenes[0].stages[1];
        let effect = &rig.engine.state.params.setlists[0].scenes[0][1].effect;
        plan.uniforms[effect.fields.iter().position(|field| field.name == "spun").unwrap()]
    };
    let before = angle(rig.run(6030));
    let after = angle(rig.send("/fx/rotate/spin", &[-700.0]).run(1));
    assert!((before - 43.5).abs() < 1e-3 && (after - 45.0).abs() < 1e-3, "{before} then {after}");
}

#[test]
fn a_mistyped_address_never_suggests_one_that_writes_a_file() {
    let writing: Vec<_> = Global::ALL.iter().filter(|global| global.writes_a_file()).map(|to| to.address()).collect();
    for address in &writing {
        for typo in [format!("{address}x"), format!("/glide{}", &address[..address.len() - 1]), "/?x?".into()] {
            let mapping = format!("{SCENES}midi: [{{ cc: 1, to: '{typo}' }}]");
            let in_file = Setlist::parse("test.yaml", &mapping, Path::new(""), &[]).err().unwrap().to_string();
            let mut rig = Rig::new(SCENES);
            rig.send(&typo, &[1.0]).send_text("/midi/learn", &typo);
            assert_eq!(rig.errors.len(), 2);
            for error in rig.errors.iter().chain([&in_file]) {
                assert!(writing.iter().all(|address| !error.contains(&format!("`{address}`"))), "{error}");
            }
        }
    }
}

#[test]
fn a_strobe_stays_on_after_its_switch_until_the_picture_may_return() {
    let mut rig = Rig::new("scenes: [{ name: a, post: [strobe: { enabled: false }] }]");
    let is_active = |rig: &mut Rig| rig.engine.plan().active_scenes[0].stages[1].is_active;
    assert!(!is_active(rig.run(5)) && is_active(rig.send("/fx/strobe/enabled", &[1.0]).run(1)));
    assert!(is_active(rig.send("/fx/strobe/enabled", &[0.0]).run(10)) && !is_active(rig.run(30)));
}
