//! Finds where each part of a parsed value is written. No YAML parser keeps comments and spacing, so this walks the text
//! beside the value, which says what must come next.

use serde_yaml::Value;

use super::written::{Collection, Content, Document, Indents, Label, Member, Style, Written};

const BLANKS: [char; 2] = [' ', '\t'];
const WHITESPACE: [char; 3] = [' ', '\t', '\n'];

struct Reader<'t> {
    text: &'t str,
    at: usize,
    /// The first indentation that was seen of a map under a key, of a list under a key, and after a dash.
    indents: [Option<usize>; 3],
}

#[derive(Clone, Copy)]
enum Parent {
    Document,
    Block { column: usize, is_map: bool },
    Brackets,
}

/// `text` starts with a line break, has only `\n` for those, and parses to `value` without applying merge keys. `None`
/// if it has syntax that no setlist needs, such as a custom tag.
pub fn read<'a>(text: &str, value: &'a Value) -> Option<Document<'a>> {
    let mut reader = Reader { text, at: 0, indents: [None; 3] };
    let head = reader.head();
    let root = reader.node(value, Parent::Document)?;
    let [map, list, dash] = reader.indents;
    let indents = Indents {
        map_under_key: map.or(list.filter(|list| *list > 0)).unwrap_or(2),
        list_under_key: list.or(map).unwrap_or(2),
        after_dash: dash.unwrap_or(2).max(2),
    };
    Some(Document { head, root, foot: reader.rest().into(), indents })
}

impl<'t> Reader<'t> {
    fn rest(&self) -> &'t str {
        &self.text[self.at..]
    }

    /// Takes the text up to `rest`, which is its end.
    fn take_until(&mut self, rest: &str) -> String {
        let start = std::mem::replace(&mut self.at, self.text.len() - rest.len());
        self.text[start..self.at].into()
    }

    /// The text from the next thing that is neither whitespace nor a comment.
    fn next(&self) -> &'t str {
        let mut rest = self.rest().trim_start_matches(WHITESPACE);
        while rest.starts_with('#') {
            rest = after_line(rest).trim_start_matches(WHITESPACE);
        }
        rest
    }

    /// The column at which `rest` starts.
    fn column(&self, rest: &str) -> usize {
        self.text[..self.text.len() - rest.len()].bytes().rev().take_while(|byte| *byte != b'\n').count()
    }

    /// The text from the last line break before `next`, if `next` is on a later line.
    fn next_line(&self) -> Option<&'t str> {
        let rest = self.rest();
        rest[..rest.len() - self.next().len()].rfind('\n').map(|at| &rest[at..])
    }

    fn head(&mut self) -> String {
        let mut head = String::new();
        loop {
            let next = self.next();
            head += &match next.strip_prefix("---").filter(|rest| rest.is_empty() || rest.starts_with(WHITESPACE)) {
                Some(rest) => self.take_until(rest),
                None if next.starts_with('%') => self.take_until(after_line(next)),
                None => return head + &self.take_until(self.next_line().unwrap_or(self.rest())),
            };
        }
    }

    fn node<'a>(&mut self, value: &'a Value, parent: Parent) -> Option<Written<'a>> {
        let mut node = Written { value, ..Written::nothing() };
        let has_properties = !self.is_left_out(value, parent) && self.properties(&mut node);
        if self.is_left_out(value, parent) {
            return Some(node);
        }
        let next = self.next();
        let has_members = value.is_mapping() || value.is_sequence();
        if has_members && !next.starts_with(['*', '[', '{']) && !matches!(parent, Parent::Brackets) {
            node.content = Content::Collection(self.block(value, parent)?);
            return Some(node);
        }
        *(if has_properties { &mut node.inner_space } else { &mut node.space }) = self.take_until(next);
        node.content = match next.strip_prefix('*') {
            Some(name) => Content::Alias(label(&self.take_until(after_name(name)))),
            None if has_members => Content::Collection(self.flow(value)?),
            None => Content::Text(self.take_until(after_scalar(next, value)?)),
        };
        Some(node)
    }

    /// Whether nothing is written for `value`, as in `key:`.
    fn is_left_out(&self, value: &Value, parent: Parent) -> bool {
        if !value.is_null() && value != "" {
            return false;
        }
        let next = self.next();
        match parent {
            _ if next.is_empty() => true,
            Parent::Document => false,
            Parent::Block { column, .. } => self.next_line().is_some() && self.column(next) <= column,
            Parent::Brackets => next.starts_with([',', ']', '}']),
        }
    }

    /// Reads the node's anchor and tag, and returns whether it has any.
    fn properties(&mut self, node: &mut Written) -> bool {
        let (mut anchor, mut tag, mut end) = (None, None, self.next());
        loop {
            let start = end.trim_start_matches(BLANKS);
            let (found, after) = match start.chars().next() {
                Some('&') => (&mut anchor, after_name(&start[1..])),
                Some('!') => (&mut tag, start.trim_start_matches(|character| !WHITESPACE.contains(&character))),
                _ => break,
            };
            (*found, end) = (Some(&start[..start.len() - after.len()]), after);
        }
        let is_on_first_key = node.value.is_mapping() && !end.trim_start_matches(BLANKS).starts_with(['{', '\n', '#']);
        if anchor.or(tag).is_none() || is_on_first_key {
            return false;
        }
        (node.space, node.anchor, node.tag) = (self.take_until(self.next()), anchor.map(label), tag.map(Into::into));
        self.take_until(end);
        true
    }

    fn block<'a>(&mut self, value: &'a Value, parent: Parent) -> Option<Collection<'a>> {
        let (is_map, column, is_compact) = (value.is_mapping(), self.column(self.next()), self.next_line().is_none());
        if let Parent::Block { column: outer, is_map: is_under_key } = parent {
            self.indents[if is_under_key { usize::from(!is_map) } else { 2 }].get_or_insert(column.checked_sub(outer)?);
        }
        let mut block = Collection::new(is_map, Style::Block { column, is_compact });
        block.opening = self.rest_of_line();
        self.members(&mut block, value, Parent::Block { column, is_map })?;
        Some(block)
    }

    fn flow<'a>(&mut self, value: &'a Value) -> Option<Collection<'a>> {
        let (start, [open, close]) = (self.at, if value.is_mapping() { ['{', '}'] } else { ['[', ']'] });
        let inside = self.rest().strip_prefix(open);
        let mut flow = Collection::new(value.is_mapping(), if inside.is_some() { Style::Flow } else { Style::Pair });
        if let Some(inside) = inside {
            self.take_until(inside);
            flow.opening = self.rest_of_line();
        }
        self.members(&mut flow, value, Parent::Brackets)?;
        if inside.is_some() {
            flow.closing = self.take_until(self.next());
            self.take_until(self.rest().strip_prefix(close)?);
        }
        flow.is_one_line = !self.text[start..self.at].contains('\n');
        Some(flow)
    }

    fn members<'a>(&mut self, collection: &mut Collection<'a>, value: &'a Value, parent: Parent) -> Option<()> {
        let entries = value.as_mapping().into_iter().flatten().map(|(key, value)| (Some(key), value));
        for (key, value) in entries.chain(value.as_sequence().into_iter().flatten().map(|item| (None, item))) {
            let mut member = self.member(key, value, parent)?;
            if collection.style == Style::Flow {
                member.comma = self.next().strip_prefix(',').map(|rest| self.take_until(rest)).unwrap_or_default();
            }
            if collection.style != Style::Pair {
                member.beside = self.rest_of_line();
            }
            while let Some(line) = self.rest().strip_prefix('\n').map(|line| line.trim_start_matches(BLANKS))
                && line.starts_with('#')
                && collection.column().is_some_and(|column| self.column(line) > column)
            {
                member.below += &self.take_until(after_line(line));
            }
            collection.has_labels |= member.key.iter().chain([&member.value]).any(Written::has_labels);
            collection.members.push(member);
        }
        Some(())
    }

    fn member<'a>(&mut self, key: Option<&'a Value>, value: &'a Value, parent: Parent) -> Option<Member<'a>> {
        let mut member = Member::new(None, Written::nothing());
        member.gap = self.take_until(self.next_line().unwrap_or(self.rest()));
        let comments = member.gap.rsplit('\n').take_while(|line| line.contains('#'));
        let length: usize = comments.map(|line| line.len() + 1).sum();
        member.above = member.gap.split_off(member.gap.len().saturating_sub(length));
        member.space = self.take_until(self.next());
        if let Some(key) = key {
            let explicit = self.rest().strip_prefix('?').filter(|rest| rest.starts_with(WHITESPACE));
            let mark = self.take_until(explicit.unwrap_or(self.rest()));
            let key = self.node(key, parent)?;
            member.key = Some(Written { space: mark + &key.space, ..key });
            member.colon = self.next().strip_prefix(':').map(|rest| self.take_until(rest)).unwrap_or_default();
        } else if let Parent::Block { .. } = parent {
            self.take_until(self.rest().strip_prefix('-')?);
        }
        member.value = self.node(value, parent)?;
        Some(member)
    }

    /// Takes the rest of the line, if that is blank or a comment.
    fn rest_of_line(&mut self) -> String {
        let rest = self.rest().trim_start_matches(BLANKS);
        self.take_until(if rest.starts_with(['#', '\n']) { after_line(rest) } else { self.rest() })
    }
}

