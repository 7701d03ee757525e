//! Where the comments of a YAML text are. The parser passes over them.

use std::ops::Range;

use super::layout::{Form, Layout, Written};

pub struct Comments(Vec<Range<usize>>);

impl Comments {
    /// A comment starts with a `#` that follows a blank and is in no scalar.
    pub fn of(layout: &Layout, root: &Written) -> Self {
        let nodes = root.all();
        let scalars = nodes.iter().filter(|node| matches!(node.form, Form::Scalar(_)) && !layout.is_empty(node));
        let (mut scalars, mut comments, mut at) = (scalars.map(|node| &node.place).peekable(), Vec::new(), 0);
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

    /// Those that start within `place`, in their order.
    pub fn within(&self, place: Range<usize>) -> &[Range<usize>] {
        let [first, end] = [place.start, place.end].map(|at| self.0.partition_point(|comment| comment.start < at));
        &self.0[first..end.max(first)]
    }
}
