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
        let mut player = Player::new(MAGNETS);
        player.send(pattern, &[1.0]).run(9);
        let moved =
            ["m", "m1", "m2", "m12"].map(|id| u8::from(player.number(&format!("/fx/{id}/x")) != 0.0).to_string());
        assert_eq!(
            (moved.concat().as_str(), player.complaints.len()),
            (expected, usize::from(expected == "0000")),
            "{pattern}"
        );
    }
    let mut player = Player::new(MAGNETS);
    assert!(player.send("/s*/save", &[]).engine.requests.is_empty());
}

#[test]
fn a_scene_is_prepared_by_its_name_its_number_or_its_name_as_an_address() {
    for scene in ["b c", "b_c", "2"] {
        let mut player = Player::new(MAGNETS);
        assert_eq!(player.send(&format!("/scenes/{scene}/fx/m1/x"), &[0.5]).constant_numbers("/fx/m1/x"), 0.0);
        assert_eq!(player.send("/scene/next", &[]).run(1).number("/fx/m1/x"), 0.5);
    }
}

#[test]
fn mappings_turn_knobs_press_buttons_and_pass_names_on() {
    let mut player = Player::new(&format!(
        "{SCENES}osc:
          - {{ address: /1/fader1, to: /master/trails }}
          - {{ address: /1/xy, to: /fx/swirl/x, range: [-1, 1] }}
          - {{ address: /1/xy, arg: 2, to: /fx/swirl/y, range: [0, 0.5] }}
          - {{ address: /1/push, to: /master/blackout, mode: toggle }}
          - {{ address: /1/b, to: /scene/go, value: b }}
          - {{ address: /1/go, to: /scene/go }}
          - {{ address: /1/next, to: /scene/next }}"
    ));
    assert_eq!(player.send("/1/fader?", &[0.75]).constant_numbers("/master/trails"), 4.0);
    assert_eq!(
        (player.send("/1/xy", &[0.25, 1.0]).constant_numbers("/fx/swirl/x"), player.number("/fx/swirl/y")),
        (-0.5, 0.5)
    );
    assert_eq!(player.send("/1/push", &[1.0]).send("/1/push", &[0.0]).constant_numbers("/master/blackout"), 1.0);
    let report: HashMap<_, _> = player.engine.report().into_iter().collect();
    assert_eq!(report["/1/xy"], [0.25, 1.0].map(Arg::Number));
    assert_eq!(player.send("/1/b", &[]).send("/1/xy", &[0.0, 0.0]).scene(), "b");
    assert_eq!(player.say("/1/go", "c").send("/1/next", &[]).send("/1/next", &[0.0]).scene(), "a");
    assert!(player.complaints.is_empty(), "{:?}", player.complaints);
}

#[test]
fn controllers_are_told_the_set_value_and_where_an_untouched_macro_stands() {
    let mut player = Player::new(
        "scenes:
          - name: a
            loop: [zoom: { amount: 0.5 }]
            modulate: [{ id: pump, from: beat, to: /fx/zoom/amount, depth: 0.1 }]
            macros: { motion: { to: /fx/zoom/amount, range: [0, 2] } }",
    );
    let report: HashMap<_, _> = player.run(1).engine.report().into_iter().collect();
    let told = ["/fx/zoom/amount", "/macro/motion", "/mod/pump/depth", "/signal/beat", "/knob/master/trails"]
        .map(|address| report[address][0].clone());
    assert_eq!(told, [0.5, 0.25, 0.1, 1.0, 0.5].map(Arg::Number));
    assert_eq!(report["/scene/go"], [Arg::Text("a".into())]);
    assert!(player.number("/fx/zoom/amount") > 0.5 && !report.contains_key("/scene/next"));
}

#[test]
fn a_number_with_a_fraction_names_its_scene_or_none() {
    let mut player =
        Player::new("scenes: [{ name: '1' }, { name: '1.1' }, { name: '1.5' }, { name: '2.0' }, { name: x }]");
    let numbers = [1.5, 1.1f32.into(), 2.0, 1.0, 5.000001, 1.7];
    assert_eq!(numbers.map(|number| player.send("/scene/go", &[number]).scene()), ["1.5", "1.1", "2.0", "1", "x", "x"]);
    assert!(matches!(&player.complaints[..], [only] if only.contains("no scene `1.7`")));
}

#[test]
fn surplus_arguments_are_named_and_the_first_still_act() {
    let mut player = Player::new(SCENES);
    assert_eq!(player.send(HALF_LIFE, &[2.0, 3.0]).constant_numbers(HALF_LIFE), 2.0);
    player
        .send("/knob/master/trails", &[1.0, 0.0])
        .send("/fx/solid/color/r", &[0.5, 0.5])
        .send("/master/clear", &[1.0; 3]);
    assert_eq!(player.send("/fx/solid/color", &[1.0; 4]).send("/scene/go", &[2.0, 3.0]).scene(), "b");
    assert!(
        player.complaints.len() == 5 && player.complaints.iter().all(|said| said.contains("the others are ignored"))
    );
}

#[test]
fn a_pattern_follows_the_scene_and_a_reload() {
    let mut player = Player::new(SCENES);
    player.send("/fx/*/mix", &[0.5]).reload(&SCENES.replace("[solid]", "[solid, dot]")).send("/fx/*/mix", &[0.25]);
    assert_eq!(player.constant_numbers("/fx/dot/mix"), 0.25);
    assert_eq!(player.say("/scene/go", "b").send("/fx/*/mix", &[0.75]).constant_numbers("/fx/decay/mix"), 0.75);
}
