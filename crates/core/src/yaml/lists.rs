//! Writes a list again with other items. Those that stay keep their text and their comments.

use std::ops::Range;

use super::{
    comments::Comments,
    layout::{Layout, Written},
};

pub enum Item {
    /// By its place in the list as it is written.
    Kept(usize),
    New(String),
}

pub struct ListWriter<'a> {
    pub layout: &'a Layout,
    pub comments: &'a Comments,
    pub newline: &'a str,
    pub list: &'a Written,
    /// There is at least one.
    pub items: &'a [Written],
}

impl ListWriter<'_> {
    /// The place to replace, and its new text. The comments of an item that goes stay above the next one.
    pub fn write(&self, wanted: &[Item]) -> (Range<usize>, String) {
        if self.layout.has_brackets(self.list) { self.in_brackets(wanted) } else { self.with_dashes(wanted) }
    }

    fn end(&self, item: usize) -> usize {
        self.layout.end_of(&self.items[item..=item])
    }

    /// Each of the comments within `place` as a line.
    fn comment_lines(&self, place: Range<usize>, indent: &str) -> Vec<String> {
        let comments = self.comments.within(place).iter();
        comments.map(|comment| format!("{indent}{}", self.layout.slice(comment.clone()))).collect()
    }

    /// `places` are those of the items with their comments, and `write` gives the lines of one.
    fn lines(
        &self,
        wanted: &[Item],
        places: &[Range<usize>],
        indent: &str,
        write: impl Fn(&Item) -> Vec<String>,
    ) -> Vec<String> {
        let stays = |item: usize| wanted.iter().any(|other| matches!(other, Item::Kept(kept) if *kept == item));
        let left_before = |item: usize| {
            let first = (0..item).rfind(|earlier| stays(*earlier)).map_or(0, |kept| kept + 1);
            places[first..item].iter().flat_map(|place| self.comment_lines(place.clone(), indent))
        };
        let mut lines = Vec::new();
        for item in wanted {
            if let Item::Kept(kept) = item {
                lines.extend(left_before(*kept));
            }
            lines.extend(write(item));
        }
        lines.into_iter().chain(left_before(places.len())).collect()
    }

    fn with_dashes(&self, wanted: &[Item]) -> (Range<usize>, String) {
        let layout = self.layout;
        let is_dash =
            |at: &usize| layout.text[*at] == '-' && self.comments.within(layout.line_start(*at)..*at).is_empty();
        let dash = (0..self.items[0].opening).rfind(is_dash).unwrap_or(0);
        let ends: Vec<_> = (0..self.items.len()).map(|item| layout.line_end(self.end(item))).collect();
        let starts = [layout.line_start(dash)].into_iter().chain(ends.iter().map(|end| end + self.newline.len()));
        let places: Vec<_> = starts.zip(&ends).map(|(start, end)| start..*end).collect();

        let indent = layout.slice(layout.line_start(dash)..dash);
        let lines = self.lines(wanted, &places, &indent, |item| match item {
            Item::Kept(kept) => vec![layout.slice(places[*kept].clone())],
            Item::New(text) => vec![format!("{indent}- {text}")],
        });
        (places[0].start..ends[ends.len() - 1], lines.join(self.newline))
    }

    fn in_brackets(&self, wanted: &[Item]) -> (Range<usize>, String) {
        let (layout, inside) = (self.layout, self.list.place.start + 1..self.list.place.end - 1);
        let text = |item: &Item| match item {
            Item::Kept(kept) => layout.slice(self.items[*kept].opening..self.end(*kept)),
            Item::New(text) => text.clone(),
        };
        let first_line_end = layout.line_end(inside.start);
        if first_line_end >= inside.end {
            let written = wanted.iter().map(text).collect::<Vec<_>>().join(", ");
            return (self.items[0].opening..self.end(self.items.len() - 1), written);
        }

        // Each item gets a line. It has the comments above it, and the one after it unless another item is between.
        let own_end = |end: usize, next: usize| {
            layout.line_end(end).min(self.items.get(next).map_or(inside.end, |next| next.opening))
        };
        let head = inside.start..own_end(inside.start, 0);
        let ends: Vec<_> = (0..self.items.len()).map(|item| own_end(self.end(item), item + 1)).collect();
        let places: Vec<_> = [head.end].iter().chain(&ends).zip(&ends).map(|(start, end)| *start..*end).collect();
        let beside = |place: Range<usize>| self.comment_lines(place, "  ").concat();
        let indent_of = |at: usize| " ".repeat(at - layout.line_start(at));
        let starts_a_line = |at: usize| layout.text[layout.line_start(at)..at].iter().all(|letter| *letter == ' ');
        let leading = self.items.iter().map(|item| item.opening).find(|at| starts_a_line(*at));
        let indent = indent_of(leading.unwrap_or(self.items[0].opening));

        let mut lines = vec![beside(head)];
        lines.extend(self.lines(wanted, &places, &indent, |item| match *item {
            Item::Kept(kept) => {
                let above = self.comment_lines(places[kept].start..self.items[kept].opening, &indent);
                [above, vec![format!("{indent}{},{}", text(item), beside(self.end(kept)..ends[kept]))]].concat()
            }
            Item::New(_) => vec![format!("{indent}{},", text(item))],
        }));
        lines.extend(self.comment_lines(ends[ends.len() - 1]..inside.end, &indent));
        lines.push(if starts_a_line(inside.end) { indent_of(inside.end) } else { indent });
        (inside, lines.join(self.newline))
    }
}
