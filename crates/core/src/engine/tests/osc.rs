//! OSC patterns, mappings and feedback.

use super::*;

const MAGNETS: &str = "scenes:
  - { name: a, loop: [magnet: { id: m, x: 0 }, magnet: { id: m1 }, magnet: { id: m2 }, magnet: { id: m12 }] }
  - { name: b c, loop: [magnet: { id: m1 }] }";

#[test]
fn patterns_match_as_the_specification_says() {
    let patterns = [
        ("/fx/m[12]/x", "0110"),
        ("/fx/m*/x", "1111"),
        ("/fx/m?/x", "0110"),
        ("/fx/m[!1]/x", "0010"),
        ("/fx/m[0-2]2/x", "0001"),
        ("/fx/m{,12}/x", "1001"),
        ("/*/**2/x", "0011"),
        ("/fx//x", "1111"),
        ("/knob/fx/m1*/x", "0101"),
        ("/scenes/*/fx/m1/x", "0100"),
        ("/*/x", "0000"),
        ("/fx/m[!a]x", "0000"),
        ("/fx/m[1/x", "0000"),
    ];
    for (pattern, expected) in patterns {
        let mut rig = Rig::new(MAGNETS);
        rig.send(pattern, &[1.0]).run(9);
        let moved = ["m", "m1", "m2", "m12"].map(|id| u8::from(rig.number(&format!("/fx/{id}/x")) != 0.0).to_string());
        assert_eq!(moved.concat(), expected, "{pattern}");
        assert_eq!(rig.errors.len(), usize::from(expected == "0000"), "{pattern}");
    }
    let mut rig = Rig::new(MAGNETS);
    assert!(rig.send("/s*/save", &[]).engine.take_requests().is_empty());
}

#[test]
fn a_scene_is_prepared_by_its_name_its_number_or_its_name_as_an_address() {
    for scene in ["b c", "b_c", "2"] {
        let mut rig = Rig::new(MAGNETS);
        assert_eq!(rig.send(&format!("/scenes/{scene}/fx/m1/x"), &[0.5]).after_glide("/fx/m1/x"), 0.0);
        assert_eq!(rig.send("/scene/next", &[]).run(1).number("/fx/m1/x"), 0.5);
    }
}

#[test]
fn mappings_turn_knobs_press_buttons_and_pass_names_on() {
    let mut rig = Rig::new(&format!(
        "{SCENES}osc:
          - {{ address: /1/fader1, to: /master/trails }}
          - {{ address: /1/xy, to: /fx/swirl/x, range: [-1, 1] }}
          - {{ address: /1/xy, arg: 2, to: /fx/swirl/y, range: [0, 0.5] }}
          - {{ address: /1/push, to: /master/blackout, mode: toggle }}
          - {{ address: /1/b, to: /scene/go, value: b }}
          - {{ address: /1/go, to: /scene/go }}
          - {{ address: /1/next, to: /scene/next }}"
    ));
    assert_eq!(rig.send("/1/fader?", &[0.75]).after_glide(TRAILS), 4.0);
    assert_eq!((rig.send("/1/xy", &[0.25, 1.0]).after_glide("/fx/swirl/x"), rig.number("/fx/swirl/y")), (-0.5, 0.5));
    assert_eq!(rig.send("/1/push", &[1.0]).send("/1/push", &[0.0]).after_glide(BLACKOUT), 1.0);
    let report: HashMap<_, _> = rig.engine.osc_feedback().into_iter().collect();
    assert_eq!(report["/1/xy"], [0.25, 1.0].map(Arg::Number));
    assert_eq!(rig.send("/1/b", &[]).send("/1/xy", &[0.0, 0.0]).scene(), "b");
    assert_eq!(rig.send_text("/1/go", "c").send("/1/next", &[]).send("/1/next", &[0.0]).scene(), "a");
    assert!(rig.errors.is_empty(), "{:?}", rig.errors);
}

#[test]
fn controllers_are_told_the_set_value_and_where_an_untouched_macro_stands() {
    let mut rig = Rig::new(
        "scenes:
          - name: a
            loop: [zoom: { amount: 0.5 }]
            modulate: [{ id: pump, from: beat, to: /fx/zoom/amount, depth: 0.1 }]
            macros: { motion: { to: /fx/zoom/amount, range: [0, 2] } }",
    );
    let report: HashMap<_, _> = rig.run(1).engine.osc_feedback().into_iter().collect();
    let reported = ["/fx/zoom/amount", "/macro/motion", "/mod/pump/depth", "/signal/beat", "/knob/master/trails"]
        .map(|address| report[address][0].clone());
    assert_eq!(reported, [0.5, 0.25, 0.1, 1.0, 0.5].map(Arg::Number));
    assert_eq!(report["/scene/go"], [Arg::Text("a".into())]);
    assert!(rig.number("/fx/zoom/amount") > 0.5 && !report.contains_key("/scene/next"));
}

#[test]
fn a_number_with_a_fraction_names_its_scene_or_none() {
    let mut rig = Rig::new("scenes: [{ name: '1' }, { name: '1.1' }, { name: '1.5' }, { name: '2.0' }, { name: x }]");
    let numbers = [1.5, 1.1f32.into(), 2.0, 1.0, 5.000001, 1.7];
    assert_eq!(numbers.map(|number| rig.send("/scene/go", &[number]).scene()), ["1.5", "1.1", "2.0", "1", "x", "x"]);
    assert!(matches!(&rig.errors[..], [only] if only.contains("no scene `1.7`")));
}

#[test]
fn surplus_arguments_are_named_and_the_first_still_act() {
    let mut rig = Rig::new(SCENES);
    assert_eq!(rig.send(HALF_LIFE, &[2.0, 3.0]).after_glide(HALF_LIFE), 2.0);
    rig.send("/knob/master/trails", &[1.0, 0.0]).send("/fx/solid/color/r", &[0.5, 0.5]);
    rig.send("/master/clear", &[1.0; 3]);
    assert_eq!(rig.send("/fx/solid/color", &[1.0; 4]).send("/scene/go", &[2.0, 3.0]).scene(), "b");
    assert!(rig.errors.len() == 5 && rig.errors.iter().all(|said| said.contains("the others are ignored")));
}

#[test]
fn a_pattern_follows_the_scene_and_a_reload() {
    let mut rig = Rig::new(SCENES);
    rig.send("/fx/*/mix", &[0.5]).reload(&SCENES.replace("[solid]", "[solid, dot]")).send("/fx/*/mix", &[0.25]);
    assert_eq!(rig.after_glide("/fx/dot/mix"), 0.25);
    assert_eq!(rig.go("b").send("/fx/*/mix", &[0.75]).after_glide("/fx/decay/mix"), 0.75);
}
