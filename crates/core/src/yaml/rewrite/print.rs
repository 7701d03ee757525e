//! Turns the written tree back into text.

use super::written::{Collection, Content, Label, Member, Style, Written, line_break};

struct Printer<'n> {
    text: String,
    names: &'n [Option<String>],
}

/// `names` has the name of each anchor that is to be written, by its definition.
pub fn print(root: &Written, names: &[Option<String>]) -> String {
    let mut printer = Printer { text: String::new(), names };
    printer.node(root);
    printer.text
}

impl<'n> Printer<'n> {
    fn push(&mut self, pieces: &[&str]) {
        self.text.extend(pieces.iter().copied());
    }

    fn name(&self, label: &Label) -> Option<&'n str> {
        self.names.get(label.definition)?.as_deref()
    }

    fn node(&mut self, node: &Written) {
        let anchor = node.anchor.as_ref().and_then(|label| self.name(label)).map(|name| format!("&{name}"));
        let properties = anchor.into_iter().chain(node.tag.clone()).collect::<Vec<_>>().join(" ");
        let is_inline = !node.content.is_block() && !node.content.is_nothing();
        if is_inline || !properties.is_empty() || node.space.contains('#') {
            self.push(&[&node.space, &properties]);
        }
        if is_inline && !properties.is_empty() {
            self.push(&[if node.inner_space.is_empty() { " " } else { &node.inner_space }]);
        }
        match &node.content {
            Content::Text(text) => self.push(&[text]),
            Content::Alias(label) => self.push(&["*", self.name(label).unwrap_or_default()]),
            Content::Collection(collection) => self.collection(collection, !properties.is_empty()),
        }
    }

    /// An anchor right before a map's first key would be that key's, so such a map needs braces or a new line.
    fn collection(&mut self, collection: &Collection, has_properties: bool) {
        let Collection { is_map, style, opening, members, closing, .. } = collection;
        let [open, close] = match style {
            Style::Flow if *is_map => ["{", "}"],
            Style::Flow => ["[", "]"],
            Style::Pair if has_properties || members.len() != 1 => ["{ ", " }"],
            _ => ["", ""],
        };
        self.push(&[open, opening]);
        for (index, member) in members.iter().enumerate() {
            self.push(&[&member.gap, &member.above]);
            if let Style::Block { column, is_compact } = *style {
                let is_on_the_dash = is_compact && index == 0 && !has_properties && member.above.is_empty();
                let line_length = self.text.bytes().rev().take_while(|byte| *byte != b'\n').count();
                if is_on_the_dash && member.gap.is_empty() {
                    self.push(&[&" ".repeat(column.saturating_sub(line_length))]);
                } else {
                    self.push(&[&line_break(column)]);
                }
                self.push(&[if *is_map { "" } else { "-" }]);
            } else {
                self.push(&[&member.space]);
            }
            self.member(member);
        }
        self.push(&[closing, close]);
    }

    fn member(&mut self, member: &Member) {
        member.key.iter().for_each(|key| self.node(key));
        self.push(&[&member.colon]);
        self.node(&member.value);
        self.push(&[&member.comma, &member.beside, &member.below]);
    }
}
