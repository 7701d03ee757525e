//! Addresses under `/cue`, variations, and previews.

use super::*;
use crate::{command::writes_a_file, setlist::VARIATIONS};

const SHOW: &str = r##"
fade: 0
signals: { slow: { lfo: sine, seconds: 1 } }
post: [tonemap]
scenes:
  - { name: a, source: [solid: { color: red }], loop: [decay: { half_life: 1 }] }
  - name: b
    source: [ring: { color: "#2060ff", arcs: 8 }, burst]
    loop: [decay: { half_life: 2 }, swirl: { amount: 40 }]
    modulate: [{ from: slow, to: /fx/swirl/amount, depth: 0.1 }, { from: beat, to: /fx/burst/spawn }]
    snapshots: { 2: { /fx/decay/half_life: 4 } }
midi: [{ cc: 1, to: /cue/fx/decay/half_life, range: [1, 5] }, { note: 1, to: /cue/scene/mutate }]
osc: [{ address: /keep, to: /cue/scene/save }]
"##;

impl Rig {
    fn cue(&mut self, scene: &str) -> &mut Self {
        self.send_text("/scene/cue", scene)
    }

    /// The set value in the scenes `a` and `b`.
    fn half_lives(&self) -> [f64; 2] {
        let view = self.engine.view(true);
        ["a", "b"].map(|scene| view.value(&format!("/scenes/{scene}{HALF_LIFE}")).unwrap()[0].number().unwrap())
    }

    fn preview(&self, scene: usize, variation: Option<usize>) -> ScenePreview {
        ScenePreview::new(self.engine.library().clone(), SetlistId::FIRST.scene(scene), variation)
    }

    /// Runs a tick and a step of the preview, and returns the preview's numbers.
    fn step(&mut self, preview: &mut ScenePreview) -> Vec<Vec<f32>> {
        self.run(1);
        self.engine.inform_preview(preview, &self.sound);
        self.engine.step_preview(preview, &self.sound, Size::new(16, 9), Seconds(0.1));
        numbers(preview.plan())
    }
}

fn numbers(plan: &Plan) -> Vec<Vec<f32>> {
    plan.scenes().flat_map(|scene| &scene.stages).map(|stage| stage.uniforms.clone()).collect()
}

#[test]
fn an_address_under_cue_acts_in_the_cued_scene_alone() {
    let mut rig = Rig::new(SHOW);
    rig.send("/cue/fx/decay/half_life", &[3.0]).send("/cue/fx/*/mix", &[0.5]).midi([0xB0, 1, 127]);
    rig.apply(Command::Reset("/cue/fx/decay/half_life".into()));
    assert!(rig.errors.len() == 3 && rig.errors.iter().all(|error| error.contains("needs a cued scene")));
    assert_eq!(rig.half_lives(), [1.0, 2.0]);

    rig.cue("b").run(1);
    assert_eq!(rig.send("/cue/fx/decay/half_life", &[3.0]).half_lives(), [1.0, 3.0]);
    assert_eq!(rig.send("/cue/glide/fx/d*/half_life", &[3.5, 2.0]).half_lives(), [1.0, 3.5]);
    assert_eq!(rig.midi([0xB0, 1, 127]).half_lives(), [1.0, 5.0]);
    assert_eq!(rig.apply(Command::Reset("/cue/fx/decay/half_life".into())).half_lives(), [1.0, 2.0]);
    assert_eq!(rig.send("/cue/snapshot/morph", &[1.0]).run(1).half_lives(), [1.0, 4.0]);
    let [live, mutated] = rig.midi([0x90, 1, 127]).half_lives();
    assert!(live == 1.0 && mutated != 4.0);
    assert_eq!(rig.send("/cue/scene/undo", &[]).half_lives(), [1.0, 4.0]);

    rig.send("/master/fx/tonemap/exposure", &[1.0]).send("/cue/scene/reset", &[]);
    assert_eq!((rig.half_lives(), rig.after_glide("/master/fx/tonemap/exposure")), ([1.0, 2.0], 1.0));
    assert!(rig.engine.cue_view().is_of_cue && rig.engine.cue_view().focus == 1 && rig.engine.view(false).focus == 0);
    assert_eq!(rig.errors.len(), 3, "{:?}", rig.errors);

    rig.send("/scene/crossfade", &[0.7]).run(30).send("/scene/uncue", &[]).run(30);
    assert!(rig.engine.cued().is_none() && !rig.engine.cue_view().is_of_cue && rig.active().len() == 1);
}

