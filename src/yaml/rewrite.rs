//! Changes values in YAML text, and leaves its comments and layout alone.

use std::ops::Range;

use anyhow::{Result, bail};
use saphyr_parser::{Event, Parser};
use serde_yaml::Value;

use super::scalar_text;

/// An edit to an anchor shows in its aliases, which the next round writes out as they were.
const MOST_ROUNDS: usize = 8;

/// A node as it is written. Places count characters.
struct Written {
    place: Range<usize>,
    /// Where its anchor or tag ends, which comes before `place`. Without one, 0.
    marked: usize,
    column: usize,
    form: Form,
}

enum Form {
    Scalar(String),
    Alias,
    List(Vec<Written>),
    /// Keys and values take turns.
    Map(Vec<Written>),
}

struct Rewriter {
    text: Vec<char>,
    newline: &'static str,
    /// In the order of the text.
    edits: Vec<(Range<usize>, String)>,
}

/// `text`, changed as little as it takes to read as `wanted` once its merge keys are applied.
pub fn rewrite(text: &str, wanted: &Value) -> Result<String> {
    let mut text = text.to_owned();
    for _ in 0..MOST_ROUNDS {
        let Ok(mut found) = serde_yaml::from_str::<Value>(&text) else { break };
        found.apply_merge()?;
        if found == *wanted {
            return Ok(text);
        }
        let newline = if text.contains("\r\n") { "\r\n" } else { "\n" };
        let mut rewriter = Rewriter { text: text.chars().collect(), newline, edits: Vec::new() };
        let Some(root) = rewriter.read(&text)? else { break };
        rewriter.reconcile(&root, None, &found, wanted);
        rewriter.edits.sort_by_key(|(place, _)| place.start);
        for (place, new) in rewriter.edits.into_iter().rev() {
            rewriter.text.splice(place, new.chars());
        }
        text = rewriter.text.into_iter().collect();
    }
    bail!("it is laid out in a way that cannot be changed safely")
}

/// A value on one line.
pub fn flow(value: &Value) -> String {
    match value {
        Value::Sequence(items) => format!("[{}]", items.iter().map(flow).collect::<Vec<_>>().join(", ")),
        Value::Mapping(map) => format!("{{ {} }}", map.iter().map(pair).collect::<Vec<_>>().join(", ")),
        Value::String(text) => {
            let is_plain = text.chars().all(|letter| letter.is_ascii_alphanumeric() || "_/".contains(letter))
                && serde_yaml::from_str::<Value>(text).is_ok_and(|read| read == *value);
            if is_plain { text.clone() } else { serde_json::json!(text).to_string() }
        }
        other => scalar_text(other).unwrap_or_else(|| "null".into()),
    }
}

fn pair((key, value): (&Value, &Value)) -> String {
    format!("{}: {}", flow(key), flow(value))
}

impl Rewriter {
    fn read(&self, text: &str) -> Result<Option<Written>> {
        let mut open: Vec<Written> = Vec::new();
        for event in Parser::new_from_str(text) {
            let (event, span) = event?;
            let (marked, start) = self.after_marks(span.start.index());
            let node =
                |form| Written { place: start..span.end.index().max(start), marked, column: span.start.col(), form };
            let done = match event {
                Event::Scalar(text, ..) => Some(node(Form::Scalar(text.into()))),
                Event::Alias(_) => Some(node(Form::Alias)),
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

    fn has_brackets(&self, node: &Written) -> bool {
        matches!((&node.form, self.text.get(node.place.start)), (Form::List(_), Some('[')) | (Form::Map(_), Some('{')))
    }

    fn is_empty(&self, node: &Written) -> bool {
        matches!(&node.form, Form::Scalar(text) if text.is_empty() || text == "~")
            && !matches!(self.text.get(node.place.start), Some('"' | '\'' | '~'))
    }

    fn after_colon(&self, key: &Written) -> usize {
        key.place.end + self.text[key.place.end..].iter().position(|letter| *letter == ':').map_or(0, |colon| colon + 1)
    }

    /// Where the last of a collection's nodes ends, before any blank that a block of text takes with it.
    fn end_of(&self, inside: &[Written]) -> usize {
        match inside {
            [.., key, value] if self.is_empty(value) => self.after_colon(key).max(value.marked),
            [.., last] => {
                self.text[..last.place.end].iter().rposition(|letter| !letter.is_whitespace()).map_or(0, |end| end + 1)
            }
            [] => 0,
        }
    }

    /// `key` is the one that `node` stands under.
    fn reconcile(&mut self, node: &Written, key: Option<&Written>, found: &Value, wanted: &Value) {
        match (&node.form, found, wanted) {
            _ if found == wanted => {}
            (Form::List(items), Value::Sequence(found), Value::Sequence(wanted)) if found.len() == wanted.len() => {
                for (item, (found, wanted)) in items.iter().zip(found.iter().zip(wanted)) {
                    self.reconcile(item, None, found, wanted);
                }
            }
            (Form::Map(inside), Value::Mapping(found), Value::Mapping(wanted))
                if !inside.is_empty() && found.keys().all(|key| wanted.contains_key(key)) =>
            {
                let mut added = Vec::new();
                for (key, value) in wanted.iter().filter(|(key, value)| found.get(key) != Some(value)) {
                    let is_it = |entry: &&[Written]| matches!(&entry[0].form, Form::Scalar(text) if Some(text) == scalar_text(key).as_ref());
                    match (inside.chunks(2).find(is_it), found.get(key)) {
                        (Some([key, node]), Some(found)) => self.reconcile(node, Some(key), found, value),
                        _ => added.push(pair((key, value))),
                    }
                }
                added.into_iter().for_each(|entry| self.append(node, inside, entry));
            }
            _ => self.replace(node, key, wanted),
        }
    }

    fn append(&mut self, map: &Written, inside: &[Written], entry: String) {
        let end = self.end_of(inside);
        self.edits.push(if self.has_brackets(map) {
            (end..end, format!(", {entry}"))
        } else {
            let end = end + self.text[end..].iter().take_while(|letter| !matches!(letter, '\r' | '\n')).count();
            (end..end, format!("{}{}{entry}", self.newline, " ".repeat(inside[0].column)))
        });
    }

    fn replace(&mut self, node: &Written, key: Option<&Written>, wanted: &Value) {
        let end = self.end_of(std::slice::from_ref(node));
        let is_block = match node.form {
            Form::List(_) | Form::Map(_) => !self.has_brackets(node),
            _ => self.text[node.place.start..end.max(node.place.start)].contains(&'\n'),
        };
        let follows_a_dash_or_comma = matches!(
            self.text[..node.place.start].iter().rfind(|letter| !letter.is_whitespace()),
            Some('-' | ',' | '[')
        );
        self.edits.push(match (key.map(|key| self.after_colon(key).max(node.marked)), wanted) {
            (Some(start), _) if self.is_empty(node) => (start..start, format!(" {}", flow(wanted))),
            (Some(start), _) if is_block => (start..end, format!(" {}", flow(wanted))),
            // In a list, a map of one key needs no braces.
            (None, Value::Mapping(map)) if map.len() == 1 && follows_a_dash_or_comma => {
                (node.place.start..end, map.iter().map(pair).collect())
            }
            _ => (node.place.start..end, flow(wanted)),
        });
    }
}
