//! The length and the transition with which a scene arrives.

use super::*;
use crate::{files::Files, param::ParamValue};

const TEXT: &str = "
fade: 1
scenes: [{ name: a }, { name: b }, { name: c, fade: { seconds: 1, transition: { wipe: { softness: 0.5 } } } }]
";

impl Rig {
    /// How many ticks pass until only one scene is active.
    fn fade_ticks(&mut self) -> usize {
        (1..).find(|_| self.run(1).active().len() == 1).unwrap()
    }

    /// The effect of the transition in the plan, and how far that has come.
    fn transition(&self) -> Option<(&str, f64)> {
        let active = self.engine.plan().transition.as_ref()?.active;
        Some((&self.engine.library().scene(active.scene).stages[0].effect.name, active.weight))
    }
}

#[test]
fn a_glide_to_a_scene_fades_in_that_time_even_if_it_waits_for_the_bar() {
    let mut rig = Rig::of(&[TEXT, SCENES]);
    assert_eq!(rig.run(1).send_words("/glide/scene/go", "b 5").fade_ticks(), 300);
    assert_eq!(rig.send_words("/glide/scene/next", "1 beats").fade_ticks(), 30);
    assert_eq!(rig.send_words("/glide/scene/go", "1 0").fade_ticks(), 1);
    assert_eq!(rig.send_words("/glide/setlist/go", "2 2").fade_ticks(), 120);
    rig.send_text("/scene/quantise", "bar").send_words("/glide/scene/go", "b 3");
    assert_eq!((rig.changes(29), rig.fade_ticks()), (vec![480], 179));
}

#[test]
fn the_fade_knob_overrules_every_scene_down_to_a_cut_until_it_is_given_back() {
    let mut rig = Rig::of(&[TEXT, TEXT]);
    assert_eq!(rig.run(1).send("/scene/fade", &[0.0]).go("c").fade_ticks(), 1);
    assert_eq!(rig.send("/scene/fade", &[-0.0]).go("b").shares()[1], 1.0);
    assert_eq!(rig.send("/scene/fade", &[3.0]).send("/setlist/next", &[]).fade_ticks(), 180);
    rig.send_text("/scene/fade_mode", "beats").send("/scene/fade", &[4.0]);
    for mut rig in rig.resumed_and_reloaded() {
        assert_eq!(rig.run(1).go("b").fade_ticks(), 120);
        assert_eq!(rig.send_text("/scene/fade_mode", "scene").go("a").fade_ticks(), 60);
    }
}

#[test]
fn a_scene_arrives_by_its_own_transition_unless_one_is_chosen_for_the_night() {
    let mut rig = Rig::new(TEXT);
    assert_eq!(rig.run(1).go("b").run(30).transition(), None);
    let (name, weight) = rig.run(30).go("c").run(30).transition().unwrap();
    assert!(name == "wipe" && (weight - 0.5).abs() < 1e-6);
    assert_eq!(rig.run(30).transition(), None);
    rig.send_text("/scene/transition", "additive");
    for mut rig in rig.resumed_and_reloaded() {
        assert_eq!(rig.run(1).go("a").run(30).transition().unwrap().0, "additive");
        assert_eq!(rig.run(30).send_text("/scene/transition", "dissolve").go("c").run(30).transition(), None);
    }
}

#[test]
fn a_transition_follows_the_crossfader_and_outlasts_a_reload() {
    let mut rig = Rig::new(TEXT);
    rig.run(1).send_text("/scene/cue", "c").send("/scene/crossfade", &[0.5]).run(9);
    assert_eq!(rig.reload(TEXT).run(1).transition(), Some(("wipe", 0.5)));
    assert_eq!(rig.send("/scene/crossfade", &[0.0]).run(9).transition(), None);
}

#[test]
fn an_isf_transition_is_given_both_scenes_and_its_progress() {
    let inputs = r#"{ "NAME": "startImage", "TYPE": "image" }, { "NAME": "endImage", "TYPE": "image" },
        { "NAME": "progress", "TYPE": "float", "MIN": 0, "MAX": 2 }"#;
    let mut files = Files::default();
    files.put("Slide.fs".into(), format!("/*{{ \"INPUTS\": [{inputs}] }}*/ void main() {{}}").as_bytes().into());
    let text = TEXT.replace("wipe: { softness: 0.5 }", "isf: { file: Slide.fs }");
    let setlist = Setlist::parse_at("test.yaml", &text, &[], &mut files).unwrap();
    let stage = setlist.transitions[0].stages[0].clone();
    let [start, end, progress] = ["startImage", "endImage", "progress"].map(|name| stage.effect.param(name).unwrap());
    assert_eq!(
        [start, end].map(|image| stage.values[image].clone()),
        ["picture", "source"].map(|name| ParamValue::Text(name.into()))
    );

    let mut rig = Rig::playing(SetlistLibrary::of_one(setlist), Mappings::default());
    let running = rig.run(1).go("c").run(30).engine.state.scenes.mixer.transition.as_ref().unwrap();
    assert_near(running.stage.as_ref().unwrap().params[progress].value(), 1.0);
}
