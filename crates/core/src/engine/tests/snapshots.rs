//! Snapshots, mutation and undo.

use super::*;

const TEXT: &str = "
scenes:
  - name: a  # first
    source: [solid]
    loop: [decay: { half_life: 2 }, swirl: { amount: 0 }]
    macros: { motion: { to: /fx/swirl/amount, range: [-100, 300] } }
  - { name: b, loop: [decay] }
";

/// Snapshot 1 is the file's scene, and snapshot 2, which plays, differs from that in a value of each kind.
fn with_two_snapshots() -> Rig {
    let mut rig = Rig::new(TEXT);
    rig.send_text("/snapshot/quantise", "off").send("/snapshot/store", &[1.0]);
    rig.send(HALF_LIFE, &[8.0]).send_text("/fx/solid/color", "black").send_text("/fx/swirl/edge", "wrap");
    rig.send("/snapshot/store", &[2.0]).run(9);
    rig
}

impl Rig {
    /// The half-life, the red, and whether the edge wraps.
    fn look(&mut self) -> (f64, f64, bool) {
        (self.after_glide(HALF_LIFE), self.number("/fx/solid/color/r"), self.name("/fx/swirl/edge") == "wrap")
    }

    fn recall(&mut self, slot: u8) -> &mut Self {
        self.send("/snapshot/recall", &[slot.into()])
    }
}

const FIRST: (f64, f64, bool) = (2.0, 1.0, false);
const SECOND: (f64, f64, bool) = (8.0, 0.0, true);

#[test]
fn a_recall_brings_back_every_value_of_its_own_scene_and_can_be_undone() {
    for mut rig in with_two_snapshots().resumed_and_reloaded() {
        assert_eq!((rig.send(AMOUNT, &[50.0]).recall(1).look(), rig.number(AMOUNT)), (FIRST, 0.0));
        assert_eq!((rig.send("/scene/undo", &[]).look(), rig.number(AMOUNT)), (SECOND, 50.0));
        assert_eq!(rig.recall(1).recall(0).recall(3).look(), FIRST);
        assert_eq!(rig.go("b").recall(2).after_glide(HALF_LIFE), 0.5);
        assert_eq!(rig.go("a").send("/snapshot/clear", &[2.0]).recall(2).look(), FIRST);
        assert_eq!(rig.recall(9).errors.len(), 1);
    }
}

#[test]
fn a_recall_waits_for_its_beat_or_bar_and_can_glide() {
    for (quantum, ticks) in [("beat", 21), ("bar", 111)] {
        let mut rig = with_two_snapshots();
        rig.send_text("/snapshot/quantise", quantum).send("/glide/snapshot/recall", &[1.0, 1.0]).run(5);
        assert_eq!(rig.reload(TEXT).run(ticks - 5).number(HALF_LIFE), 8.0);
        assert_near(rig.run(30).number(HALF_LIFE), 4.0);
    }
}

#[test]
fn the_morph_fader_blends_along_each_knobs_travel_and_is_one_step_to_undo() {
    for mut rig in with_two_snapshots().resumed_and_reloaded() {
        assert_eq!(rig.send("/snapshot/morph", &[0.0]).look(), FIRST);
        assert_eq!(rig.send("/snapshot/morph", &[0.5]).look(), (4.0, 0.5, true));
        assert_eq!(rig.send(HALF_LIFE, &[3.0]).look(), (3.0, 0.5, true));
        assert_eq!(rig.send("/glide/snapshot/morph", &[0.0, 1.0]).run(60).look(), FIRST);
        assert_eq!(rig.send("/scene/undo", &[]).look(), SECOND);
        assert_eq!(rig.send("/snapshot/b", &[1.0]).send("/snapshot/morph", &[1.0]).look(), FIRST);
    }
}

#[test]
fn saved_snapshots_read_back_the_same_however_the_scene_is_saved_afterwards() {
    let mut rig = with_two_snapshots();
    for half_life in [8.0, 2.0, 30.0] {
        let text = rig.send(HALF_LIFE, &[half_life]).save("/scene/save");
        assert!(text.contains("# first") && !rig.engine.unsaved_values(SetlistId::FIRST).memory.has_work());
        let mut later = Rig::new(&text);
        assert_eq!([1, 2].map(|slot| later.recall(slot).run(30).look()), [FIRST, SECOND], "{text}");
    }
    let mut later = Rig::new(&rig.send("/snapshot/clear", &[1.0]).save("/setlist/save"));
    assert_eq!(later.recall(1).run(30).look(), (30.0, 0.0, true));
}

#[test]
fn a_snapshot_follows_a_renamed_scene_and_gives_way_to_one_written_in_the_file() {
    let mut rig = with_two_snapshots();
    let text = TEXT.replace("a  # first", "z\n    snapshots: { 1: { /fx/decay/half_life: 5 } }");
    assert_eq!([1, 2].map(|slot| rig.reload(&text).recall(slot).look()), [(5.0, 1.0, false), SECOND]);
}

#[test]
fn mutations_stay_within_the_macros_ranges_and_near_what_is_written() {
    let mut rig = Rig::new(TEXT);
    let addresses = [AMOUNT, HALF_LIFE, "/fx/swirl/radius", "/fx/solid/mix"];
    let mut mutate =
        |amount| rig.send("/scene/mutation", &[amount]).send("/scene/mutate", &[]).each_after_glide(addresses);
    assert_eq!(mutate(0.0), [0.0, 2.0, 0.5, 1.0]);
    assert!((0.001..=3.0).contains(&mutate(0.01)[0].abs()));
    let all: Vec<_> = (0..100).map(|_| mutate(1.0)).collect();
    for [amount, half_life, radius, mix] in &all {
        assert!((-100.0..=300.0).contains(amount) && (1.48..=2.7).contains(half_life) && (*radius, *mix) == (0.5, 1.0));
    }
    assert!(all.iter().any(|[amount, ..]| *amount < -50.0) && all.iter().any(|[amount, ..]| *amount > 250.0));
}

