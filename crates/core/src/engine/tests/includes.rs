//! Setlists that include others.

use super::*;
use crate::{diagnostic::Diagnostic, files::Files, setlist::Edit};

const PART: &str = "fade: 1
signals: { it: { steps: [1], beats: 1 } }
modulate: [{ from: it, to: /fx/swirl/amount, depth: 0.1 }]
scenes:
  - { name: x, loop: [decay, swirl: { amount: 0 }], snapshots: { 1: { /fx/decay/half_life: 9 } } }
  - { name: y, source: [wgsl: { file: rings.wgsl }] }
  - { name: z, loop: [decay] }
";

/// Loads `show/night.yaml`, beside a folder with `PART`, its effect, and a setlist with the text `other`.
fn load(night: &str, other: &str) -> anyhow::Result<Setlist> {
    let effect = include_str!("../../../../../tests/formats/effect-1.wgsl");
    let mut files = Files::default();
    for (name, text) in [("part.yaml", PART), ("other.yaml", other), ("rings.wgsl", effect)] {
        files.put(Path::new("show/sets").join(name), text.as_bytes().into());
    }
    Setlist::parse_at("show/night.yaml", night, &[], &mut files)
}

fn play(night: &str) -> Rig {
    Rig::playing(SetlistLibrary::of_one(load(night, "").unwrap()), Mappings::default())
}

#[test]
fn an_include_brings_all_scenes_or_those_named_from_a_file_or_an_embedded_setlist() {
    let names = |item: &str| {
        let night = format!("scenes: [{{ name: a }}, {{ include: {item} }}]");
        let setlist = load(&night, "scenes: [{ include: part.yaml, except: x }, { name: o }]").unwrap();
        assert_eq!(setlist.warnings, []);
        setlist.scene_names()[1..].concat()
    };
    let items = ["sets/part.yaml", "sets/part.yaml, scenes: [z, x]", "sets/other.yaml"];
    assert_eq!(items.map(names), ["xyz", "zx", "yzo"]);
    for name in crate::setlist::embedded_names() {
        let embedded = Setlist::open(Path::new(name), &[]).unwrap();
        let included = load(&format!("scenes: [include: {name}]"), "").unwrap();
        assert_eq!(included.scene_names(), embedded.scene_names());
    }
}

#[test]
fn included_scenes_keep_their_own_signals_modulation_and_fade() {
    let rig = play(
        "signals: { it: { steps: [0.5], beats: 1 } }
scenes: [{ name: a, loop: [swirl] }, { include: sets/part.yaml, tags: guest, weight: 3 }]",
    );
    let scene = &rig.engine.library().setlists[0].scenes[1];
    assert_eq!((&scene.tags[..], scene.weight), (&["guest".to_owned()][..], 3.0));
    for mut rig in rig.resumed_and_reloaded() {
        assert_eq!(rig.each_after_glide([AMOUNT, "/signal/it", "/signal/part_it"]), [90.0, 0.5, 1.0]);
        assert_near(rig.go("x").run(29).shares()[1], 0.5);
        assert_near(rig.number(AMOUNT), 144.0);
    }
}

#[test]
fn each_error_names_the_file_and_the_line_that_hold_it() {
    let (night, other) = ("show/night.yaml:2", "show/sets/other.yaml:2");
    let errors = [
        ("sets/other.yaml", "{ name: o, loop: [decy] }", other, "did you mean `decay`?"),
        ("sets/other.yaml", "{ name: o, modulate: [{ from: it, to: /fx/a/b }] }", other, "cannot be `it`"),
        ("sets/other.yaml", "include: gone.yaml", other, "there is no setlist show/sets/gone.yaml"),
        ("sets/other.yaml", "include: other.yaml", other, "cycle"),
        ("sets/other.yaml", "name: [o}", other, ""),
        ("night.yaml", "", night, "cycle"),
        ("tutorail", "", night, "did you mean `tutorial`?"),
        ("sets/part.yaml, scenes: w", "", night, "has no scene `w`"),
        ("sets/part.yaml, scene: x", "", night, "did you mean `scenes`?"),
        ("sets/part.yaml, scenes: [x, x]", "", night, "two scenes called `x`"),
        ("sets/part.yaml, changes: { x: { set: { /fx/decay/half_life: 99 } } }", "", night, "from 0.02 to 60"),
    ];
    for (item, in_other, place, cause) in errors {
        let loaded = load(&format!("scenes:\n- {{ include: {item} }}"), &format!("scenes:\n- {in_other}"));
        let error = Diagnostic::all_in(&loaded.err().unwrap())[0].to_string();
        assert!(error.starts_with(place) && error.contains(cause), "{item}: {error}");
    }
}

#[test]
fn a_save_goes_to_the_includes_changes_and_an_edit_is_refused() {
    let mut rig = play("scenes:\n  - include: sets/part.yaml  # guests\n  - { name: a }\npost: [hue]\n");
    rig.send(HALF_LIFE, &[3.0]).send("/snapshot/store", &[2.0]).send(HALF_LIFE, &[4.0]);
    rig.send("/scenes/z/fx/decay/half_life", &[5.0]).send("/master/fx/hue/amount", &[6.0]);
    for mut rig in rig.resumed_and_reloaded() {
        let text = rig.save("/setlist/save");
        assert!(text.contains("# guests") && text.contains("changes:") && !text.contains("swirl"), "{text}");
        let mut later = play(&text);
        let addresses = [HALF_LIFE, "/scenes/z/fx/decay/half_life", "/master/fx/hue/amount"];
        assert_eq!(later.each_after_glide(addresses), [4.0, 5.0, 6.0]);
        let recalled = [1.0, 2.0].map(|slot| later.send("/snapshot/recall", &[slot]).run(30).after_glide(HALF_LIFE));
        assert_eq!((recalled, later.send("/scene/reset", &[]).after_glide(HALF_LIFE)), ([9.0, 3.0], 4.0));

        let mut edit: Edit = serde_yaml::from_str("{ scene: x, do: remove, stage: swirl }").unwrap();
        let error = edit.apply(rig.engine.state.setlist(), &[], &mut Default::default()).err().unwrap().to_string();
        assert!(error.contains("included from show/sets/part.yaml"), "{error}");
    }
}
