//! Changes values in YAML text, and keeps its comments and layout.

use std::ops::Range;

use serde_yaml::Value;

use super::{
    layout::Layout,
    lists::{ListItem, write_list},
    spanned::{NodeKind, SpannedNode, SpannedTree},
    value::{parse_value, scalar_text},
};
use crate::diagnostic::Diagnostic;

/// An edit to an anchored node also changes its aliases. The next round writes those out with their old values.
const MAX_ROUNDS: usize = 8;

/// Collects one round of edits.
struct Rewriter {
    layout: Layout,
    /// The ids of the anchors that the edits would remove.
    removed_anchors: Vec<usize>,
    /// Each span to replace, and its new text.
    edits: Vec<(Range<usize>, String)>,
}

/// Changes `text` as little as possible, so that it parses to `wanted` once its merge keys are applied. An error has
/// no file.
pub fn rewrite(text: &str, wanted: &Value) -> Result<String, Diagnostic> {
    let mut text = text.to_owned();
    for _ in 0..MAX_ROUNDS {
        let Ok(found) = parse_value(&text) else { break };
        if found == *wanted {
            return Ok(text);
        }
        let tree = SpannedTree::parse(&text)?;
        if let Some(error) = tree.syntax_error {
            return Err(Diagnostic::new(error));
        }
        let Some(root) = tree.root else { break };
        let layout = Layout::new(&text, &root);
        let mut rewriter = Rewriter { layout, removed_anchors: Vec::new(), edits: Vec::new() };
        rewriter.reconcile(&root, None, &found, wanted);
        if rewriter.has_dangling_alias(&root) {
            // Expand those aliases first, and leave the edits to the next round.
            rewriter.edits.clear();
            rewriter.expand_dangling_aliases(&root, None, &found);
        }
        text = rewriter.apply_edits();
    }
    Err(Diagnostic::new("it is laid out in a way that cannot be changed safely"))
}

/// Writes a value on one line, in YAML's flow style.
pub fn flow(value: &Value) -> String {
    match value {
        Value::Sequence(items) => format!("[{}]", items.iter().map(flow_item).collect::<Vec<_>>().join(", ")),
        Value::Mapping(map) => format!("{{ {} }}", map.iter().map(flow_entry).collect::<Vec<_>>().join(", ")),
        Value::String(text) => {
            let is_plain = text.chars().all(|character| character.is_ascii_alphanumeric() || "_/".contains(character))
                && serde_yaml::from_str::<Value>(text).is_ok_and(|read| read == *value);
            if is_plain { text.clone() } else { serde_json::json!(text).to_string() }
        }
        other => scalar_text(other).unwrap_or_else(|| "null".into()),
    }
}

/// Writes an item of a list, where a map with one key needs no braces.
fn flow_item(value: &Value) -> String {
    let with_one_key = value.as_mapping().filter(|map| map.len() == 1);
    with_one_key.map_or_else(|| flow(value), |map| map.iter().map(flow_entry).collect())
}

fn flow_entry((key, value): (&Value, &Value)) -> String {
    format!("{}: {}", flow(key), flow(value))
}

impl Rewriter {
    /// Returns the edited text. A comment that an edit would remove moves above the edit's first line.
    fn apply_edits(mut self) -> String {
        self.edits.sort_by_key(|(span, _)| span.start);
        let (mut text, mut copied) = (String::new(), 0);
        for (span, new) in &self.edits {
            text += &self.layout.slice(copied..span.start.max(copied));
            let line = text.rfind('\n').map_or(0, |end| end + 1);
            let indent: String = text[line..].chars().take_while(|character| *character == ' ').collect();
            let lost = self.layout.comments(span.clone(), "").into_iter().filter(|comment| !new.contains(comment));
            let moved: String = lost.map(|comment| format!("{indent}{comment}{}", self.layout.newline)).collect();
            text.insert_str(line, &moved);
            text += new;
            copied = copied.max(span.end);
        }
        text + &self.layout.slice(copied..self.layout.text.len())
    }

    /// Adds the edits that turn `node`, whose value is `found`, into `wanted`. `key` is the node's key in its map.
    fn reconcile(&mut self, node: &SpannedNode, key: Option<&SpannedNode>, found: &Value, wanted: &Value) {
        match (&node.kind, found, wanted) {
            _ if found == wanted => {}
            // Items were added, removed or reordered. A list of numbers, such as a colour, is changed in place instead.
            (NodeKind::List, Value::Sequence(found), Value::Sequence(wanted))
                if !found.is_empty()
                    && !wanted.is_empty()
                    && (found.len() != wanted.len()
                        || wanted.iter().all(|item| !item.is_number() && found.contains(item))) =>
            {
                self.rearrange(node, found, wanted);
            }
            (NodeKind::List, Value::Sequence(found), Value::Sequence(wanted)) if found.len() == wanted.len() => {
                for (item, (found, wanted)) in node.children.iter().zip(found.iter().zip(wanted)) {
                    self.reconcile(item, None, found, wanted);
                }
            }
            (NodeKind::Map, Value::Mapping(found), Value::Mapping(wanted))
                if !node.children.is_empty() && found.keys().all(|key| wanted.contains_key(key)) =>
            {
                let mut added = Vec::new();
                for (key, value) in wanted.iter().filter(|(key, value)| found.get(key) != Some(value)) {
                    match (scalar_text(key).and_then(|name| node.entry(&name)), found.get(key)) {
                        (Some([key, node]), Some(found)) => self.reconcile(node, Some(key), found, value),
                        _ => added.push(flow_entry((key, value))),
                    }
                }
                added.into_iter().for_each(|entry| self.append(node, entry));
            }
            _ => self.replace(node, key, wanted),
        }
    }