#[test]
fn a_mutation_turns_a_hue_only_a_little_and_moves_defaults_where_there_are_no_macros() {
    let mut rig = Rig::new(
        "scenes: [{ name: a, post: [hue: { amount: 0 }], macros: { colour: { to: /fx/hue/amount, range: [0, 300] } } },
                  { name: b, loop: [swirl] }]",
    );
    rig.send("/scene/mutation", &[1.0]);
    let hues: Vec<_> =
        (0..50).map(|_| rig.send("/scene/mutate", &[]).each_after_glide(["/fx/hue/amount"])[0]).collect();
    assert!(hues.iter().all(|hue| (0.0..=25.0).contains(hue)) && hues.iter().any(|hue| *hue > 15.0));
    let [amount] = rig.go("b").send("/scene/mutate", &[]).each_after_glide([AMOUNT]);
    assert!(amount != 90.0 && (66.0..122.0).contains(&amount));
}

#[test]
fn undo_takes_back_each_mutation_in_turn_even_after_a_save() {
    let mut rig = Rig::new(TEXT);
    let mut states = vec![rig.send(AMOUNT, &[7.0]).each_after_glide([AMOUNT, HALF_LIFE])];
    states.extend((0..3).map(|_| rig.send("/scene/mutate", &[]).each_after_glide([AMOUNT, HALF_LIFE])));
    assert!(states.windows(2).all(|pair| pair[0][0] != pair[1][0] && pair[0][1] != pair[1][1]));
    rig.save("/scene/save");
    for mut rig in rig.resumed_and_reloaded() {
        rig.go("b").send("/scene/undo", &[]).go("a");
        for state in [2, 1, 0, 0] {
            assert_eq!(rig.send("/scene/undo", &[]).each_after_glide([AMOUNT, HALF_LIFE]), states[state]);
        }
    }
}

#[test]
fn a_learned_pad_and_those_after_it_recall_the_snapshots_and_its_mapping_keeps_the_glide() {
    let mut rig = with_two_snapshots();
    rig.send_text("/midi/learn", "/glide/snapshot/recall").midi([0x90, 36, 99]).midi([0x80, 36, 0]);
    assert_near(rig.midi([0x90, 36, 99]).midi([0x80, 36, 0]).run(60).number(HALF_LIFE), 4.0);
    assert_eq!(rig.midi([0x90, 37, 1]).midi([0x80, 37, 0]).run(120).look(), SECOND);
    assert!(rig.learned()[0].contains("notes: [36, 43]") && rig.learned()[0].contains("to: /glide/snapshot/recall"));
    assert_eq!(rig.engine.view(false).snapshots, [1, 2]);
}

#[test]
fn a_save_keeps_the_snapshots_of_the_scenes_that_it_does_not_write() {
    let mut rig = with_two_snapshots();
    assert_eq!(rig.go("b").save("/scene/save"), TEXT);
    assert_eq!([1, 2].map(|slot| rig.go("a").recall(slot).look()), [FIRST, SECOND]);
}

#[test]
fn a_morph_between_palettes_is_saved_and_resumed() {
    let snapshots = "{ 1: { /fx/palette/palette: [black, black] }, 2: { /fx/palette/palette: [white, red, white] } }";
    let mut rig = Rig::new(&format!("scenes: [{{ name: a, post: [palette], snapshots: {snapshots} }}]"));
    let red = |rig: &mut Rig| {
        let state = &rig.run(9).engine.state;
        state.param_state(state.target("/fx/palette/palette").unwrap()).list()[0]
    };
    assert_near(red(rig.send("/snapshot/morph", &[0.2])), 0.2);
    assert_near(red(&mut Rig::new(&rig.save("/scene/save"))), 0.2);
    for mut rig in rig.resumed_and_reloaded() {
        assert_near(red(&mut rig), 0.2);
        assert_eq!(red(rig.send("/snapshot/morph", &[1.0])), 1.0);
    }
}

#[test]
fn embedded_scenes_can_be_mutated_stored_and_undone_and_their_snapshots_saved() {
    for name in crate::setlist::embedded_names() {
        let names = Setlist::open(Path::new(name), &[]).unwrap().scene_names();
        // A setlist keeps 32 steps to undo.
        let mut rig =
            Rig::new(&format!("scenes: [{{ include: {name}, scenes: {:?} }}]", &names[..names.len().min(32)]));
        let values = |rig: &Rig| {
            let controls = rig.engine.state.params.setlists[0].scenes.iter().flatten().flat_map(|stage| &stage.params);
            controls.map(|control| control.param.value_to_json(&control.unmodulated_value())).collect::<Vec<_>>()
        };
        let in_each_scene = |rig: &mut Rig, address: &str| {
            let count = rig.engine.state.setlist().scenes.len();
            (0..count).for_each(|_| _ = rig.send(address, &[1.0]).send("/scene/next", &[]));
            values(rig)
        };
        let (written, mutated) = (values(&rig), in_each_scene(&mut rig, "/scene/mutate"));
        in_each_scene(&mut rig, "/snapshot/store");
        assert!(mutated != written && in_each_scene(&mut rig, "/scene/undo") == written, "{name}");
        let mut later = Rig::new(&rig.save("/setlist/save"));
        assert!(in_each_scene(later.send_text("/snapshot/quantise", "off"), "/snapshot/recall") == mutated, "{name}");
    }
}
