//! Changes values in YAML text, and leaves its comments and layout alone.

use std::ops::Range;

use anyhow::{Result, bail};
use serde_yaml::Value;

use super::{
    apply_merges,
    comments::Comments,
    layout::{Form, Layout, Written},
    lists::{Item, ListWriter},
    scalar_text,
};

/// An edit to an anchor shows in its aliases, which the next round writes out as they were.
const MAX_ROUNDS: usize = 8;

struct Rewriter {
    layout: Layout,
    comments: Comments,
    /// The anchors that the edits would remove.
    doomed: Vec<usize>,
    newline: &'static str,
    /// In the order of the text.
    edits: Vec<(Range<usize>, String)>,
}

/// `text`, changed as little as it takes to read as `wanted` once its merge keys are applied.
pub fn rewrite(text: &str, wanted: &Value) -> Result<String> {
    let mut text = text.to_owned();
    for _ in 0..MAX_ROUNDS {
        let Ok(mut found) = serde_yaml::from_str::<Value>(&text) else { break };
        apply_merges(&mut found)?;
        if found == *wanted {
            return Ok(text);
        }
        let newline = if text.contains("\r\n") { "\r\n" } else { "\n" };
        let layout = Layout { text: text.chars().collect() };
        let Some(root) = layout.read(&text)? else { break };
        let comments = Comments::of(&layout, &root);
        let mut rewriter = Rewriter { layout, comments, doomed: Vec::new(), newline, edits: Vec::new() };
        rewriter.reconcile(&root, None, &found, wanted);
        if root.all().iter().any(|node| rewriter.is_orphan(node)) {
            rewriter.edits.clear();
            rewriter.write_out_orphans(&root, None, &found);
        }
        text = rewriter.edited();
    }
    bail!("it is laid out in a way that cannot be changed safely")
}

/// A value on one line.
pub fn flow(value: &Value) -> String {
    match value {
        Value::Sequence(items) => format!("[{}]", items.iter().map(item).collect::<Vec<_>>().join(", ")),
        Value::Mapping(map) => format!("{{ {} }}", map.iter().map(pair).collect::<Vec<_>>().join(", ")),
        Value::String(text) => {
            let is_plain = text.chars().all(|letter| letter.is_ascii_alphanumeric() || "_/".contains(letter))
                && serde_yaml::from_str::<Value>(text).is_ok_and(|read| read == *value);
            if is_plain { text.clone() } else { serde_json::json!(text).to_string() }
        }
        other => scalar_text(other).unwrap_or_else(|| "null".into()),
    }
}

/// In a list, a map of one key needs no braces.
fn item(value: &Value) -> String {
    value.as_mapping().filter(|map| map.len() == 1).map_or_else(|| flow(value), |map| map.iter().map(pair).collect())
}

fn pair((key, value): (&Value, &Value)) -> String {
    format!("{}: {}", flow(key), flow(value))
}

impl Rewriter {
    /// The text with the edits. A comment that an edit would remove moves above the line on which that starts.
    fn edited(mut self) -> String {
        self.edits.sort_by_key(|(place, _)| place.start);
        let (mut text, mut copied) = (String::new(), 0);
        for (place, new) in &self.edits {
            text += &self.layout.slice(copied..place.start.max(copied));
            let line = text.rfind('\n').map_or(0, |end| end + 1);
            let indent: String = text[line..].chars().take_while(|letter| *letter == ' ').collect();
            let comments = self.comments.within(place.clone()).iter().map(|comment| self.layout.slice(comment.clone()));
            let lost = comments.filter(|comment| !new.contains(comment));
            text.insert_str(
                line,
                &lost.map(|comment| format!("{indent}{comment}{}", self.newline)).collect::<String>(),
            );
            text += new;
            copied = copied.max(place.end);
        }
        text + &self.layout.slice(copied..self.layout.text.len())
    }

