//! What an edit needs to know of a YAML text and the parser does not give: each node's exact extent, and the comments.

use std::ops::Range;

use saphyr_parser::ScalarStyle;

use super::spanned::{NodeKind, SpannedNode};

/// A YAML text. All offsets count characters, as the parser's do.
pub struct Layout {
    pub text: Vec<char>,
    /// The line break that the text uses.
    pub newline: &'static str,
    /// The span of each comment, from its `#` to the end of its line, in the order of the text.
    comments: Vec<Range<usize>>,
}

impl Layout {
    /// `root` is the spanned tree of `text`.
    pub fn new(text: &str, root: &SpannedNode) -> Self {
        let newline = if text.contains("\r\n") { "\r\n" } else { "\n" };
        let layout = Self { text: text.chars().collect(), newline, comments: Vec::new() };
        Self { comments: layout.find_comments(root), ..layout }
    }

    /// A comment starts with a `#` that follows whitespace and is outside any scalar.
    fn find_comments(&self, root: &SpannedNode) -> Vec<Range<usize>> {
        let scalars = root.subtree().into_iter().filter(|node| node.text().is_some() && !self.is_empty(node));
        let mut scalars = scalars.map(|node| self.span(node)).peekable();
        let (mut comments, mut at) = (Vec::new(), 0);
        while at < self.text.len() {
            if let Some(scalar) = scalars.next_if(|scalar| scalar.start <= at) {
                at = at.max(scalar.end);
            } else if self.text[at] == '#' && (at == 0 || self.text[at - 1].is_whitespace()) {
                comments.push(at..self.line_end(at));
                at = self.line_end(at);
            } else {
                at += 1;
            }
        }
        comments
    }

    /// Each comment that starts within `span`, with `indent` before it.
    pub fn comments(&self, span: Range<usize>, indent: &str) -> Vec<String> {
        let from_start = &self.comments[self.comments.partition_point(|comment| comment.start < span.start)..];
        let within = from_start.iter().take_while(|comment| comment.start < span.end);
        within.map(|comment| format!("{indent}{}", self.slice(comment.clone()))).collect()
    }

    /// The node's content, without its anchor and tag.
    pub fn span(&self, node: &SpannedNode) -> Range<usize> {
        let start = self.content_start(node);
        start..match node.kind {
            NodeKind::Scalar(_, ScalarStyle::SingleQuoted | ScalarStyle::DoubleQuoted) => self.after_quotes(start),
            NodeKind::List | NodeKind::Map if !self.has_brackets(node) => self.last_child_end(node),
            _ => node.end.max(start),
        }
    }

    /// Where the node ends, without the blank lines that a block scalar takes with it.
    pub fn end(&self, node: &SpannedNode) -> usize {
        let text = &self.text[..self.span(node).end];
        text.iter().rposition(|character| !character.is_whitespace()).map_or(0, |last| last + 1)
    }

    /// Where the last child of a list or a map ends.
    pub fn last_child_end(&self, node: &SpannedNode) -> usize {
        match &node.children[..] {
            [.., key, value] if self.is_empty(value) => self.value_start(key, value),
            [.., last] => self.end(last),
            [] => 0,
        }
    }

    /// Where text can be put that replaces `value`: after the colon that follows `key`, and after any anchor or tag.
    pub fn value_start(&self, key: &SpannedNode, value: &SpannedNode) -> usize {
        let key_end = self.span(key).end;
        let colon = self.text[key_end..].iter().position(|character| *character == ':');
        (key_end + colon.map_or(0, |colon| colon + 1)).max(self.properties_end(value))
    }

    /// Where the node's anchor and tag end, or 0 if it has neither.
    pub fn properties_end(&self, node: &SpannedNode) -> usize {
        self.skip_properties(node).0
    }

    fn content_start(&self, node: &SpannedNode) -> usize {
        self.skip_properties(node).1
    }

    fn skip_properties(&self, node: &SpannedNode) -> (usize, usize) {
        let skip = |from: usize, blank| {
            from + self.text[from..].iter().take_while(|character| character.is_whitespace() == blank).count()
        };
        let (mut properties_end, mut content_start) = (0, node.start);
        while matches!(self.text.get(content_start), Some('&' | '!')) {
            properties_end = skip(content_start, false);
            content_start = skip(properties_end, true);
        }
        (properties_end, content_start)
    }

    /// Where the quoted scalar at `start` ends. The parser's span includes the comment after it.
    fn after_quotes(&self, start: usize) -> usize {
        let mut at = start + 1;
        loop {
            match (self.text.get(start), &self.text[at.min(self.text.len())..]) {
                (Some('"'), ['\\', _, ..]) | (Some('\''), ['\'', '\'', ..]) => at += 2,
                (quote, [character, ..]) if Some(character) != quote => at += 1,
                _ => return self.text.len().min(at + 1),
            }
        }
    }

    /// Whether the node is a list in `[ ]` or a map in `{ }`.
    pub fn has_brackets(&self, node: &SpannedNode) -> bool {
        let first = self.text.get(self.content_start(node));
        matches!((&node.kind, first), (NodeKind::List, Some('[')) | (NodeKind::Map, Some('{')))
    }

    /// Whether the node is a null for which nothing is written, like the value in `key:`.
    pub fn is_empty(&self, node: &SpannedNode) -> bool {
        matches!(node.text(), Some("" | "~"))
            && !matches!(self.text.get(self.content_start(node)), Some('"' | '\'' | '~'))
    }

    pub fn line_start(&self, at: usize) -> usize {
        self.text[..at].iter().rposition(|character| *character == '\n').map_or(0, |newline| newline + 1)
    }

    /// The end of the line, before its line break.
    pub fn line_end(&self, at: usize) -> usize {
        at + self.text[at..].iter().take_while(|character| !matches!(character, '\r' | '\n')).count()
    }

    pub fn slice(&self, span: Range<usize>) -> String {
        self.text[span].iter().collect()
    }
}
