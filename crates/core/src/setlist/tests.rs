//! Loading setlists, their errors, and edits to their text.

use std::path::Path;

use anyhow::Result;

use super::*;
use crate::{diagnostic::Diagnostic, param::ParamValue};

fn parse(text: &str) -> Result<Setlist> {
    Setlist::parse("friday.yaml", text, Path::new(""), &[])
}

#[test]
fn every_embedded_setlist_loads_without_a_warning() {
    for name in embedded_names() {
        assert_eq!(Setlist::open(Path::new(name), &[]).unwrap().warnings, []);
    }
}

#[test]
fn each_error_has_its_line_cause_and_remedy() {
    let scene = "scenes:\n  - name: one\n    loop:\n      - swirl\n";
    let errors = [
        ("      - decay: { halflife: 2 }", ":5: `decay` has no `halflife`; did you mean `half_life`?"),
        ("      - decy", ":5: there is no effect `decy`; did you mean `decay`?"),
        (
            "      - decay:\n          mix: 1\n          half_life: 99",
            ":7: `half_life` takes a number from 0.02 to 60, not `99`",
        ),
        ("      - decay: { half_life: .nan }", ":5: `half_life` takes a number"),
        ("      - decay:\n        half_life: 2", ":6: `half_life` stands beside `decay`; indent it further"),
        ("      - swirl", ":5: this scene already has a stage `swirl`; give this one its own"),
        ("      - zoom: { id: a/b }", ":5: `a/b` cannot stand in an address"),
        ("      - zoom: { edge: mirrr }", ":5: `edge` cannot be `mirrr`; did you mean `mirror`?"),
        ("      - zoom: { mix: 0,5 }", ":5: write decimals with a point, not a comma"),
        ("      - zoom:\n          mix: 1\n          mix: 0", ":7: "),
        ("      - solid:\n          color: #ff0000", ":6: this colour is empty, because `#` starts a comment"),
        ("      - solid: { color: #ff0000 }\n      - zoom", ":5: "),
        ("\t- zoom", "indented with a tab"),
        ("    inject: { mode: more }", ":5: `mode` cannot be `more`; choose from `max`, `mix`, `over`, `add`"),
        (
            "    modulate:\n      - { from: bas, to: /fx/swirl/amount }",
            ":6: `from` cannot be `bas`; did you mean `bass`?",
        ),
        (
            "    modulate:\n      - { from: bass, to: /fx/swirl/amout }",
            ":6: the scene `one` has no `/fx/swirl/amout`; did you mean `/fx/swirl/amount`?",
        ),
        ("  - name: one", ":5: there are two scenes called `one`"),
        ("  - loop: []", ":5: a scene needs `name`"),
        ("midi:\n  - { cc: 200, to: /master/trails }", ":6: `cc` takes a whole number from 0 to 127"),
        ("midi:\n  - { cc: 1, to: /master/trail }", ":6: no scene has `/master/trail`; did you mean `/master/trails`?"),
        ("midi:\n  - { note: 1, to: /scene/go, value: two }", ":6: there is no scene `two`"),
        ("signals:\n  kick: { band: [110, 40] }", ":6: a `band` rises"),
        ("signals:\n  sway: { lfo: sine }", ":6: `sway` needs either `seconds` or `beats`"),
        ("signals:\n  held: { sample: bas, beats: 1 }", ":6: `sample` cannot be `bas`; did you mean `bass`?"),
        ("signals:\n  row: { steps: [], beats: 1 }", ":6: there are no steps"),
        ("signals:\n  hit: { envelope: { decay: -1 } }", ":6: `decay` takes a number from 0"),
        ("    fade: { bars: 2 }", ":5: a fade has no `bars`"),
        ("    hold: { beats: 0 }", ":5: `beats` takes a number from 0.01"),
        ("bpm: { auto: [180, 120] }", ":5: `auto` takes the slowest and the fastest"),
        ("bpm: atuo", ":5: `bpm` cannot be `atuo`; did you mean `auto`?"),
        ("profile: nanocontrol", ":5: there is no profile `nanocontrol`"),
        ("midi:\n  - { cc: 40, mode: cc14, to: /master/trails }", ":6: a 14-bit control is named by its first CC"),
        ("midi:\n  - { note: 1, mode: offset, to: /master/trails }", ":6: only a `cc` can have the mode `offset`"),
        ("midi:\n  - { cc: 1, to: /scenes/on/fx/swirl/amount }", "did you mean `/scenes/one/fx/swirl/amount`?"),
        ("osc:\n  - { address: /1/fader1, to: /fx/swirl/amout }", ":6: no scene has `/fx/swirl/amout`; did you mean"),
        ("modulate:\n  - { from: beat, to: /scene/save }", ":6: `/scene/save` cannot be moved from here"),
        (
            "modulate: [&a { id: a, from: beat, to: /master/trails }, *a]",
            ":5: another modulation answers at `/mod/a/depth`",
        ),
        ("    fade: { seconds: 1, transition: wip }", ":5: there is no transition `wip`; did you mean `wipe`?"),
        ("    fade: { seconds: 1, transition: swirl }", ":5: `swirl` is no transition"),
        ("    snapshots: { 9: {} }", ":5: snapshots are numbered from 1 to 8"),
        ("    tags: calm\nautopilot: { tags: clam }", ":6: `tags` cannot be `clam`; did you mean `calm`?"),
        ("macros: { dim: { to: /master/brightness } }", ":5: a macro turns numbers and switches of stages"),
        ("modulate: [{ from: bass, to: /scene/fade }]", ":5: `/scene/fade` cannot be moved from here"),
        ("tick_rate: 0", ":5: `tick_rate` takes a number from 1 to 1000"),
        ("version: 2\nnew_key: 1", ":5: this file is in format version 2"),
    ];
    for (lines, expected) in errors {
        let error = parse(&format!("{scene}{lines}\n")).err().unwrap_or_else(|| panic!("accepted: {lines}"));
        let diagnostic = Diagnostic::all_in(&error)[0];
        assert!(diagnostic.file.as_deref() == Some("friday.yaml") && diagnostic.position.is_some(), "{error}");
        assert!(error.to_string().contains(expected), "{lines}\ngave: {error}");
    }
}

