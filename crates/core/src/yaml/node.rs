//! A place in a document, read as the type that belongs there.

use std::{
    fmt::{self, Display},
    ops::RangeInclusive,
};

use anyhow::{Error, Result};
use serde_yaml::Value;

use super::{
    Document,
    locate::{self, Step},
};
use crate::suggest::remedy;

const DECIMAL_COMMA: &str = "write decimals with a point, not a comma: 0.5";

#[derive(Clone)]
pub struct Node<'a> {
    document: &'a Document,
    value: &'a Value,
    path: Vec<Step>,
}

impl<'a> Node<'a> {
    pub(super) fn root(document: &'a Document) -> Self {
        Self { document, value: &document.root, path: Vec::new() }
    }

    fn child(&self, step: Step, value: &'a Value) -> Self {
        Self { document: self.document, value, path: self.path.iter().cloned().chain([step]).collect() }
    }

    /// An error that names this node's file and line. Finding the line takes the whole file, and readers that try
    /// several forms drop their errors, so that waits until it is shown.
    pub fn error(&self, message: impl Display) -> Error {
        let (name, text) = (self.document.name.clone(), self.document.text.clone());
        let (path, message) = (self.path.clone(), message.to_string());
        Error::msg(fmt::from_fn(move |f| write!(f, "{name}:{}: {message}", locate::line(&text, &path))))
    }

    pub fn warn(&self, message: impl Display) {
        let line = || locate::line(&self.document.text, &self.path);
        self.document.warnings.borrow_mut().entry(message.to_string()).or_insert_with(line);
    }

    /// The key that this node, or the list that holds it, stands under.
    pub fn key(&self) -> &str {
        let mut keys = self.path.iter().filter_map(|step| if let Step::Key(key) = step { Some(key) } else { None });
        keys.next_back().map_or("", String::as_str)
    }

    /// An error that says what belongs here, and what stands here instead.
    pub fn expected(&self, what: impl Display) -> Error {
        let found = match self.value {
            Value::Null => "nothing".into(),
            Value::Sequence(_) => "a list".into(),
            Value::Mapping(_) => "a map".into(),
            Value::Tagged(tagged) => format!("the tag `{}`", tagged.tag),
            Value::String(text) if text.contains('\u{a0}') => return self.error(super::NO_BREAK_SPACE),
            scalar => format!("`{}`", scalar_text(scalar).unwrap_or_default()),
        };
        match self.key() {
            "" => self.error(format!("the file must hold {what}, not {found}")),
            key => self.error(format!("`{key}` takes {what}, not {found}")),
        }
    }

    pub fn is_null(&self) -> bool {
        self.value.is_null()
    }

    pub fn is_list(&self) -> bool {
        self.value.is_sequence()
    }

    pub fn is_map(&self) -> bool {
        self.value.is_mapping()
    }

    pub fn is_number(&self) -> bool {
        self.value.is_number()
    }

    pub fn is_switch(&self) -> bool {
        self.value.is_bool()
    }

    pub fn text(&self) -> Result<String> {
        scalar_text(self.value).ok_or_else(|| self.expected("text"))
    }

    pub fn number(&self) -> Result<f64> {
        let written = self.value.as_str().unwrap_or_default();
        match self.value.as_f64().or_else(|| written.parse().ok()) {
            Some(number) if number.is_finite() => Ok(number),
            _ if written.replace(',', ".").parse::<f64>().is_ok_and(f64::is_finite) => Err(self.error(DECIMAL_COMMA)),
            _ => Err(self.expected("a number")),
        }
    }

    pub fn number_in(&self, range: RangeInclusive<f64>) -> Result<f64> {
        Some(self.number()?)
            .filter(|number| range.contains(number))
            .ok_or_else(|| self.expected(format!("a number from {} to {}", range.start(), range.end())))
    }

    pub fn whole_in(&self, range: RangeInclusive<u32>) -> Result<u32> {
        let number = self.number()?;
        Some(number as u32)
            .filter(|&whole| f64::from(whole) == number && range.contains(&whole))
            .ok_or_else(|| self.expected(format!("a whole number from {} to {}", range.start(), range.end())))
    }

    pub fn switch(&self) -> Result<bool> {
        match scalar_text(self.value).unwrap_or_default().to_lowercase().as_str() {
            "true" | "on" | "yes" | "1" => Ok(true),
            "false" | "off" | "no" | "0" => Ok(false),
            _ => Err(self.expected("`true` or `false`")),
        }
    }

    /// Which of `names` stands here, in any letter case.
    pub fn choice<S: AsRef<str>>(&self, names: &[S]) -> Result<usize> {
        let text = self.text()?;
        let index = names.iter().position(|name| name.as_ref().eq_ignore_ascii_case(&text));
        index.ok_or_else(|| self.error(format!("`{}` cannot be `{text}`; {}", self.key(), remedy(&text, names))))
    }

    /// The value that goes with the name that stands here.
    pub fn one_of<T: Copy>(&self, named: &[(&str, T)]) -> Result<T> {
        let names: Vec<_> = named.iter().map(|(name, _)| name).collect();
        Ok(named[self.choice(&names)?].1)
    }

