//! Changes values in YAML text, and leaves its comments and layout alone.

use std::ops::Range;

use anyhow::{Result, bail};
use serde_yaml::Value;

use super::{
    layout::{Form, Layout, Written},
    scalar_text,
};

/// An edit to an anchor shows in its aliases, which the next round writes out as they were.
const MOST_ROUNDS: usize = 8;

struct Rewriter {
    layout: Layout,
    /// The anchors that the edits would remove.
    doomed: Vec<usize>,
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
        let mut rewriter = Rewriter {
            layout: Layout { text: text.chars().collect() },
            doomed: Vec::new(),
            newline,
            edits: Vec::new(),
        };
        let Some(root) = rewriter.layout.read(&text)? else { break };
        rewriter.reconcile(&root, None, &found, wanted);
        if root.all().iter().any(|node| rewriter.is_orphan(node)) {
            rewriter.edits.clear();
            rewriter.write_out_orphans(&root, None, &found);
        }
        rewriter.edits.sort_by_key(|(place, _)| place.start);
        for (place, new) in rewriter.edits.into_iter().rev() {
            rewriter.layout.text.splice(place, new.chars());
        }
        text = rewriter.layout.text.into_iter().collect();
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
    /// `key` is the one that `node` stands under.
    fn reconcile(&mut self, node: &Written, key: Option<&Written>, found: &Value, wanted: &Value) {
        match (&node.form, found, wanted) {
            _ if found == wanted => {}
            (Form::List(items), Value::Sequence(found), Value::Sequence(wanted))
                if !found.is_empty()
                    && !wanted.is_empty()
                    && (found.len() != wanted.len() || wanted.iter().all(|item| found.contains(item))) =>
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

    /// Items that stay keep their text, and in a block list the comments above and beside them.
    fn rearrange(&mut self, list: &Written, items: &[Written], found: &[Value], wanted: &[Value]) {
        let layout = &self.layout;
        let end = |item: &Written| layout.end_of(std::slice::from_ref(item));
        let (places, dash, joint): (Vec<_>, _, _) = if layout.has_brackets(list) {
            (items.iter().map(|item| item.opening..end(item)).collect(), String::new(), ", ")
        } else {
            let dash = layout.text[..items[0].opening].iter().rposition(|letter| *letter == '-').unwrap_or(0);
            let starts = items.iter().map(|item| layout.line_end(end(item)) + self.newline.len());
            let places = [layout.line_start(dash)].into_iter().chain(starts).zip(items);
            let places = places.map(|(start, item)| start..layout.line_end(end(item))).collect();
            (places, layout.slice(layout.line_start(dash)..dash + 1) + " ", self.newline)
        };
        let mut unused: Vec<_> = (0..items.len()).collect();
        let written = wanted.iter().map(|value| match unused.iter().position(|item| found[*item] == *value) {
            Some(place) => layout.slice(places[unused.remove(place)].clone()),
            None => format!("{dash}{}", item(value)),
        });
        let written = written.collect::<Vec<_>>().join(joint);
        self.edits.push((places[0].start..places[places.len() - 1].end, written));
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