#[test]
fn one_run_reports_the_errors_of_every_scene() {
    let error = parse("scenes:\n- { name: a, loop: [x1, x2] }\n- { name: b, post: [x3] }").err().unwrap().to_string();
    let places: Vec<_> = error.lines().map(|line| &line[..13]).collect();
    assert_eq!(places, ["friday.yaml:2", "friday.yaml:2", "friday.yaml:3"]);
}

#[test]
fn text_that_is_not_a_setlist_is_refused() {
    for text in ["", "just words", "[1, 2]", "scenes: []", "scenes: 3", "scenes: [3]", "scenes: [", "a: 1\n---\nb: 2"] {
        assert!(parse(text).err().unwrap().to_string().starts_with("friday.yaml:"), "{text}");
    }
}

#[test]
fn letter_case_merges_and_numeric_names_load_as_the_clean_file_does() {
    let setlist = parse("Scenes:\r\n- name: 1999\r\n  Loop:\r\n  - Decay: { <<: { Half_Life: 2 } }\r\n").unwrap();
    let stage = &setlist.scenes[0].stages[0];
    assert_eq!(setlist.scene("1999"), Ok(0));
    assert_eq!((stage.id.as_str(), &stage.values[0]), ("decay", &ParamValue::Number(2.0)));
}

fn edit(text: &str, steps: &[&str]) -> Result<String> {
    steps.iter().try_fold(text.to_owned(), |text, step| {
        let mut edit: Edit = serde_yaml::from_str(&format!("{{ scene: a, {step} }}")).unwrap();
        Ok(edit.apply(&parse(&text)?, &[], &mut Default::default())?.setlist.text)
    })
}

/// Checks the result of `steps` with both kinds of line break.
fn assert_edits(before: &str, steps: &[&str], after: &str) {
    assert_eq!(edit(before, steps).unwrap(), after);
    assert_eq!(edit(&before.replace('\n', "\r\n"), steps).unwrap(), after.replace('\n', "\r\n"));
}