    /// The items of a list. A key with nothing under it is an empty list.
    pub fn items(&self) -> Result<Vec<Self>> {
        match self.value {
            Value::Null => Ok(Vec::new()),
            Value::Sequence(items) => {
                Ok(items.iter().enumerate().map(|(n, item)| self.child(Step::Item(n), item)).collect())
            }
            _ => Err(self.expected("a list, each item on a line that starts with `- `")),
        }
    }

    /// Reads every item of a list.
    pub fn list<T>(&self, read: impl FnMut(&Self) -> Result<T>) -> Result<Vec<T>> {
        self.items()?.iter().map(read).collect()
    }

    /// The items of a list, or this node alone.
    pub fn one_or_more(&self) -> Vec<Self> {
        self.items().unwrap_or_else(|_| vec![self.clone()])
    }

    pub fn pair(&self) -> Result<[f64; 2]> {
        match self.items().as_deref() {
            Ok([first, second]) => Ok([first.number()?, second.number()?]),
            Ok(more @ [_, _, _] | more @ [_, _, _, _]) if more.iter().all(Self::is_number) => {
                Err(self.error(format!("`{}` takes two numbers; {DECIMAL_COMMA}", self.key())))
            }
            _ => Err(self.error(format!("`{}` takes two numbers, like [0, 1.5]", self.key()))),
        }
    }

    /// The values of a map, each of which knows its `key`. A key with nothing under it is an empty map.
    pub fn entries(&self) -> Result<Vec<Self>> {
        let entry = |(key, value): (&Value, &'a Value)| {
            let name = scalar_text(key).ok_or_else(|| self.error("a key must be a name"))?;
            let node = self.child(Step::Key(name), value);
            // `{ mix: 0,5 }` is read as `{ mix: 0, 5: null }`.
            if key.is_number() && value.is_null() { Err(node.error(DECIMAL_COMMA)) } else { Ok(node) }
        };
        match self.value {
            Value::Null => Ok(Vec::new()),
            Value::Mapping(map) => map.iter().map(entry).collect(),
            _ => Err(self.expected("a map, like { name: value }")),
        }
    }

    /// Whether this is a map with `key`, in any letter case.
    pub fn has(&self, key: &str) -> bool {
        self.entries().unwrap_or_default().iter().any(|entry| entry.key().eq_ignore_ascii_case(key))
    }

    /// A map whose keys are among `known`, in any letter case. Errors call it `what`.
    pub fn fields<S: AsRef<str>>(&self, what: &str, known: &[S]) -> Result<Fields<'a>> {
        let mut fields = Fields { map: self.clone(), what: what.into(), entries: Vec::new() };
        for entry in self.entries()? {
            let key = entry.key();
            let names = || known.iter().map(S::as_ref);
            let Some(name) =
                names().find(|name| *name == key).or_else(|| names().find(|name| name.eq_ignore_ascii_case(key)))
            else {
                return Err(entry.error(format!("{what} has no `{key}`; {}", remedy(key, known))));
            };
            if fields.get(name).is_some() {
                return Err(entry.error(format!("{what} has `{key}` twice; keep one of the two")));
            }
            fields.entries.push((name.into(), entry));
        }
        Ok(fields)
    }

    /// Refuses a format newer than `newest`, before its unknown keys can be called mistakes.
    pub fn check_version(&self, newest: u32) -> Result<()> {
        for version in self.entries()?.iter().filter(|entry| entry.key().eq_ignore_ascii_case("version")) {
            let found = version.whole_in(1..=u32::MAX)?;
            crate::files::check_version(found.into(), newest.into()).map_err(|error| version.error(error))?;
        }
        Ok(())
    }
}

pub fn scalar_text(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Number(number) => Some(number.to_string()),
        Value::Bool(switch) => Some(switch.to_string()),
        _ => None,
    }
}

/// A map whose keys have been checked.
pub struct Fields<'a> {
    map: Node<'a>,
    what: String,
    /// Each under its key as the format spells it.
    entries: Vec<(String, Node<'a>)>,
}

impl<'a> Fields<'a> {
    pub fn get(&self, key: &str) -> Option<&Node<'a>> {
        self.entries.iter().find(|(name, _)| name == key).map(|(_, entry)| entry)
    }

    pub fn required(&self, key: &str) -> Result<&Node<'a>> {
        self.get(key).ok_or_else(|| self.map.error(format!("{} needs `{key}`; add it", self.what)))
    }

    pub fn optional<T>(&self, key: &str, read: impl FnOnce(&Node<'a>) -> Result<T>) -> Result<Option<T>> {
        self.get(key).map(read).transpose()
    }

    /// A key and what stands under it, for another document.
    pub fn copy(&self, key: &str) -> Option<(Value, Value)> {
        Some((key.into(), self.get(key)?.value.clone()))
    }

    /// The items of the list under `key`; none if it is absent.
    pub fn items(&self, key: &str) -> Result<Vec<Node<'a>>> {
        Ok(self.optional(key, Node::items)?.unwrap_or_default())
    }

    /// The one value under `key`, or each of a list; none if it is absent.
    pub fn one_or_more(&self, key: &str) -> Vec<Node<'a>> {
        self.get(key).map(Node::one_or_more).unwrap_or_default()
    }

    /// The entries of the map under `key`; none if it is absent.
    pub fn entries(&self, key: &str) -> Result<Vec<Node<'a>>> {
        Ok(self.optional(key, Node::entries)?.unwrap_or_default())
    }
}
