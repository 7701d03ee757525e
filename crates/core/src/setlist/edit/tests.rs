use std::path::Path;

use anyhow::Result;

use super::Edit;
use crate::{
    files::Files,
    setlist::{Setlist, embedded_names},
    testing::check_text,
    yaml::parse_value,
};

fn parse(text: &str) -> Setlist {
    Setlist::parse("test.yaml", text, Path::new(""), &[]).unwrap()
}

fn edited(text: &str, steps: &[&str]) -> Result<Setlist> {
    steps.iter().try_fold(parse(text), |setlist, step| {
        let mut edit: Edit = serde_yaml::from_str(&format!("{{ {step} }}")).unwrap();
        Ok(edit.apply(&setlist, &[], &mut Files::default())?.setlist)
    })
}

#[track_caller]
fn assert_edits(before: &str, steps: &[&str], after: &str) {
    let text = edited(before, steps).unwrap().text;
    assert!(parse_value(&text).unwrap() == parse_value(after).unwrap(), "{text}");
}

const LINKED: &str = "
signals: { sway: { lfo: sine, beats: 4 }, held: { sample: sway, beats: 1 } }
scenes:
  - name: a
    loop: [swirl, decay]
    modulate: [{ id: w, from: sway, to: /fx/swirl/amount }, { from: motion, to: /mod/w/depth }]
    macros: { motion: { to: /signal/sway/rate } }
    snapshots: { 1: { /fx/swirl/amount: 9 } }
  - { name: b, loop: [decay] }
midi:
  - { cc: 1, to: /knob/fx/swirl/amount }
  - { cc: 2, to: /fx/decay/half_life }
  - { cc: 3, to: /scenes/a/fx/decay/half_life }
  - { cc: 4, to: /macro/motion }
  - { note: 5, to: /scene/go, value: a }
";

#[test]
fn every_use_of_a_name_follows_it() {
    let steps = [
        "scene: a, do: rename, what: stage, from: swirl, to: twist",
        "scene: a, do: rename, what: stage, from: decay, to: tail",
        "scene: '', do: rename, what: signal, from: sway, to: slow",
        "scene: '', do: rename, what: macro, from: motion, to: speed",
        "scene: a, do: rename, what: scene, from: a, to: the first",
    ];
    let after = LINKED
        .replace("[swirl, decay]", "[swirl: { id: twist }, decay: { id: tail }]")
        .replace("/swirl/", "/twist/")
        .replace("/scenes/a/fx/decay", "/scenes/the_first/fx/tail")
        .replace("sway", "slow")
        .replace("from: motion", "from: /macro/speed")
        .replace("motion", "speed")
        .replace("name: a", "name: the first")
        .replace("value: a", "value: the first");
    assert_edits(LINKED, &steps, &after);
    for taken in [
        "stage, from: swirl, to: decay",
        "stage, from: swirl, to: a b",
        "scene, from: a, to: b",
        "signal, from: sway, to: bass",
    ] {
        assert!(edited(LINKED, &[&format!("scene: a, do: rename, what: {taken}")]).is_err(), "{taken}");
    }
}

#[test]
fn cues_follow_a_renamed_scene_and_go_with_a_removed_one() {
    let before = "scenes: [name: a, { name: b, loop: [decay] }]
cues: [{ cue: 1, to: /glide/scene/go, value: [b, 3] }, { at: 01:00:00:00, to: /fx/decay/mix, value: 0 }]";
    let renamed = before.replace("name: b", "name: c").replace("[b, 3]", "[c, 3]");
    assert_edits(before, &["scene: b, do: rename, what: scene, from: b, to: c"], &renamed);
    assert_edits(before, &["scene: b, do: remove_scene"], "scenes: [name: a]");
}