/// `written` starts with its `&` or `*`.
fn label(written: &str) -> Label {
    Label { name: written[1..].into(), definition: 0 }
}

fn after_line(text: &str) -> &str {
    &text[text.find('\n').unwrap_or(text.len())..]
}

fn after_name(text: &str) -> &str {
    text.trim_start_matches(|character: char| character.is_ascii_alphanumeric() || "_-".contains(character))
}

/// The text after the scalar with which `text` starts.
fn after_scalar<'t>(text: &'t str, value: &Value) -> Option<&'t str> {
    let is_visible = |character: &char| !WHITESPACE.contains(character);
    let mut rest = text.chars();
    match (text.chars().next()?, value) {
        (_, Value::Tagged(_)) => return None,
        (quote @ ('"' | '\''), _) => {
            rest.next();
            loop {
                match (quote, rest.next()?) {
                    ('"', '\\') => _ = rest.next(),
                    ('\'', '\'') if rest.as_str().starts_with('\'') => _ = rest.next(),
                    (_, character) if character == quote => break,
                    _ => {}
                }
            }
        }
        // Without quotes nothing is escaped, and folding lines changes only the whitespace.
        (first, Value::String(value)) => {
            rest = if matches!(first, '|' | '>') { after_line(text) } else { text }.chars();
            for character in value.chars().filter(is_visible) {
                rest.find(is_visible).filter(|found| *found == character)?;
            }
        }
        _ => return Some(text.trim_start_matches(|character| is_visible(&character) && !":,]}".contains(character))),
    }
    Some(rest.as_str())
}