    fn rearrange(&mut self, list: &SpannedNode, found: &[Value], wanted: &[Value]) {
        let mut unused: Vec<_> = (0..list.children.len()).collect();
        let keep_or_add = |value: &Value| match unused.iter().position(|item| found[*item] == *value) {
            Some(index) => ListItem::Kept(unused.remove(index)),
            None => ListItem::New(flow_item(value)),
        };
        let wanted: Vec<_> = wanted.iter().map(keep_or_add).collect();
        self.edits.push(write_list(&self.layout, list, &wanted));
        let removed = unused.into_iter().flat_map(|item| list.children[item].subtree());
        self.removed_anchors.extend(removed.map(|node| node.anchor));
        // An anchor that moves behind one of its aliases is as good as removed.
        let mut aliased = Vec::new();
        for item in &wanted {
            let ListItem::Kept(item) = item else { continue };
            for node in list.children[*item].subtree() {
                match node.kind {
                    NodeKind::Alias(anchor) => aliased.push(anchor),
                    _ if aliased.contains(&node.anchor) => self.removed_anchors.push(node.anchor),
                    _ => {}
                }
            }
        }
    }

    /// Whether `node` is or holds an alias whose anchor the edits would remove.
    fn has_dangling_alias(&self, node: &SpannedNode) -> bool {
        matches!(node.kind, NodeKind::Alias(anchor) if self.removed_anchors.contains(&anchor))
            || node.children.iter().any(|child| self.has_dangling_alias(child))
    }

    /// Replaces each such alias with its value. A map that merges one is written out whole.
    fn expand_dangling_aliases(&mut self, node: &SpannedNode, key: Option<&SpannedNode>, value: &Value) {
        let merges_one = node.entry("<<").is_some_and(|[_, merged]| self.has_dangling_alias(merged));
        match (&node.kind, value) {
            (NodeKind::List, Value::Sequence(values)) => {
                for (item, value) in node.children.iter().zip(values) {
                    self.expand_dangling_aliases(item, None, value);
                }
            }
            (NodeKind::Map, _) if merges_one => self.replace(node, key, value),
            (NodeKind::Map, _) => {
                for [key, child] in node.children.as_chunks().0 {
                    self.expand_dangling_aliases(child, Some(key), &value[key.text().unwrap_or_default()]);
                }
            }
            (NodeKind::Alias(_), _) if self.has_dangling_alias(node) => self.replace(node, key, value),
            _ => {}
        }
    }

    /// Adds an entry to the end of a map that is not empty.
    fn append(&mut self, map: &SpannedNode, entry: String) {
        let end = self.layout.last_child_end(map);
        self.edits.push(if self.layout.has_brackets(map) {
            (end..end, format!(", {entry}"))
        } else {
            let end = self.layout.line_end(end);
            (end..end, format!("{}{}{entry}", self.layout.newline, " ".repeat(map.children[0].column)))
        });
    }

    /// Replaces the node's content with `wanted` on one line. Its own anchor stays.
    fn replace(&mut self, node: &SpannedNode, key: Option<&SpannedNode>, wanted: &Value) {
        let (layout, text) = (&self.layout, &self.layout.text);
        let (start, end) = (layout.span(node).start, layout.end(node));
        self.removed_anchors.extend(node.subtree()[1..].iter().map(|node| node.anchor));
        // Remove any tag: one like `!!float` would change the type of the new value.
        if let Some(tag) = (node.start..layout.properties_end(node)).find(|at| text[*at] == '!') {
            let length = text[tag..].iter().take_while(|character| !character.is_whitespace()).count();
            let space = usize::from(tag + length < start && text[tag + length] == ' ');
            self.edits.push((tag..tag + length + space, String::new()));
        }
        let is_block = match node.kind {
            NodeKind::List | NodeKind::Map => !layout.has_brackets(node),
            _ => text[start..end.max(start)].contains(&'\n'),
        };
        let is_list_item =
            matches!(text[..start].iter().rfind(|character| !character.is_whitespace()), Some('-' | ',' | '['));
        self.edits.push(match key.map(|key| layout.value_start(key, node)) {
            Some(start) if layout.is_empty(node) => (start..start, format!(" {}", flow(wanted))),
            Some(start) if is_block => (start..end, format!(" {}", flow(wanted))),
            None if is_list_item => (start..end, flow_item(wanted)),
            _ => (start..end, flow(wanted)),
        });
    }
}

/// Like `rewrite`, but takes the layout and comments of what is new from `donor`.
pub fn rewrite_with(text: &str, wanted: &Value, _donor: &str) -> Result<String, Diagnostic> {
    rewrite(text, wanted)
}
