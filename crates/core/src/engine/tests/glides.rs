//! Changes that are given a time with `/glide`.

use super::*;

const BRIGHTNESS: &str = "/master/brightness";

#[test]
fn a_glide_goes_evenly_along_the_knobs_travel_and_arrives_on_time() {
    let mut rig = Rig::new(SCENES);
    rig.send("/glide/master/brightness", &[0.0, 5.0]).send("/glide/fx/decay/half_life", &[8.0, 1.0]);
    for expected in [1.0, 2.0, 4.0, 8.0, 8.0] {
        assert_near(rig.run(15).number(HALF_LIFE), expected);
    }
    assert_near(rig.number(BRIGHTNESS), 0.75);
    assert_eq!(rig.run(225).number(BRIGHTNESS), 0.0);
}

#[test]
fn the_time_is_in_seconds_or_beats_or_else_that_of_the_mapping_or_the_master() {
    let halfway = |ticks, start: fn(&mut Rig) -> &mut Rig| {
        let mut rig = Rig::with_scenes("bpm: 90\nmidi: [{ cc: 1, to: /master/brightness, glide: { beats: 3 } }]");
        assert_near(start(&mut rig).run(ticks).number(BRIGHTNESS), 0.5);
        assert_eq!(rig.errors, [""; 0]);
    };
    halfway(120, |rig| rig.send_words("/glide/master/brightness", "0 6 beats"));
    halfway(30, |rig| rig.send_words("/glide/knob/master/brightness", "0 1 seconds"));
    halfway(30, |rig| rig.send("/glide/master/bright*", &[0.0, 1.0]));
    halfway(60, |rig| rig.midi([0xB0, 1, 0]));
    halfway(90, |rig| rig.send("/master/glide", &[3.0]).send("/glide/master/brightness", &[0.0]));
    halfway(1, |rig| rig.send("/glide/master/brightness", &[0.5, 0.0]));
    halfway(1, |rig| rig.send("/glide/master/brightness", &[0.5, -0.0]));
}

#[test]
fn a_new_value_takes_over_from_where_the_glide_has_come() {
    let mut rig = Rig::new(SCENES);
    rig.send("/glide/fx/swirl/amount", &[200.0, 2.0]).run(60);
    assert_near(rig.send("/glide/fx/swirl/amount", &[0.0, 1.0]).run(30).number(AMOUNT), 50.0);
    assert!((1.0..50.0).contains(&rig.send(AMOUNT, &[0.0]).run(1).number(AMOUNT)));
    assert_eq!(rig.after_glide(AMOUNT), 0.0);
}

#[test]
fn a_colour_glides_in_each_of_its_forms() {
    for words in ["#000000 2", "0 0 0 2", "0 0 0 1 2", "0 0 0 4 beats", "0 0 0", "black"] {
        let mut rig = Rig::new(SCENES);
        rig.send_words("/glide/fx/solid/color", words).run(60);
        let parts = ["r", "b", "a"].map(|part| rig.number(&format!("/fx/solid/color/{part}")));
        assert_eq!((parts, rig.errors.len()), ([0.5, 0.5, 1.0], 0), "{words}");
    }
}

#[test]
fn a_macro_and_the_tempo_glide() {
    let mut rig = Rig::with_scenes("macros: { motion: { to: /fx/swirl/amount, range: [0, 100] } }");
    rig.send("/glide/macro/motion", &[1.0, 2.0]).send("/glide/tempo/bpm", &[180.0, 2.0]).run(60);
    assert_eq!([AMOUNT, "/tempo/bpm"].map(|address| rig.number(address)), [50.0, 150.0]);
    assert!((rig.run(61).number("/tempo/beat") - 5.0).abs() < 0.02);
}

#[test]
fn a_glide_goes_on_while_its_scene_is_away_and_across_a_reload_and_a_resume_arrives_at_once() {
    let mut rig = Rig::new(SCENES);
    rig.send("/glide/fx/swirl/amount", &[400.0, 4.0]).run(30).go("b").run(60).go("a").run(30);
    let found = rig.resumed_and_reloaded().map(|mut rig| rig.run(60).number(AMOUNT));
    assert_eq!(found, [400.0, 300.0]);
}

#[test]
fn a_time_that_cannot_be_kept_is_refused() {
    let mut rig = Rig::new(SCENES);
    for words in ["0 -1", "0 1e9", "0 2 bars", "dim 2", ""] {
        rig.send_words("/glide/master/brightness", words);
    }
    rig.send("/glide/master/blackout", &[1.0, 2.0]).send("/glide/scene/save", &[]);
    assert_eq!((rig.each_after_glide([BRIGHTNESS, BLACKOUT]), rig.errors.len()), ([1.0, 0.0], 7));
    assert!(rig.engine.take_requests().is_empty());
}
