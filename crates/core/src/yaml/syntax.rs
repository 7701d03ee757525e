//! Turns serde_yaml's syntax errors into diagnostics, with a remedy for each common slip.

use super::{quotes::open_quote_before, spanned::SpannedTree};
use crate::diagnostic::{Diagnostic, Position};

pub const NO_BREAK_SPACE: &str =
    "there is a no-break space, as in text that is copied from a web page; type a plain one";

/// Explains `error`, which serde_yaml found in `text`. The diagnostic points at the likely cause, which may lie before
/// the place where the parser stopped.
pub fn explain(error: &serde_yaml::Error, text: &str, tree: &SpannedTree) -> Diagnostic {
    if let Some(open_quote) = error.location().and_then(|at| open_quote_before(text, at.index())) {
        return open_quote;
    }
    let stopped =
        error.location().map_or(Position::line(1), |at| Position { line: at.line(), column: Some(at.column()) });
    let line = text.lines().nth(stopped.line - 1).unwrap_or_default();
    let first_line_with = |has_slip: fn(&str) -> bool| {
        text.lines().take(stopped.line).position(has_slip).map(|index| Position::line(index + 1))
    };
    let has_unquoted_colour = |line: &str| line.contains(": #") && line.contains(['{', '[']) || line.contains("[#");

    let (position, remedy) = if error.to_string().contains("duplicate entry") {
        // serde_yaml points at the map, not at the key.
        (tree.first_duplicate_key().unwrap_or(stopped), "keep one of the two")
    } else if line.trim_start_matches(' ').starts_with('\t') {
        (stopped, "this line is indented with a tab; use spaces")
    } else if line.starts_with("```") {
        (stopped, "this line is Markdown's fence around an example; remove it")
    } else if let Some(position) = first_line_with(|line| line.contains('\u{a0}')) {
        (position, NO_BREAK_SPACE)
    } else if let Some(position) = first_line_with(has_unquoted_colour) {
        (position, "`#` starts a comment, so put colours in quotes: \"#ff8800\"")
    } else {
        (stopped, "check the indentation, brackets and quotes on this line and the one before")
    };
    Diagnostic::new(error).at(position).with_remedy(remedy)
}