#[test]
fn no_pattern_saves_the_cued_scene() {
    let mut rig = Rig::new(SHOW);
    let saves = |rig: &mut Rig| {
        let saved = rig.engine.take_requests().into_iter().filter_map(|request| match request {
            Request::File(FileRequest::Save { scene, .. }) => scene,
            _ => None,
        });
        saved.collect::<Vec<_>>()
    };
    for pattern in ["/cue/scene/sav?", "/cue//save", "/cue/glide/scene/{save}", "/kee?", "/cue/kee?"] {
        assert!(saves(rig.cue("b").send(pattern, &[])).is_empty(), "{pattern}");
    }
    assert_eq!(saves(rig.send("/cue/scene/save", &[]).send("/keep", &[])), ["b", "b"]);
    assert!(writes_a_file("/cue/scene/save") && rig.engine.library().setlists[0].osc[0].action.writes_a_file());
}

#[test]
fn a_variation_becomes_what_its_preview_showed_and_can_be_undone() {
    let unchanged = Rig::new(SHOW).engine.unsaved_values(SetlistId::FIRST).values;
    let mut seen = Vec::new();
    for index in 0..VARIATIONS {
        let mut rig = Rig::new(SHOW);
        let offered = rig.cue("b").send("/scene/explore", &[]).step(&mut Rig::new(SHOW).preview(1, Some(index)));
        let mut rig = Rig::new(SHOW);
        rig.cue("b").send("/scene/explore", &[]).send("/cue/scene/variation", &[index as f64 + 1.0]);
        assert!(rig.engine.unsaved_values(SetlistId::FIRST).values != unchanged && rig.half_lives()[0] == 1.0);
        let [mut plain, mut next] = [None, Some(index)].map(|variation| rig.preview(1, variation));
        assert_eq!(rig.step(&mut plain), offered);
        assert!(rig.step(&mut next)[0] != offered[0] && !seen.contains(&offered[0]));
        assert_eq!(rig.send("/cue/scene/undo", &[]).half_lives(), [1.0, 2.0]);
        seen.push(offered[0].clone());
    }
    assert!(Rig::new(SHOW).send("/scene/variation", &[7.0]).errors[0].contains("from 1 to 6"));
}

#[test]
fn previews_go_on_under_a_freeze_and_never_change_the_show() {
    let [mut watched, mut plain] = [0; 2].map(|_| Rig::new(SHOW));
    let mut previews = [(1, None), (1, Some(2)), (0, Some(0))].map(|(scene, index)| watched.preview(scene, index));
    let commands = [
        ("/scene/cue", 2.0),
        ("/cue/fx/burst/spawn", 1.0),
        ("/cue/scene/variation", 3.0),
        ("/scene/crossfade", 0.5),
        ("/master/freeze", 1.0),
        ("/master/freeze", 0.0),
        ("/scene/crossfade", 1.0),
    ];
    for (address, number) in commands {
        watched.send(address, &[number]);
        plain.send(address, &[number]);
        let mut last = Vec::new();
        for _ in 0..10 {
            let [cue, ..] = previews.each_mut().map(|preview| watched.step(preview));
            assert!(cue != std::mem::replace(&mut last, cue.clone()), "the cue stands still after {address}");
            assert_eq!(numbers(watched.engine.plan()), numbers(plain.run(3).engine.plan()), "after {address}");
        }
    }
    assert!(watched.engine.resume_state() == plain.engine.resume_state() && watched.errors.is_empty());
}
