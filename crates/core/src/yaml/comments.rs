//! Finds the comments of a YAML text, which the parser skips.

use std::ops::Range;

use super::{layout::Layout, spanned::SpannedNode};

/// The span of each comment, from its `#` to the end of its line, in the order of the text.
pub struct Comments(Vec<Range<usize>>);

impl Comments {
    /// A comment starts with a `#` that follows whitespace and is outside any scalar.
    pub fn of(layout: &Layout, root: &SpannedNode) -> Self {
        let scalars = root.subtree().into_iter().filter(|node| node.text().is_some() && !layout.is_empty(node));
        let mut scalars = scalars.map(|node| layout.span(node)).peekable();
        let (mut comments, mut at) = (Vec::new(), 0);
        while at < layout.text.len() {
            if let Some(scalar) = scalars.next_if(|scalar| scalar.start <= at) {
                at = at.max(scalar.end);
            } else if layout.text[at] == '#' && (at == 0 || layout.text[at - 1].is_whitespace()) {
                comments.push(at..layout.line_end(at));
                at = layout.line_end(at);
            } else {
                at += 1;
            }
        }
        Self(comments)
    }

    /// The comments that start within `span`.
    pub fn within(&self, span: Range<usize>) -> &[Range<usize>] {
        let [first, end] = [span.start, span.end].map(|at| self.0.partition_point(|comment| comment.start < at));
        &self.0[first..end.max(first)]
    }
}