#[test]
fn a_removal_takes_along_what_loses_its_target_and_nothing_else() {
    let mapped = |step: &str| edited(LINKED, &[step]).unwrap().midi.len();
    assert_eq!(mapped("scene: a, do: remove_scene"), 1);
    assert_eq!(mapped("scene: b, do: remove_scene"), 5);
    assert_eq!(mapped("scene: a, do: remove, stage: decay"), 4);
    assert_eq!(mapped("scene: a, do: set, path: [macros, motion], value: null"), 4);
    assert_eq!(mapped("scene: '', do: remove_macro, name: motion"), 4);
    let without_swirl = edited(LINKED, &["scene: a, do: remove, stage: swirl"]).unwrap();
    assert!(without_swirl.scenes[0].modulations.is_empty() && without_swirl.scenes[0].snapshots[&1].is_empty());

    let remove = |name| format!("scene: '', do: remove_signal, name: {name}");
    assert!(edited(LINKED, &[&remove("sway")]).is_err_and(|error| error.to_string().contains("`held` reads `sway`")));
    assert!(!edited(LINKED, &[&remove("held"), &remove("sway")]).unwrap().text.contains("sway"));
    let wrong = "scene: '', do: set, path: [osc], value: [{ address: /x, to: /fx/none/mix }]";
    assert!(edited(LINKED, &[wrong]).is_err_and(|error| error.to_string().contains("no scene has")));
}

#[test]
fn layers_are_made_copied_moved_and_removed_with_their_routing() {
    let before = "scenes: [{ name: a, source: [dot], loop: [decay], inject: { gain: 2 }, post: [bloom],
        modulate: [{ from: bass, to: /fx/inject/gain }] }]";
    let steps = [
        "scene: a, do: add_layer, name: my top",
        "scene: a, do: add_layer, name: base, copy_of: base",
        "scene: a, do: add, effect: layer, chain: my_top/source, settings: { from: base }",
        "scene: a, do: set, stage: /fx/bloom, path: [mask], value: { layer: base2 }",
        "scene: a, do: move_layer, layer: my_top, before: base",
        "scene: a, do: rename, what: layer, from: base, to: low",
    ];
    let low = "{ name: my_top, source: [layer: { from: low }] }, { name: low, source: [dot], loop: [decay], inject: { gain: 2 } }";
    let copy = "{ name: base2, source: [dot: { id: dot2 }], loop: [decay: { id: decay2 }], inject: { gain: 2 } }";
    let [first, second] = ["low", "base2"].map(|layer| format!("{{ from: bass, to: /fx/{layer}/inject/gain }}"));
    let after = format!(
        "scenes: [{{ name: a, layers: [{low}, {copy}], post: [bloom: {{ mask: {{ layer: base2 }} }}], modulate: [{first}, {second}] }}]"
    );
    assert_edits(before, &steps, &after);
    let removed = format!("scenes: [{{ name: a, layers: [{low}], post: [bloom], modulate: [{first}] }}]");
    assert_edits(&after, &["scene: a, do: remove_layer, layer: base2"], &removed);
}

#[test]
fn an_include_is_split_where_a_scene_moves_into_it_or_out_of_it() {
    let before = "scenes: [{ name: own }, { include: demo, scenes: [undertow, breath, title], tags: x }]";
    let names = |step: &str| edited(before, &[step]).unwrap().scene_names().join(" ");
    assert_eq!(names("scene: own, do: move_scene, before: title"), "undertow breath own title");
    assert_eq!(names("scene: breath, do: move_scene, before: own"), "breath own undertow title");
    assert_eq!(names("scene: undertow, do: move_scene"), "own breath title undertow");
    assert_eq!(names("scene: breath, do: remove_scene"), "own undertow title");
    assert_eq!(names("scene: '', do: add_scene, name: own, before: breath"), "own undertow own 2 breath title");
    assert_edits(
        "scenes: [include: demo]",
        &["scene: breath, do: remove_scene"],
        "scenes: [{ include: demo, except: [breath] }]",
    );
}

#[test]
fn an_include_leaves_out_the_names_that_are_taken() {
    let step = "scene: '', do: include, setlist: demo";
    assert_edits("scenes: [name: title]", &[step], "scenes: [name: title, { include: demo, except: [title] }]");
    assert!(edited("scenes: [name: a]", &[step, step]).is_err());
}

#[test]
fn a_copy_of_an_included_scene_has_its_changes() {
    let before =
        "scenes: [{ include: demo, scenes: [undertow], changes: { undertow: { set: { /fx/swirl/amount: 7 } } } }]";
    let setlist = edited(before, &["scene: '', do: add_scene, name: mine, from: { scene: undertow }"]).unwrap();
    assert_eq!(setlist.value_in_file(setlist.target(1, "/fx/swirl/amount").unwrap()).as_f64(), Some(7.0));
    assert!(setlist.scenes[1].included_from.is_none());
}

