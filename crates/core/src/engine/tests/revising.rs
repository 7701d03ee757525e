//! Reloads, and going on from an earlier run.

use super::*;

fn version(text: &str) -> Arc<SetlistLibrary> {
    Arc::new(SetlistLibrary::of_one(Setlist::parse("test.yaml", text, Path::new(""), &[]).unwrap()))
}

impl Player {
    pub(super) fn reload(&mut self, text: &str) -> &mut Self {
        self.engine.revise(version(text));
        self
    }

    pub(super) fn take_save(&mut self, text: &str) -> &mut Self {
        self.engine.revise_after_save(version(text));
        self
    }
}

#[test]
fn a_value_that_changed_in_the_file_wins_and_the_rest_stay_as_set() {
    let mut player = Player::new(SCENES);
    player
        .send(HALF_LIFE, &[7.0])
        .send("/fx/swirl/amount", &[50.0])
        .send("/scenes/b/fx/decay/half_life", &[9.0])
        .run(9);
    player.reload(
        &SCENES
            .replace("amount: 0", "amount: -20")
            .replace("[solid]", "[dot, solid]")
            .replace("scenes:", "bpm: 90\nscenes:"),
    );
    assert_eq!(
        [HALF_LIFE, "/fx/swirl/amount", "/tempo/bpm"].map(|address| player.constant_numbers(address)),
        [7.0, -20.0, 90.0]
    );
    assert_eq!(player.say("/scene/go", "b").constant_numbers(HALF_LIFE), 9.0);
}

#[test]
fn the_version_that_a_save_wrote_leaves_a_knob_that_has_moved_on() {
    let mut player = Player::new(SCENES);
    player.send("/fx/swirl/amount", &[100.0 / 3.0]).send("/scene/save", &[]).send("/fx/swirl/amount", &[80.0]);
    assert_eq!(
        player.take_save(&SCENES.replace("amount: 0", "amount: 33.3333")).constant_numbers("/fx/swirl/amount"),
        80.0
    );
}

#[test]
fn the_scene_that_plays_is_followed_when_it_moves_or_is_renamed_and_replaced_when_it_goes() {
    let scenes = |names: &str| {
        format!(
            "{{ fade: 1, scenes: [{}] }}",
            names.chars().map(|name| format!("{{ name: {name}, loop: [decay] }},")).collect::<String>()
        )
    };
    let mut player = Player::new(&scenes("abc"));
    player.run(1).say("/scene/go", "b").send(HALF_LIFE, &[5.0]).run(10);
    for (names, scene, active_scenes) in [("xcab", "b", 2), ("xcay", "y", 2), ("xy", "y", 1)] {
        let found = player.reload(&scenes(names)).constant_numbers(HALF_LIFE);
        assert_eq!(
            (player.scene().as_str(), found, player.engine.plan().active_scenes.len()),
            (scene, 5.0, active_scenes)
        );
    }
    assert_eq!(player.reload(&scenes("x")).run(1).scene(), "x");
    assert!(matches!(&player.engine.plan().active_scenes[..], [only] if only.active.weight == 1.0));
}

#[test]
fn a_later_run_goes_on_with_the_scene_and_every_kind_of_value_at_once() {
    let text = "post: [text]
scenes:
  - { name: a, loop: [decay, swirl], macros: { motion: [{ to: /fx/swirl/amount }, { to: /fx/decay/half_life }] } }
  - { name: b, fade: 5, source: [solid, noise], modulate: [{ id: m, from: bass, to: /fx/solid/mix }] }";
    let mut before = Player::new(text);
    before.send("/macro/motion", &[0.8]).send(HALF_LIFE, &[3.0]).say("/scene/go", "b").say("/scene/cue", "a");
    before.send("/fx/solid/color", &[0.1, 0.2, 0.3]).say("/fx/noise/style", "stars").say("/master/fx/text/text", "hi");
    before.send("/mod/m/depth", &[0.4]).send("/master/trails", &[4.0]).send("/tempo/bpm", &[99.0]).run(400);
    let (mut after, stored) = (Player::new(text), serde_json::to_string(&before.engine.memory()).unwrap());
    after.engine.resume(&serde_json::from_str(&stored).unwrap());
    let told = |player: &mut Player| {
        let moves = |address: &str| address.starts_with("/signal") || address == "/tempo/beat";
        player.engine.report().into_iter().filter(|(address, _)| !moves(address)).collect::<HashMap<_, _>>()
    };
    assert!(after.run(1).number("/master/trails") == 4.0 && told(&mut after) == told(&mut before));
    assert!(told(after.say("/scene/go", "a")) == told(before.say("/scene/go", "a")));
}

#[test]
fn glides_fades_and_the_tempo_keep_to_the_clock_while_ticks_are_dropped() {
    let mut player = Player::new("{ fade: 1, scenes: [{ name: a }, { name: b, loop: [decay] }] }");
    player.run(1).send("/scene/next", &[]).send(HALF_LIFE, &[5.0]);
    for _ in 0..5 {
        player.engine.skip(11);
        assert_eq!(player.run(1).number(HALF_LIFE), 5.0);
    }
    assert_eq!((player.engine.plan().active_scenes.len(), player.number("/tempo/beat")), (1, 2.0));
}

#[test]
fn a_macro_still_turns_a_setlist_that_is_first_played_after_a_resume() {
    let text = "scenes: [{ name: a, loop: [swirl], macros: { motion: { to: /fx/swirl/amount, range: [0, 100] } } }]";
    let [mut before, mut after] = [0; 2].map(|_| Player::with(&[text, text], Mappings::default()));
    after.engine.resume(&before.send("/macro/motion", &[0.25]).engine.memory());
    assert_eq!(after.send("/setlist/go", &[2.0]).constant_numbers("/fx/swirl/amount"), 25.0);
}
