//! Finds a quote that was left open. The parser reads on to the next quote or to the end, and stops far from the cause.

use serde::de::IgnoredAny;

use super::spanned::SpannedTree;
use crate::diagnostic::{Diagnostic, Position};

/// Each suspect costs a parse of the whole text.
const MAX_SUSPECTS: usize = 6;

/// The open quote that makes the parser fail at the offset `stopped`, if one does.
pub fn open_quote_before(text: &str, stopped: usize) -> Option<Diagnostic> {
    blame(text, stopped, |at, _| at <= stopped)
}

/// An open quote in a text that parses. That happens when the quote before a later colour closes it, which makes the
/// colour a comment.
pub fn open_quote_before_colour(text: &str) -> Option<Diagnostic> {
    let ends_at_a_colour = |(inside, after): (&str, &str)| inside.contains('\n') && after.starts_with('#');
    blame(text, text.len(), |at, quote| text[at + 1..].split_once(quote).is_some_and(ends_at_a_colour))
}

/// A quote may span lines on purpose, or be part of a longer text. It is the cause if the parser gets past `stopped`
/// without it.
fn blame(text: &str, stopped: usize, is_suspect: impl Fn(usize, char) -> bool) -> Option<Diagnostic> {
    let mut suspects = Vec::new();
    let mut start = 0;
    for (index, line) in text.split_inclusive('\n').enumerate() {
        if let Some((at, quote)) = unclosed_quote(line).filter(|(at, quote)| is_suspect(start + at, *quote)) {
            suspects.push((
                start + at,
                quote,
                Position { line: index + 1, column: Some(line[..at].chars().count() + 1) },
            ));
        }
        start += line.len();
    }
    let is_cause = |at: usize| {
        let mended = [&text[..at], "x", &text[at + 1..]].concat();
        let gets_further = |error: serde_yaml::Error| error.location().is_some_and(|at| at.index() > stopped);
        SpannedTree::parse_leniently(&mended).is_ok()
            && serde_yaml::from_str::<IgnoredAny>(&mended).err().is_none_or(gets_further)
    };
    let nearest = &suspects[suspects.len().saturating_sub(MAX_SUSPECTS)..];
    let (_, quote, position) = nearest.iter().find(|(at, ..)| is_cause(*at))?;
    let remedy = format!("put a {quote} at the end of the value");
    Some(Diagnostic::new("a quote opens on this line and is not closed").at(*position).with_remedy(remedy))
}

/// The first quote that starts a value in `line`, and that does not close where a value can end.
fn unclosed_quote(line: &str) -> Option<(usize, char)> {
    let mut characters = line.char_indices().peekable();
    while let Some((at, character)) = characters.next() {
        let before = &line[..at];
        if character == '#' && before.chars().next_back().is_none_or(char::is_whitespace) {
            break;
        }
        if !matches!(character, '"' | '\'') || !(at == 0 || before.ends_with([' ', '\t', '[', '{', ','])) {
            continue;
        }
        let end = loop {
            match (character, characters.next()) {
                (_, None) => return Some((at, character)),
                ('"', Some((_, '\\'))) => _ = characters.next(),
                ('\'', Some((_, '\''))) if characters.next_if(|(_, next)| *next == '\'').is_some() => {}
                (_, Some((end, next))) if next == character => break end + 1,
                _ => {}
            }
        };
        let after = line[end..].trim_start();
        let is_comment = after.starts_with('#') && !line[end..].starts_with('#');
        if !(after.is_empty() || is_comment || after.starts_with([',', ':', ']', '}'])) {
            return Some((at, character));
        }
    }
    None
}
