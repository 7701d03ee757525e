//! The spanned tree: where each node of a YAML text is written. Errors are located with it.

use std::collections::HashSet;

use saphyr_parser::{Event, Parser, ScanError};

use super::limits::{SizeCounter, too_deep};
use crate::diagnostic::{Diagnostic, Position};

/// How far `pad` indents a line: more than any block is indented.
const PADDING: usize = 128;
/// How much text `parse_leniently` parses in all before it settles for a partial tree.
const MAX_REPARSED_BYTES: usize = 8 << 20;

pub struct SpannedTree {
    /// `None` if the text holds only comments and blanks.
    root: Option<SpannedNode>,
    /// Why the parser stopped before the end of `root`, which then holds only the nodes up to there.
    syntax_error: Option<ScanError>,
    /// Whether `pad` changed the text, so that only lines are exact.
    pub is_padded: bool,
}

/// A node as it is written: aliases and merge keys are not expanded. Offsets count characters.
struct SpannedNode {
    kind: NodeKind,
    /// A list's items, or a map's keys and values in turn.
    children: Vec<SpannedNode>,
    /// The id of its anchor, or 0 without one.
    anchor: usize,
    /// The offset of its anchor or tag, or else of its content.
    start: usize,
    /// The line of `start`, from 1.
    line: usize,
    /// The column of `start`, from 0.
    column: usize,
}

#[derive(PartialEq)]
enum NodeKind {
    Scalar(String),
    /// Holds the id of the anchor.
    Alias(usize),
    List,
    Map,
}

/// One step of a path from the root to a node.
#[derive(Clone)]
pub enum PathStep {
    Key(String),
    Item(usize),
}

impl SpannedNode {
    /// This node and all that it holds, in the order of the text.
    fn subtree(&self) -> Vec<&Self> {
        [self].into_iter().chain(self.children.iter().flat_map(Self::subtree)).collect()
    }

    /// The text of a scalar.
    fn text(&self) -> Option<&str> {
        if let NodeKind::Scalar(text) = &self.kind { Some(text) } else { None }
    }

    /// A map's key of that name, and its value.
    fn entry(&self, name: &str) -> Option<&[Self; 2]> {
        self.children.as_chunks().0.iter().find(|[key, _]| key.text() == Some(name))
    }
}

impl SpannedTree {
    /// Parses the first document of `text`. Fails only if the text exceeds a limit, with the line but no file.
    fn parse(text: &str) -> Result<Self, Diagnostic> {
        let mut counter = SizeCounter::default();
        let mut documents = Vec::new();
        let mut open: Vec<SpannedNode> = Vec::new();
        let mut syntax_error = None;
        for event in Parser::new_from_str(text) {
            let (event, span) = match event {
                Ok(event) => event,
                Err(error) if error.info().contains("recursion") => {
                    return Err(too_deep().at_line(error.marker().line()));
                }
                Err(error) => {
                    syntax_error = documents.is_empty().then_some(error);
                    break;
                }
            };
            let (start, line, column) = (span.start.index(), span.start.line(), span.start.col());
            counter.count(&event).map_err(|limit| limit.at_line(line))?;
            let node = |kind, anchor| SpannedNode { kind, children: Vec::new(), anchor, start, line, column };
            let mut closed = None;
            match event {
                Event::Scalar(text, _, id, _) => closed = Some(node(NodeKind::Scalar(text.into()), id)),
                Event::Alias(id) => closed = Some(node(NodeKind::Alias(id), 0)),
                Event::SequenceStart(id, _) => open.push(node(NodeKind::List, id)),
                Event::MappingStart(id, _) => open.push(node(NodeKind::Map, id)),
                Event::SequenceEnd | Event::MappingEnd => closed = open.pop(),
                _ => {}
            }
            open.last_mut().map_or(&mut documents, |parent| &mut parent.children).extend(closed);
        }
        // A syntax error leaves collections open.
        while let Some(node) = open.pop() {
            open.last_mut().map_or(&mut documents, |parent| &mut parent.children).push(node);
        }
        Ok(Self { root: documents.into_iter().next(), syntax_error, is_padded: false })
    }

    /// Like `parse`, but also reads the loose syntax that serde_yaml accepts and this parser does not. Use the
    /// tree only to locate errors, because its offsets may be wrong.
    pub fn parse_leniently(text: &str) -> Result<Self, Diagnostic> {
        let mut tree = Self::parse(text)?;
        let mut padded = None;
        let mut parsed_bytes = 0;
        while let Some(error) = tree.syntax_error.as_ref().filter(|_| parsed_bytes < MAX_REPARSED_BYTES)
            && let Some(text) = pad(padded.as_deref().unwrap_or(text), error)
        {
            tree = Self { is_padded: true, ..Self::parse(&text)? };
            parsed_bytes += text.len();
            padded = Some(text);
        }
        Ok(tree)
    }

    /// The position of the node at `path`, or of its key if it has one. An alias leads to its anchor. A node that came
    /// from a merge key is not in the tree, so its nearest ancestor stands in. `None` without a root.
    pub fn locate(&self, path: &[PathStep]) -> Option<Position> {
        let root = self.root.as_ref()?;
        let mut node = root;
        for (depth, step) in path.iter().enumerate() {
            let child = match step {
                PathStep::Item(index) => node.children.get(*index),
                PathStep::Key(name) if depth + 1 == path.len() => node.entry(name).map(|[key, _]| key),
                PathStep::Key(name) => node.entry(name).map(|[_, value]| value),
            };
            let Some(child) = child else { break };
            node = match child.kind {
                NodeKind::Alias(anchor) => root.subtree().into_iter().find(|node| node.anchor == anchor)?,
                _ => child,
            };
        }
        Some(self.position(node))
    }

    /// The position of the first key that its map already has.
    pub fn first_duplicate_key(&self) -> Option<Position> {
        let maps = self.root.as_ref()?.subtree().into_iter().filter(|node| node.kind == NodeKind::Map);
        let duplicates = maps.filter_map(|map| {
            let mut seen = HashSet::new();
            map.children.iter().step_by(2).find(|key| key.text().is_some_and(|text| !seen.insert(text)))
        });
        duplicates.min_by_key(|key| key.start).map(|key| self.position(key))
    }

    fn position(&self, node: &SpannedNode) -> Position {
        Position { line: node.line, column: (!self.is_padded).then_some(node.column + 1) }
    }
}

/// Inserts what `error` asks for: spaces before a comment that touches a value, or before a line that continues brackets
/// or quotes with too little indentation, or a character before a lone `-`. No text changes its line. `None` for any
/// other error.
fn pad(text: &str, error: &ScanError) -> Option<String> {
    let spaces = " ".repeat(PADDING);
    let (stopped, _) = text.char_indices().nth(error.marker().index())?;
    let after_breaks = text.match_indices(['\r', '\n']).map(|(at, _)| at + 1);
    let mut lines = after_breaks.filter(|start| !text[*start..].starts_with('\n'));
    let is_unpadded = |start: &usize| !text[*start..].starts_with(&spaces);
    let (at, padding) = match error.info() {
        info if info.starts_with("comments must be separated") => (stopped, " "),
        info if info.starts_with("plain scalar cannot start with '-'") => (stopped, "_"),
        // This error points at the opening quote.
        "invalid indentation in quoted scalar" => (lines.find(|at| *at > stopped && is_unpadded(at))?, &*spaces),
        info if info.contains("indentation") => (lines.rfind(|at| *at <= stopped).filter(is_unpadded)?, &*spaces),
        _ => return None,
    };
    Some([&text[..at], padding, &text[at..]].concat())
}
