//! Rewrites a list whose items are added, removed or reordered. Items that stay keep their text and their comments.

use std::ops::Range;

use super::{layout::Layout, spanned::SpannedNode};

pub enum ListItem {
    /// The item that has this index in the list as it is written.
    Kept(usize),
    /// A new item with this text.
    New(String),
}

/// Returns the span to replace, and its new text. `list` has at least one item. The comments of a removed item move above
/// the next item.
pub fn write_list(layout: &Layout, list: &SpannedNode, wanted: &[ListItem]) -> (Range<usize>, String) {
    if layout.has_brackets(list) { write_flow(layout, list, wanted) } else { write_block(layout, list, wanted) }
}

/// The lines of the new list. `spans` cover each old item with its comments, and `write` returns one item's lines.
fn new_lines(
    layout: &Layout,
    wanted: &[ListItem],
    spans: &[Range<usize>],
    indent: &str,
    write: impl Fn(&ListItem) -> Vec<String>,
) -> Vec<String> {
    let stays = |item: usize| wanted.iter().any(|other| matches!(other, ListItem::Kept(kept) if *kept == item));
    let orphaned_comments = |item: usize| {
        let first = (0..item).rfind(|earlier| stays(*earlier)).map_or(0, |kept| kept + 1);
        spans[first..item].iter().flat_map(|span| layout.comments(span.clone(), indent))
    };
    let mut lines = Vec::new();
    for item in wanted {
        if let ListItem::Kept(kept) = item {
            lines.extend(orphaned_comments(*kept));
        }
        lines.extend(write(item));
    }
    lines.into_iter().chain(orphaned_comments(spans.len())).collect()
}

fn write_block(layout: &Layout, list: &SpannedNode, wanted: &[ListItem]) -> (Range<usize>, String) {
    let items = &list.children;
    let is_dash = |at: &usize| layout.text[*at] == '-' && layout.comments(layout.line_start(*at)..*at, "").is_empty();
    let dash = (0..items[0].start).rfind(is_dash).unwrap_or(0);
    let ends: Vec<_> = items.iter().map(|item| layout.line_end(layout.end(item))).collect();
    let starts = [layout.line_start(dash)].into_iter().chain(ends.iter().map(|end| end + layout.newline.len()));
    let spans: Vec<_> = starts.zip(&ends).map(|(start, end)| start..*end).collect();

    let indent = layout.slice(layout.line_start(dash)..dash);
    let lines = new_lines(layout, wanted, &spans, &indent, |item| match item {
        ListItem::Kept(kept) => vec![layout.slice(spans[*kept].clone())],
        ListItem::New(text) => vec![format!("{indent}- {text}")],
    });
    (spans[0].start..ends[ends.len() - 1], lines.join(layout.newline))
}

fn write_flow(layout: &Layout, list: &SpannedNode, wanted: &[ListItem]) -> (Range<usize>, String) {
    let items = &list.children;
    let brackets = layout.span(list);
    let inside = brackets.start + 1..brackets.end - 1;
    let end = |item: usize| layout.end(&items[item]);
    let text = |item: &ListItem| match item {
        ListItem::Kept(kept) => layout.slice(items[*kept].start..end(*kept)),
        ListItem::New(text) => text.clone(),
    };
    let first_line_end = layout.line_end(inside.start);
    if first_line_end >= inside.end {
        let written = wanted.iter().map(text).collect::<Vec<_>>().join(", ");
        return (items[0].start..end(items.len() - 1), written);
    }

    // Each item gets a line. It keeps the comments above it, and the one after it unless another item is between.
    let end_with_comment =
        |end: usize, next: usize| layout.line_end(end).min(items.get(next).map_or(inside.end, |next| next.start));
    let head = inside.start..end_with_comment(inside.start, 0);
    let ends: Vec<_> = (0..items.len()).map(|item| end_with_comment(end(item), item + 1)).collect();
    let spans: Vec<_> = [head.end].iter().chain(&ends).zip(&ends).map(|(start, end)| *start..*end).collect();
    let trailing_comment = |span: Range<usize>| layout.comments(span, "  ").concat();
    let indent_of = |at: usize| " ".repeat(at - layout.line_start(at));
    let starts_a_line = |at: usize| layout.text[layout.line_start(at)..at].iter().all(|character| *character == ' ');
    let first_on_a_line = items.iter().map(|item| item.start).find(|at| starts_a_line(*at));
    let indent = indent_of(first_on_a_line.unwrap_or(items[0].start));

    let mut lines = vec![trailing_comment(head)];
    lines.extend(new_lines(layout, wanted, &spans, &indent, |item| match *item {
        ListItem::Kept(kept) => {
            let above = layout.comments(spans[kept].start..items[kept].start, &indent);
            [above, vec![format!("{indent}{},{}", text(item), trailing_comment(end(kept)..ends[kept]))]].concat()
        }
        ListItem::New(_) => vec![format!("{indent}{},", text(item))],
    }));
    lines.extend(layout.comments(ends[ends.len() - 1]..inside.end, &indent));
    lines.push(if starts_a_line(inside.end) { indent_of(inside.end) } else { indent });
    (inside, lines.join(layout.newline))
}
