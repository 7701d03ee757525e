//! Reads YAML through serde_yaml, keeping enough to name the line of every mistake.

mod comments;
mod layout;
mod limits;
mod lists;
mod locate;
mod node;
mod rewrite;
pub mod schema;
mod value;

use std::{cell::RefCell, collections::BTreeMap, sync::Arc};

use anyhow::{Result, anyhow};
use serde_yaml::Value;

pub use node::{Fields, Node, scalar_text};
pub use rewrite::{flow, rewrite};
pub use value::apply_merges;

const NO_BREAK_SPACE: &str = "there is a no-break space, as in text that is copied from a web page; type a plain one";

pub struct Document {
    name: String,
    text: Arc<str>,
    root: Value,
    /// The first place of each distinct warning.
    warnings: RefCell<BTreeMap<String, usize>>,
}

impl Document {
    /// `name` is what errors call the file.
    pub fn parse(name: &str, text: &str) -> Result<Self> {
        if let Some((line, limit)) = limits::passed(text) {
            return Err(anyhow!("{name}:{line}: {limit}"));
        }
        let mut root: Value = serde_yaml::from_str(text).map_err(|error| syntax_error(name, text, &error))?;
        apply_merges(&mut root).map_err(|error| syntax_error(name, text, &error))?;
        Ok(Self { name: name.into(), text: text.into(), root, warnings: RefCell::default() })
    }

    pub fn root(&self) -> Node<'_> {
        Node::root(self)
    }

    pub fn warnings(&self) -> Vec<String> {
        self.warnings.borrow().iter().map(|(warning, line)| format!("{}:{line}: {warning}", self.name)).collect()
    }
}

fn syntax_error(name: &str, text: &str, error: &serde_yaml::Error) -> anyhow::Error {
    let reason = error.to_string();
    let mut line = error.location().map_or(1, |location| location.line());
    let bare_colour = |text: &str| text.contains(": #") && text.contains(['{', '[']) || text.contains("[#");
    let remedy = if reason.contains("duplicate entry") {
        line = locate::duplicate_key(text).unwrap_or(line);
        "keep one of the two"
    } else if text.lines().nth(line - 1).is_some_and(|text| text.trim_start_matches(' ').starts_with('\t')) {
        "this line is indented with a tab; use spaces"
    } else if text.lines().nth(line - 1).is_some_and(|text| text.starts_with("```")) {
        "this line is Markdown's fence around an example; remove it"
    } else if let Some(earlier) = text.lines().take(line).position(|text| text.contains('\u{a0}')) {
        line = earlier + 1;
        NO_BREAK_SPACE
    } else if let Some(earlier) = text.lines().take(line).position(bare_colour) {
        line = earlier + 1;
        "`#` starts a comment, so put colours in quotes: \"#ff8800\""
    } else {
        "check the indentation, brackets and quotes on this line and the one before"
    };
    anyhow!("{name}:{line}: {reason}; {remedy}")
}