    /// `key` is the one that `node` stands under.
    fn reconcile(&mut self, node: &Written, key: Option<&Written>, found: &Value, wanted: &Value) {
        match (&node.form, found, wanted) {
            _ if found == wanted => {}
            (Form::List(items), Value::Sequence(found), Value::Sequence(wanted))
                if !found.is_empty()
                    && !wanted.is_empty()
                    && (found.len() != wanted.len()
                        || wanted.iter().all(|item| !item.is_number() && found.contains(item))) =>
            {
                self.rearrange(node, items, found, wanted);
            }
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

    fn rearrange(&mut self, list: &Written, items: &[Written], found: &[Value], wanted: &[Value]) {
        let mut unused: Vec<_> = (0..items.len()).collect();
        let choose = |value: &Value| match unused.iter().position(|item| found[*item] == *value) {
            Some(place) => Item::Kept(unused.remove(place)),
            None => Item::New(item(value)),
        };
        let wanted: Vec<_> = wanted.iter().map(choose).collect();
        let Self { layout, comments, newline, .. } = &*self;
        self.edits.push(ListWriter { layout, comments, newline, list, items }.write(&wanted));
        self.doomed.extend(unused.into_iter().flat_map(|item| items[item].all()).map(|node| node.anchor));
    }

    fn is_orphan(&self, node: &Written) -> bool {
        matches!(node.form, Form::Alias(anchor) if self.doomed.contains(&anchor))
    }

    /// Writes in full each alias whose anchor is about to go.
    fn write_out_orphans(&mut self, node: &Written, key: Option<&Written>, value: &Value) {
        let name = |key: &Written| if let Form::Scalar(name) = &key.form { name.clone() } else { String::new() };
        let merges_one =
            |entry: &[Written]| name(&entry[0]) == "<<" && entry[1].all().iter().any(|node| self.is_orphan(node));
        match (&node.form, value) {
            (Form::List(items), Value::Sequence(values)) => {
                items.iter().zip(values).for_each(|(item, value)| self.write_out_orphans(item, None, value));
            }
            (Form::Map(inside), _) if inside.chunks(2).any(merges_one) => self.replace(node, key, value),
            (Form::Map(inside), _) => {
                inside
                    .chunks(2)
                    .for_each(|entry| self.write_out_orphans(&entry[1], Some(&entry[0]), &value[name(&entry[0])]));
            }
            _ if self.is_orphan(node) => self.replace(node, key, value),
            _ => {}
        }
    }

    fn append(&mut self, map: &Written, inside: &[Written], entry: String) {
        let end = self.layout.end_of(inside);
        self.edits.push(if self.layout.has_brackets(map) {
            (end..end, format!(", {entry}"))
        } else {
            let end = self.layout.line_end(end);
            (end..end, format!("{}{}{entry}", self.newline, " ".repeat(inside[0].column)))
        });
    }

    fn replace(&mut self, node: &Written, key: Option<&Written>, wanted: &Value) {
        let end = self.layout.end_of(std::slice::from_ref(node));
        self.doomed.extend(node.all()[1..].iter().map(|node| node.anchor));
        // A tag like `!!float` would make another type of the new value.
        if let Some(tag) = (node.opening..node.marked).find(|at| self.layout.text[*at] == '!') {
            let length = self.layout.text[tag..].iter().take_while(|letter| !letter.is_whitespace()).count();
            let blank = usize::from(tag + length < node.place.start && self.layout.text[tag + length] == ' ');
            self.edits.push((tag..tag + length + blank, String::new()));
        }
        let is_block = match node.form {
            Form::List(_) | Form::Map(_) => !self.layout.has_brackets(node),
            _ => self.layout.text[node.place.start..end.max(node.place.start)].contains(&'\n'),
        };
        let follows_a_dash_or_comma = matches!(
            self.layout.text[..node.place.start].iter().rfind(|letter| !letter.is_whitespace()),
            Some('-' | ',' | '[')
        );
        self.edits.push(match (key.map(|key| self.layout.after_colon(key).max(node.marked)), wanted) {
            (Some(start), _) if self.layout.is_empty(node) => (start..start, format!(" {}", flow(wanted))),
            (Some(start), _) if is_block => (start..end, format!(" {}", flow(wanted))),
            (None, _) if follows_a_dash_or_comma => (node.place.start..end, item(wanted)),
            _ => (node.place.start..end, flow(wanted)),
        });
    }
}
