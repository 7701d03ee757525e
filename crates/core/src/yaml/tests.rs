//! Where errors point, and what a merge makes of two changes. `setlist/tests.rs` covers the errors' messages.

use super::*;
use crate::diagnostic::{Diagnostic, Position};

/// The position of an error at the node that `keys` lead to, through the first item of each list.
fn position(text: &str, keys: &[&str]) -> Position {
    let document = Document::parse("a.yaml", text).unwrap();
    let node = keys.iter().fold(document.root(), |node, key| node.one_or_more()[0].find(key).unwrap());
    node.locate(Diagnostic::default()).position.unwrap()
}

#[test]
fn an_error_points_at_its_key_through_aliases_and_at_the_map_for_a_merged_key() {
    let text = "é: &a\n  - { é: 1, b: 2 }\nc: *a\nd:\n  <<: *a\n";
    let found = [&["é", "b"][..], &["c"], &["c", "b"], &["d", "b"]].map(|keys| position(text, keys));
    assert_eq!(found, [(2, 13), (3, 1), (2, 13), (5, 3)].map(|(line, at)| Position { line, column: Some(at) }));
}

#[test]
fn lines_and_limits_hold_after_syntax_that_only_serde_yaml_accepts() {
    for sloppy in ["[1,\n2]", "[1,\r\n\t2]", "'x\r\ny'", "'x'# y\n", "[-]\n"] {
        assert_eq!(position(&format!("a:\n  b: {sloppy}\nc: 1"), &["c"]), Position::line(4), "{sloppy}");
        let error = Document::parse("a.yaml", &format!("a:\n  b: {sloppy}\nc: [{}]", "0,".repeat(4097))).err().unwrap();
        assert_eq!(error.to_string(), "a.yaml:4: a list or a map has at most 4096 entries");
    }
}

#[test]
fn an_open_quote_is_reported_where_it_opens() {
    let text = crate::setlist::embedded_text("demo").unwrap().replacen("Demo", "'A demo\n  of two lines'", 1);
    let mut slips: Vec<_> = text.match_indices('"').skip(1).step_by(6).map(|(at, _)| (at, 1, "")).collect();
    slips.extend(
        ["\"", "'"].iter().flat_map(|quote| text.match_indices("name: ").skip(1).map(|(at, _)| (at + 6, 0, *quote))),
    );
    for (at, length, slip) in slips {
        let error = Document::parse("a.yaml", &[&text[..at], slip, &text[at + length..]].concat()).err().unwrap();
        let (line, quote) = (text[..at].lines().count(), if slip == "'" { '\'' } else { '"' });
        let message = format!("a quote opens on this line and is not closed; put a {quote} at the end of the value");
        assert_eq!(error.to_string(), format!("a.yaml:{line}: {message}"));
    }
    let error = Document::parse("a.yaml", "a: 'two\n  lines'\nb: the '80s\nc: [").err().unwrap();
    assert!(!error.to_string().contains("quote opens"), "{error}");
}

#[test]
fn a_merge_keeps_the_changes_of_both_sides() {
    // Each row is the base, ours, theirs and the result.
    let rows = [
        ["{ a: 1, b: 1 }", "{ a: 2, b: 2, c: 2 }", "{ z: 0, a: 3, b: 1 }", "{ z: 0, a: 2, b: 2, c: 2 }"],
        ["range: [0, 1]", "range: [0, 2]", "range: [5, 1]", "range: [0, 2]"],
        ["loop: [a, b, c]", "loop: [a, b, c, d]", "loop: [c, a]", "loop: [c, a, d]"],
        ["loop: [a, b, c]", "loop: [b, c, a]", "loop: [a, b, e, c]", "loop: [b, e, c, a]"],
        ["loop: [a: { x: 1 }]", "loop: [a: { x: 1, y: 2 }, b]", "loop: [a, b]", "loop: [a: { y: 2 }, b]"],
        ["loop: [a, b]", "loop: [a: { x: 1 }, b]", "loop: [b]", "loop: [b]"],
        ["loop: [a]", "loop: [a: { x: 1 }]", "loop: [b]", "loop: [b]"],
        ["loop: [a: { id: p }]", "loop: [a: { id: p, x: 1 }]", "loop: [a: { id: q }]", "loop: [a: { id: q, x: 1 }]"],
        ["[{ name: a }]", "[{ name: b }, { name: a, x: 1 }]", "[{ name: c }]", "[{ name: b }, { name: c, x: 1 }]"],
        ["{ s: { x: 1 } }", "{ s: { x: 2 } }", "{ t: { x: 1 } }", "{ t: { x: 2 } }"],
        ["signals: { s: { x: 1 } }", "signals: { s: { x: 2 }, t: {} }", "{}", "signals: { t: {} }"],
        ["{}", "modulate: [{ to: a }]", "modulate: [{ to: b }]", "modulate: [{ to: b }, { to: a }]"],
        ["m: { to: a }", "m: [{ to: a }, { to: b }]", "m: { to: a, x: 1 }", "m: [{ to: a, x: 1 }, { to: b }]"],
        ["[{ to: a }]", "[{ to: a, x: 1 }]", "[{ to: a, id: p }]", "[{ to: a, id: p, x: 1 }]"],
    ];
    for row in rows {
        let [base, ours, theirs, expected] = row.map(|text| parse_value(text).unwrap());
        assert_eq!(flow(&merge(&base, &ours, &theirs)), flow(&expected), "{row:?}");
    }
}
