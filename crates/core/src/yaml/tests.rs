//! Where errors point. `setlist/tests.rs` covers their messages, and edits.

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
