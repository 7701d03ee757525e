//! Reloading, and resuming from an earlier run.

use super::*;

fn version(text: &str) -> Arc<SetlistLibrary> {
    Arc::new(SetlistLibrary::of_one(Setlist::parse("test.yaml", text, Path::new(""), &[]).unwrap()))
}

impl Rig {
    pub(super) fn reload(&mut self, text: &str) -> &mut Self {
        self.engine.reload(version(text));
        self
    }

    pub(super) fn reload_after_save(&mut self, text: &str) -> &mut Self {
        self.engine.reload_after_save(version(text));
        self
    }

    /// A later run that has resumed from this one, and this one after all its files were loaded again.
    pub(super) fn resumed_and_reloaded(mut self) -> [Self; 2] {
        let library = SetlistLibrary::clone(self.engine.library());
        let again = |old: &Arc<Setlist>| Arc::new(old.with_text(&old.text, &[], &mut old.files.clone()).unwrap());
        let (setlists, bus) = (library.setlists.iter().map(again).collect(), again(&library.bus));
        let library = SetlistLibrary { setlists, bus, ..library };
        let stored = serde_json::to_string(&self.engine.resume_state()).unwrap();
        let mut resumed = Self::playing(library.clone(), Mappings::default());
        resumed.engine.resume(&serde_json::from_str(&stored).unwrap());
        self.engine.reload(library.into());
        [resumed, self]
    }
}

#[test]
fn a_value_that_changed_in_the_file_wins_and_the_rest_stay_as_set() {
    let mut rig = Rig::new(SCENES);
    rig.send(HALF_LIFE, &[7.0]).send(AMOUNT, &[50.0]).send("/scenes/b/fx/decay/half_life", &[9.0]).run(9);
    let edited = SCENES.replace("amount: 0", "amount: -20").replace("[solid]", "[dot, solid]");
    rig.reload(&edited.replace("scenes:", "bpm: 90\nscenes:"));
    assert_eq!(rig.each_after_glide([HALF_LIFE, AMOUNT, "/tempo/bpm"]), [7.0, -20.0, 90.0]);
    assert_eq!(rig.go("b").after_glide(HALF_LIFE), 9.0);
}

#[test]
fn the_version_that_a_save_wrote_leaves_a_knob_that_has_moved_on() {
    let mut rig = Rig::new(SCENES);
    rig.send(AMOUNT, &[100.0 / 3.0]).send("/scene/save", &[]).send(AMOUNT, &[80.0]);
    assert_eq!(rig.reload_after_save(&SCENES.replace("amount: 0", "amount: 33.3333")).after_glide(AMOUNT), 80.0);
}

#[test]
fn the_scene_that_plays_is_followed_when_it_moves_or_is_renamed_and_replaced_when_it_goes() {
    let scenes = |names: &str| {
        let scenes: String = names.chars().map(|name| format!("{{ name: {name}, loop: [decay] }},")).collect();
        format!("{{ fade: 1, scenes: [{scenes}] }}")
    };
    let mut rig = Rig::new(&scenes("abc"));
    rig.run(1).go("b").send(HALF_LIFE, &[5.0]).run(10);
    for (names, scene, active_scenes) in [("xcab", "b", 2), ("xcay", "y", 2), ("xy", "y", 1)] {
        let found = rig.reload(&scenes(names)).after_glide(HALF_LIFE);
        assert_eq!((rig.scene().as_str(), found, rig.active().len()), (scene, 5.0, active_scenes));
    }
    assert_eq!(rig.reload(&scenes("x")).run(1).scene(), "x");
    assert!(matches!(&rig.engine.plan().active_scenes[..], [only] if only.active.weight == 1.0));
}

#[test]
fn a_resume_restores_the_scene_and_every_kind_of_value_without_a_glide() {
    let text = "post: [text]
scenes:
  - { name: a, loop: [decay, swirl], macros: { motion: [{ to: /fx/swirl/amount }, { to: /fx/decay/half_life }] } }
  - { name: b, fade: 5, source: [solid, noise], modulate: [{ id: m, from: bass, to: /fx/solid/mix }] }";
    let mut before = Rig::new(text);
    before.send("/macro/motion", &[0.8]).send(HALF_LIFE, &[3.0]).go("b").send_text("/scene/cue", "a");
    before.send("/fx/solid/color", &[0.1, 0.2, 0.3]).send_text("/fx/noise/style", "stars");
    before.send_text("/master/fx/text/text", "hi");
    before.send("/mod/m/depth", &[0.4]).send(TRAILS, &[4.0]).send("/tempo/bpm", &[99.0]).run(400);
    let (mut after, stored) = (Rig::new(text), serde_json::to_string(&before.engine.resume_state()).unwrap());
    after.engine.resume(&serde_json::from_str(&stored).unwrap());
    let reported = |rig: &mut Rig| {
        let moves = |address: &str| address.starts_with("/signal") || address == "/tempo/beat";
        rig.engine.osc_feedback().into_iter().filter(|(address, _)| !moves(address)).collect::<HashMap<_, _>>()
    };
    assert!(after.run(1).number(TRAILS) == 4.0 && reported(&mut after) == reported(&mut before));
    assert!(reported(after.go("a")) == reported(before.go("a")));
}

#[test]
fn glides_fades_and_the_tempo_keep_to_the_clock_while_ticks_are_dropped() {
    let mut rig = Rig::new("{ fade: 1, scenes: [{ name: a }, { name: b, loop: [decay] }] }");
    rig.run(1).send("/scene/next", &[]).send(HALF_LIFE, &[5.0]);
    for _ in 0..5 {
        rig.engine.skip(11);
        assert_eq!(rig.run(1).number(HALF_LIFE), 5.0);
    }
    assert_eq!((rig.active().len(), rig.number("/tempo/beat")), (1, 2.0));
}

#[test]
fn a_macro_still_turns_a_setlist_that_is_first_played_after_a_resume() {
    let text = "scenes: [{ name: a, loop: [swirl], macros: { motion: { to: /fx/swirl/amount, range: [0, 100] } } }]";
    let [mut before, mut after] = [0; 2].map(|_| Rig::of(&[text, text]));
    after.engine.resume(&before.send("/macro/motion", &[0.25]).engine.resume_state());
    assert_eq!(after.send("/setlist/go", &[2.0]).after_glide(AMOUNT), 25.0);
}