#[test]
fn every_shipped_scene_is_copied_with_its_stages_modulations_and_signals() {
    let own = "signals: { slow: { lfo: saw, seconds: 1 } }\nscenes:\n  - name: own\n";
    for file in embedded_names() {
        let source = Setlist::open(file.as_ref(), &[]).unwrap();
        for scene in &source.scenes {
            let step =
                format!("scene: '', do: add_scene, name: x, from: {{ setlist: {file}, scene: {:?} }}", scene.name);
            let setlist = edited(own, &[&step]).unwrap_or_else(|error| panic!("{step}: {error:#}"));
            let signals = |setlist: &Setlist, name: &str| {
                let modulations = &setlist.scenes[setlist.find_scene(name).unwrap()].modulations;
                let mut rates: Vec<_> = modulations.iter().map(|by| setlist.signals[by.signal].has_rate()).collect();
                rates.sort_unstable();
                rates
            };
            assert_eq!(setlist.scenes[1].structure_digest(), scene.structure_digest(), "{step}");
            assert_eq!(signals(&setlist, "x"), signals(&source, &scene.name), "{step}");
            assert!(setlist.text.contains("slow: { lfo: saw") && !setlist.timing.autopilot, "{}", setlist.text);
        }
    }
}

#[test]
fn a_key_that_is_set_again_in_a_changed_file_keeps_the_files_changes() {
    let with = |mappings: &str| parse(&format!("scenes: [name: a]\nmidi: [{{ cc: 1, to: /master/trails }}{mappings}]"));
    let step = "{ scene: '', do: set, path: [midi], value: [{ cc: 1, to: /master/trails }, { cc: 2, to: /master/brightness }] }";
    let mut edit: Edit = serde_yaml::from_str(step).unwrap();
    edit.apply(&with(""), &[], &mut Files::default()).unwrap();
    let mut stored: Edit = serde_json::from_value(serde_json::json!(edit)).unwrap();
    let again = stored.apply(&with(", { cc: 3, to: /master/reactivity }"), &[], &mut Files::default());
    assert_eq!(again.unwrap().setlist.midi.len(), 3);
}

#[test]
fn mutated_edits_are_made_or_refused() {
    let setlist = parse(LINKED);
    for sample in [
        r#"{"scene": "a", "do": "set", "stage": "swirl", "path": ["mask"], "value": "source"}"#,
        r#"{"scene": "", "do": "set", "path": ["signals", "held", "beats"], "value": 2, "replaced": [1]}"#,
        r#"{"scene": "", "do": "add_scene", "name": "c", "text": "signals: { sway: { band: [1, 99] } }\nscenes: [name: c]"}"#,
        r#"{"scene": "a", "do": "merge", "from": "scenes: [name: a]", "to": "scenes: [{ name: a, post: [hue] }]"}"#,
    ] {
        check_text(100, sample, |text| {
            let edit = serde_json::from_str::<Edit>(text);
            edit.is_ok_and(|mut edit| edit.apply(&setlist, &[], &mut Files::default()).is_ok())
        });
    }
}

#[test]
fn a_visualiser_keeps_its_id_when_its_file_changes() {
    let presets = concat!(env!("CARGO_MANIFEST_DIR"), "/../../shaders/presets");
    let setlist = |settings: &str| format!("scenes: [{{ name: a, source: [milk: {{ {settings} }}] }}]");
    let (single, folder) = (format!("file: '{presets}/Lantern.milk'"), format!("file: '{presets}'"));
    let set =
        |file: &str| format!("scene: a, do: set, stage: Lantern, path: [file], {}", file.replace("file:", "value:"));
    assert_edits(&setlist(&single), &[&set(&folder)], &setlist(&format!("id: Lantern, {folder}")));
    assert_edits(&setlist(&single), &[&set(&folder), &set(&single)], &setlist(&single));
    let rename = "scene: a, do: rename, what: stage, from: Lantern, to: milk";
    assert_edits(&setlist(&single), &[rename], &setlist(&format!("id: milk, {single}")));
}
