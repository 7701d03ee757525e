//! Where each node of a YAML text is written.

use std::ops::Range;

use anyhow::Result;
use saphyr_parser::{Event, Parser, ScalarStyle};

/// A node as it is written. Places count characters.
pub struct Written {
    /// Where it starts with its anchor, and that anchor's number or 0.
    pub opening: usize,
    pub anchor: usize,
    pub place: Range<usize>,
    /// Where its anchor or tag ends, which comes before `place`. Without one, 0.
    pub marked: usize,
    pub column: usize,
    pub form: Form,
}

pub enum Form {
    Scalar(String),
    Alias(usize),
    List(Vec<Written>),
    /// Keys and values take turns.
    Map(Vec<Written>),
}

pub struct Layout {
    pub text: Vec<char>,
}

impl Written {
    /// Itself and all that it holds.
    pub fn all(&self) -> Vec<&Self> {
        let inside = if let Form::List(inside) | Form::Map(inside) = &self.form { &inside[..] } else { &[] };
        [self].into_iter().chain(inside.iter().flat_map(Self::all)).collect()
    }
}

impl Layout {
    pub fn read(&self, text: &str) -> Result<Option<Written>> {
        let mut open: Vec<Written> = Vec::new();
        for event in Parser::new_from_str(text) {
            let (event, span) = event?;
            let (marked, start) = self.after_marks(span.start.index());
            let anchor = match event {
                Event::Scalar(_, _, anchor, _) | Event::SequenceStart(anchor, _) | Event::MappingStart(anchor, _) => {
                    anchor
                }
                _ => 0,
            };
            let node = |form| Written {
                opening: span.start.index(),
                anchor,
                place: start..span.end.index().max(start),
                marked,
                column: span.start.col(),
                form,
            };
            let done = match event {
                Event::Scalar(text, ScalarStyle::SingleQuoted | ScalarStyle::DoubleQuoted, ..) => {
                    Some(Written { place: start..self.after_quotes(start), ..node(Form::Scalar(text.into())) })
                }
                Event::Scalar(text, ..) => Some(node(Form::Scalar(text.into()))),
                Event::Alias(anchor) => Some(node(Form::Alias(anchor))),
                Event::SequenceStart(..) | Event::MappingStart(..) => {
                    open.push(node(if matches!(event, Event::MappingStart(..)) {
                        Form::Map(vec![])
                    } else {
                        Form::List(vec![])
                    }));
                    None
                }
                Event::SequenceEnd | Event::MappingEnd => open.pop().map(|mut node| {
                    let (Form::List(inside) | Form::Map(inside)) = &node.form else { return node };
                    node.place.end = if self.has_brackets(&node) { start + 1 } else { self.end_of(inside) };
                    node
                }),
                _ => None,
            };
            match (done, open.last_mut()) {
                (Some(node), Some(Written { form: Form::List(inside) | Form::Map(inside), .. })) => inside.push(node),
                (Some(root), _) => return Ok(Some(root)),
                (None, _) => {}
            }
        }
        Ok(None)
    }

    /// Where any anchor and tag at `start` end, and where what follows them begins.
    fn after_marks(&self, mut start: usize) -> (usize, usize) {
        let (mut marked, run) = (0, |from: usize, blank| {
            self.text[from..].iter().take_while(|letter| letter.is_whitespace() == blank).count()
        });
        while matches!(self.text.get(start), Some('&' | '!')) {
            marked = start + run(start, false);
            start = marked + run(marked, true);
        }
        (marked, start)
    }

    /// Where the quoted scalar at `start` ends. The parser's span takes in the comment after it.
    fn after_quotes(&self, start: usize) -> usize {
        let mut at = start + 1;
        loop {
            match (self.text.get(start), &self.text[at.min(self.text.len())..]) {
                (Some('"'), ['\\', _, ..]) | (Some('\''), ['\'', '\'', ..]) => at += 2,
                (quote, [letter, ..]) if Some(letter) != quote => at += 1,
                _ => return self.text.len().min(at + 1),
            }
        }
    }

    pub fn has_brackets(&self, node: &Written) -> bool {
        matches!((&node.form, self.text.get(node.place.start)), (Form::List(_), Some('[')) | (Form::Map(_), Some('{')))
    }

    pub fn is_empty(&self, node: &Written) -> bool {
        matches!(&node.form, Form::Scalar(text) if text.is_empty() || text == "~")
            && !matches!(self.text.get(node.place.start), Some('"' | '\'' | '~'))
    }

    pub fn after_colon(&self, key: &Written) -> usize {
        key.place.end + self.text[key.place.end..].iter().position(|letter| *letter == ':').map_or(0, |colon| colon + 1)
    }

    /// Where the last of a collection's nodes ends, before any blank that a block of text takes with it.
    pub fn end_of(&self, inside: &[Written]) -> usize {
        match inside {
            [.., key, value] if self.is_empty(value) => self.after_colon(key).max(value.marked),
            [.., last] => {
                self.text[..last.place.end].iter().rposition(|letter| !letter.is_whitespace()).map_or(0, |end| end + 1)
            }
            [] => 0,
        }
    }

    pub fn line_start(&self, place: usize) -> usize {
        self.text[..place].iter().rposition(|letter| *letter == '\n').map_or(0, |newline| newline + 1)
    }

    pub fn line_end(&self, place: usize) -> usize {
        place + self.text[place..].iter().take_while(|letter| !matches!(letter, '\r' | '\n')).count()
    }

    pub fn slice(&self, place: Range<usize>) -> String {
        self.text[place].iter().collect()
    }
}