#[test]
fn edits_keep_comments_and_expand_aliases_that_lose_their_anchor() {
    let before = "scenes:
  - name: a
    loop:
      - zoom  # out
      # fading
      - decay:
          half_life: 2
      - &tint { hue: { amount: 9 } }
    post: [bloom, tonemap]
    modulate:
      - { from: bass, to: /fx/hue/amount }
      - { from: mid, to: /fx/zoom/amount }  # sway
    macros:
      colour: &colour { to: /fx/hue/amount }
  - { name: b, post: [*tint], macros: { colour: *colour } }
";
    let after = "scenes:
  - name: a
    source: [brush: { down: false }, bloom]
    loop:
      # fading
      - decay:
          half_life: 2
      - zoom  # out
      - zoom: { id: zoom2 }
    post: [tonemap]
    modulate:
      - { from: mid, to: /fx/zoom/amount, depth: 0.5, id: mid_zoom_amount }  # sway
    macros:
      colour: &colour []
  - { name: b, post: [hue: { amount: 9 }], macros: { colour: { to: /fx/hue/amount } } }
";
    let steps = [
        "do: remove, stage: hue",
        "do: move, stage: zoom, chain: loop",
        "do: add, effect: zoom, chain: loop",
        "do: move, stage: bloom, chain: source",
        "do: add, effect: brush, chain: source, before: bloom",
        "do: attach, from: mid, to: /fx/zoom/amount, depth: 0.5",
        "do: attach, from: beat, to: /fx/decay/mix, depth: 1",
        "do: detach, from: beat, to: /fx/decay/mix",
    ];
    assert_edits(before, &steps, after);
    for wrong in
        ["do: remove, stage: inject", "do: add, effect: image, chain: post", "do: move, stage: zoom, chain: up"]
    {
        assert!(edit(before, &[wrong]).is_err(), "{wrong}");
    }
}

#[test]
fn every_stage_of_an_embedded_setlists_first_scene_can_be_moved_and_removed() {
    for name in embedded_names() {
        let setlist = Setlist::open(Path::new(name), &[]).unwrap();
        let scene = &setlist.scenes[0];
        let text = setlist.text.replacen(&format!("name: {}\n", scene.name), "name: a\n", 1);
        for id in scene.stages.iter().filter(|stage| stage.is_listed()).map(|stage| &stage.id) {
            let steps =
                [format!("do: move, stage: {id}, chain: {}", scene.chains()[0].0), format!("do: remove, stage: {id}")];
            let after = parse(&edit(&text, &steps.each_ref().map(String::as_str)).unwrap()).unwrap();
            let counts = |setlist: &Setlist| setlist.scenes.iter().map(|scene| scene.stages.len()).collect::<Vec<_>>();
            assert_eq!((counts(&after)[0] + 1, &counts(&after)[1..]), (scene.stages.len(), &counts(&setlist)[1..]));
        }
    }
}

#[test]
fn no_edit_drops_a_comment_in_a_list_of_either_style() {
    let before = "scenes:
  - name: a
    source: [dot]  # all
    loop: [  # fed back
      # outward
      zoom,  # slowly
      hue, swirl: { edge: \"wrap\" },  # a pair
      # the last
      decay
      # more to come
    ]
    post:
      # - blur
      - bloom  # glow
      # then
      - text: { text: '# it''s no comment' }  # words
";
    let after = "scenes:
  - name: a
    source: []  # all
    loop: [  # fed back
      hue,
      # a pair
      # the last
      decay,
      # outward
      zoom,  # slowly
      invert,
      # more to come
    ]
    post:
      # - blur
      - bloom  # glow
      # then
      # words
";
    let steps = [
        "do: remove, stage: dot",
        "do: move, stage: zoom, chain: loop",
        "do: remove, stage: swirl",
        "do: add, effect: invert, chain: loop",
        "do: remove, stage: text",
    ];
    assert_edits(before, &steps, after);
    let emptied = edit(after, &["do: remove, stage: bloom"]).unwrap();
    assert!(emptied.ends_with("    # - blur\n    post: []  # glow\n      # then\n      # words\n"), "{emptied}");
}

#[test]
fn merge_keys_chain_and_an_edit_to_the_first_leaves_the_others() {
    let text = "scenes:\n  - &a { name: a, loop: [swirl] }\n  - &b { <<: *a, name: b }\n  - { <<: [*b], name: c }\n";
    let counts = |text: &str| parse(text).unwrap().scenes.iter().map(|scene| scene.stages.len()).collect::<Vec<_>>();
    assert_eq!(counts(text), [2, 2, 2]);
    assert_eq!(counts(&edit(text, &["do: add, effect: zoom, chain: loop"]).unwrap()), [3, 2, 2]);
}

#[test]
fn a_renamed_scene_is_found_when_others_are_added_or_removed() {
    let after = |before: &str, now: &str| -> String {
        let scenes: String = now.chars().map(|name| format!("{{ name: {name}_ }},")).collect();
        let setlist = parse(&format!("scenes: [{scenes}]")).unwrap();
        let names: Vec<_> = before.chars().map(|name| format!("{name}_")).collect();
        let successors = names.iter().map(|name| setlist.successor_by_name(&names, name));
        successors.map(|scene| scene.map_or('-', |scene| now.as_bytes()[scene].into())).collect()
    };
    assert_eq!(["xaYc", "bZ", "XYc", "ca"].map(|now| after("abc", now)), ["aYc", "-bZ", "XYc", "a-c"]);
}
