//! What the text looks like after a rewrite.

use serde_yaml::Value;

use super::{flow, rewrite, rewrite_with};
use crate::{setlist::embedded_text, yaml::parse_value};

/// Checks that giving `before` the value of `after` makes it exactly `after`, with both kinds of line break.
#[track_caller]
fn assert_becomes_with(before: &str, donor: &str, after: &str) {
    let wanted = parse_value(after).unwrap();
    for newline in ["\n", "\r\n"] {
        let text = rewrite_with(&before.replace('\n', newline), &wanted, donor).unwrap();
        assert!(text == after.replace('\n', newline), "it became\n{text}");
    }
}

#[track_caller]
fn assert_becomes(before: &str, after: &str) {
    assert_becomes_with(before, "", after);
}

fn scenes(setlist: &mut Value) -> &mut Vec<Value> {
    setlist["scenes"].as_sequence_mut().unwrap()
}

#[test]
fn a_key_is_added_renamed_and_removed_in_its_place() {
    let before = "# Friday
name: Friday
# Slow.
fade:
  beats: 8

scenes:
  - name: a  # first
    inject: {mode: add, gain: 2, rate: 1}
    macros:
      motion: { to: /a }  # fast
      colour: { to: /b }
";
    let after = "# Friday
name: Friday
signals:
  sway: { lfo: sine, beats: 8 }

scenes:
  - name: my scene  # first
    tags: [calm]
    inject: {gain: 2, rate: 1}
    macros:
      speed: { to: /a }  # fast
      colour: { to: /b }

midi:
  - { cc: 1, to: /macro/speed }
";
    assert_becomes(before, after);
}

#[test]
fn what_is_new_or_has_outgrown_its_line_is_laid_out_like_the_rest() {
    let before = "scenes:
    -   name: a
        loop: [zoom: { amount: 0.3 }, swirl: { amount: 110, radius: 0.4 }, decay: { half_life: 0.33, tint: red }]  # all
        post: [zoom: { amount: 0.3 }, swirl: { amount: 110, radius: 0.4 }, decay: { half_life: 0.33, tint: red }]
        modulate: []
";
    let after = "scenes:
    -   name: a
        loop:  # all
            -   zoom: { amount: 0.3 }
            -   swirl: { amount: 110, radius: 0.4, edge: black }
            -   decay: { half_life: 0.33, tint: red }
        post: [zoom: { amount: 0.3125 }, swirl: { amount: 110.5, radius: 0.4 }, decay: { half_life: 0.33, tint: \"#ff9682\" }]
        modulate:
            -   { from: bass, to: /fx/zoom/amount }

    -   name: b
        layers:
            -   name: back
                source: [image: { file: media/logo.png }, ring]
";
    assert_becomes(before, after);
    assert_becomes("# Empty\n", "# Empty\nname: New\n\nscenes:\n  - name: a\n");
    assert_becomes("{scenes: [{name: a}]}", "{scenes: [{name: a}, { name: b, loop: [zoom] }]}");
}

#[test]
fn a_scene_moves_and_goes_with_its_comments_while_headings_and_blank_lines_stay() {
    let [a, b, c] = ["a", "b", "c"].map(|name| format!("  # About {name}.\n  - name: {name}\n    # hold: 1 {name}\n"));
    let before = format!("scenes:\n{a}\n  # PEAK\n\n{b}\n{c}\n# Knobs\nprofile: generic\n");
    assert_becomes(&before, &format!("scenes:\n  # PEAK\n\n{b}\n{c}\n{a}\n# Knobs\nprofile: generic\n"));
    assert_becomes(&before, &format!("scenes:\n{c}\n{a}\n  # PEAK\n\n{b}\n# Knobs\nprofile: generic\n"));
    assert_becomes(&before, &format!("scenes:\n{a}\n  # PEAK\n\n{c}\n# Knobs\nprofile: generic\n"));
}

#[test]
fn items_keep_their_text_when_they_change_and_move_at_once() {
    let before = "loop:\n- zoom  # out\n- hue  # rainbow\n- decay:\n    half_life: 2  # long\n";
    assert_becomes(before, "loop:\n# out\n# rainbow\n- decay:\n    half_life: 3  # long\n- blur\n");
    let after = "loop:\n- decay:\n    half_life: 3  # long\n- zoom: { amount: 1 }  # out\n- hue  # rainbow\n";
    assert_becomes(before, after);
}

#[test]
fn chains_take_their_comments_into_a_layer_and_out_again() {
    let flat = "scenes:
  - name: a
    # Drawn afresh.
    source:
      - dot  # the sun
    loop: [decay]  # trails
    post: [bloom]
";
    let layered = "scenes:
  - name: a
    layers:
      - name: back
        # Drawn afresh.
        source:
          - dot  # the sun
        loop: [decay]  # trails
      - name: front
        source: [dot]
    post: [bloom]
";
    assert_becomes(flat, layered);
    assert_becomes(layered, flat);
}

#[test]
fn an_anchor_passes_to_its_first_alias_and_back() {
    let text = "scenes:
  # First.
  - name: a
    post: [&hue { hue: { amount: 0 } }]
  - name: b
    post: [*hue]
  - name: c
    post: [*hue]
";
    let without = "scenes:\n  - name: b\n    post: [&hue { hue: { amount: 0 } }]\n  - name: c\n    post: [*hue]\n";
    assert_becomes(text, without);
    assert_becomes_with(without, text, text);
}

#[test]
fn a_shipped_scene_is_copied_with_its_comments_and_leaves_the_texts_aliases_alone() {
    let club = embedded_text("club").unwrap();
    let mut one = parse_value(club).unwrap();
    scenes(&mut one).retain(|scene| scene["name"] == "liquorice");
    one["scenes"][0]["name"] = "mine".into();
    one.as_mapping_mut().unwrap().retain(|key, _| key == "scenes");
    let donor = rewrite(club, &one).unwrap();

    let text = "scenes:\n- { name: a, post: [&hue blur] }\n- { name: b, post: [*hue] }\n";
    let mut wanted = parse_value(text).unwrap();
    scenes(&mut wanted).insert(1, one["scenes"][0].clone());
    let after = rewrite_with(text, &wanted, &donor).unwrap();
    let comments: Vec<_> = after.lines().filter(|line| line.trim_start().starts_with('#')).collect();
    assert!(
        matches!(comments[..], [a, b] if a.starts_with("# Three colours") && b.starts_with("  # Each drop")),
        "{after}"
    );
    assert!(after.contains("  post:\n  - inks:\n      mode: strongest\n"), "{after}");
    assert!(
        after.contains("\n  - hue: { amount: 0 }\n") && after.ends_with("- { name: b, post: [*hue] }\n"),
        "{after}"
    );
}

#[test]
fn text_has_quotes_only_where_some_reader_needs_them() {
    for plain in ["my scene", "media/logo (2).png", "../a-b", "/fx/zoom", "Früh", "80s"] {
        assert_eq!(flow(&plain.into()), plain);
    }
    for other in ["", "No", "on", "1e3", "0x1f", "1_000", "2024-01-01", "1:30", "a, b", "#fff", "a ", "-", ".inf"] {
        assert_eq!(flow(&other.into()), format!("\"{other}\""));
    }
    assert_eq!(flow(&parse_value("{ y: 1e-6, on: \"\\u2028\" }").unwrap()), "{ y: 0.000001, on: \"\\u2028\" }");
}
