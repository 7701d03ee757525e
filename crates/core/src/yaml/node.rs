//! The node reader: reads each value of a document as the type that belongs there, or says what is wrong and where.
//!
//! Every error is a [`Diagnostic`] with the file and the position, inside an [`anyhow::Error`].

use std::{cell::RefCell, collections::BTreeMap, fmt::Display, ops::RangeInclusive, str::FromStr};

use anyhow::{Error, Result};
use serde_yaml::Value;

use super::{
    quotes::open_quote_before_colour,
    spanned::{PathStep, SpannedTree},
    syntax::{self, NO_BREAK_SPACE},
    value::{parse_value, scalar_text},
};
use crate::{
    diagnostic::{Diagnostic, ErrorList, Position},
    suggest::remedy,
};

const DECIMAL_COMMA: &str = "write decimals with a point, not a comma: 0.5";
/// `read_all` stops after this many errors.
const MAX_ERRORS: usize = 20;

/// A parsed YAML file, with its merge keys applied.
pub struct Document {
    file: String,
    root: Value,
    spans: SpannedTree,
    /// Where errors point in a file that has no nodes.
    end: Position,
    /// The first occurrence of each warning, by its message.
    warnings: RefCell<BTreeMap<String, Diagnostic>>,
}

impl Document {
    /// Parses `text`, which errors call `file`. Fails on a syntax error, or if the text exceeds a limit on depth or size.
    pub fn parse(file: &str, text: &str) -> Result<Self> {
        // This comes first because it checks the limits, which protect serde_yaml.
        let spans = SpannedTree::parse_leniently(text).map_err(|limit| limit.in_file(file))?;
        let root = parse_value(text).map_err(|error| syntax::explain(&error, text, &spans).in_file(file))?;
        if let Some(open_quote) = spans.is_padded.then(|| open_quote_before_colour(text)).flatten() {
            return Err(open_quote.in_file(file).into());
        }
        let end = Position::line(text.lines().count() + 1);
        Ok(Self { file: file.into(), root, spans, end, warnings: RefCell::default() })
    }

    pub(crate) fn root(&self) -> Node<'_> {
        Node { document: self, value: &self.root, path: Vec::new() }
    }

    /// What [`Node::warn`] has recorded, sorted by message.
    pub(crate) fn warnings(&self) -> Vec<Diagnostic> {
        self.warnings.borrow().values().cloned().collect()
    }
}

/// A value in a document, together with its path from the root.
#[derive(Clone)]
pub struct Node<'a> {
    document: &'a Document,
    value: &'a Value,
    path: Vec<PathStep>,
}

impl<'a> Node<'a> {
    fn child(&self, step: PathStep, value: &'a Value) -> Self {
        Self { document: self.document, value, path: self.path.iter().cloned().chain([step]).collect() }
    }

    /// Gives `diagnostic` this node's file and position. It may search the whole document, so test a node's type with
    /// `is_list` and the like, not by dropping an error.
    pub fn locate(&self, diagnostic: Diagnostic) -> Diagnostic {
        let Document { file, spans, end, .. } = self.document;
        diagnostic.in_file(file).at(spans.locate(&self.path).unwrap_or(*end))
    }

    /// An error at this node. `message` is a cause, or has the form `cause; remedy`.
    pub fn error(&self, message: impl Display) -> Error {
        self.locate(Diagnostic::from_message(message)).into()
    }

    /// Records a warning at this node, unless the document already has one with this message.
    pub fn warn(&self, message: impl Display) {
        let warning = || self.locate(Diagnostic::from_message(&message));
        self.document.warnings.borrow_mut().entry(message.to_string()).or_insert_with(warning);
    }

    /// The key of this node, or of the list that holds it, as the file spells it. Empty at the root.
    pub fn key(&self) -> &str {
        let mut keys = self.path.iter().filter_map(|step| if let PathStep::Key(key) = step { Some(key) } else { None });
        keys.next_back().map_or("", String::as_str)
    }

    /// An error that says `what` belongs here, and what was found instead.
    pub fn expected(&self, what: impl Display) -> Error {
        let found = match self.value {
            Value::Null => "nothing".into(),
            Value::Sequence(_) => "a list".into(),
            Value::Mapping(_) => "a map".into(),
            Value::Tagged(tagged) => format!("the tag `{}`", tagged.tag),
            Value::String(text) if text.contains('\u{a0}') => return self.error(NO_BREAK_SPACE),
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

    /// Reads a string, a number or a boolean as text.
    pub fn text(&self) -> Result<String> {
        scalar_text(self.value).ok_or_else(|| self.expected("text"))
    }

    /// Reads text and parses it.
    pub fn parse<T: FromStr<Err = Diagnostic>>(&self) -> Result<T> {
        Ok(self.text()?.parse().map_err(|error| self.locate(error))?)
    }

    /// Reads a finite number, which may be in quotes.
    pub fn number(&self) -> Result<f64> {
        let written = self.value.as_str().unwrap_or_default();
        match self.value.as_f64().or_else(|| written.parse().ok()) {
            Some(number) if number.is_finite() => Ok(number),
            _ if written.replace(',', ".").parse::<f64>().is_ok_and(f64::is_finite) => Err(self.error(DECIMAL_COMMA)),
            _ => Err(self.expected("a number")),
        }
    }

    pub fn number_in(&self, range: RangeInclusive<f64>) -> Result<f64> {
        let wrong = || self.expected(format!("a number from {} to {}", range.start(), range.end()));
        Some(self.number()?).filter(|number| range.contains(number)).ok_or_else(wrong)
    }

    pub fn integer_in(&self, range: RangeInclusive<u32>) -> Result<u32> {
        let number = self.number()?;
        let wrong = || self.expected(format!("a whole number from {} to {}", range.start(), range.end()));
        Some(number as u32).filter(|&whole| f64::from(whole) == number && range.contains(&whole)).ok_or_else(wrong)
    }

    /// Reads `true`, `on`, `yes` or `1`, or an opposite, in any letter case.
    pub fn switch(&self) -> Result<bool> {
        match scalar_text(self.value).unwrap_or_default().to_lowercase().as_str() {
            "true" | "on" | "yes" | "1" => Ok(true),
            "false" | "off" | "no" | "0" => Ok(false),
            _ => Err(self.expected("`true` or `false`")),
        }
    }

    /// Reads one of `names`, in any letter case, and returns its index.
    pub fn choice<S: AsRef<str>>(&self, names: &[S]) -> Result<usize> {
        let text = self.text()?;
        let index = names.iter().position(|name| name.as_ref().eq_ignore_ascii_case(&text));
        index.ok_or_else(|| self.error(format!("`{}` cannot be `{text}`; {}", self.key(), remedy(&text, names))))
    }

    /// Reads one of the names in `named`, and returns the value that it is paired with.
    pub fn one_of<T: Copy>(&self, named: &[(&str, T)]) -> Result<T> {
        let names: Vec<_> = named.iter().map(|(name, _)| name).collect();
        Ok(named[self.choice(&names)?].1)
    }

    /// The items of a list. Null counts as an empty list.
    pub fn items(&self) -> Result<Vec<Self>> {
        let item = |(index, value)| self.child(PathStep::Item(index), value);
        match self.value {
            Value::Null => Ok(Vec::new()),
            Value::Sequence(items) => Ok(items.iter().enumerate().map(item).collect()),
            _ => Err(self.expected("a list, each item on a line that starts with `- `")),
        }
    }

    /// Reads the items of a list, up to the first error.
    pub fn list<T>(&self, read: impl FnMut(&Self) -> Result<T>) -> Result<Vec<T>> {
        self.items()?.iter().map(read).collect()
    }

    /// The items of a list, none for null, or else this node alone.
    pub fn one_or_more(&self) -> Vec<Self> {
        if self.is_list() || self.is_null() { self.items().unwrap_or_default() } else { vec![self.clone()] }
    }

    /// Reads a list of two numbers.
    pub fn pair(&self) -> Result<[f64; 2]> {
        match self.items().as_deref() {
            Ok([first, second]) => Ok([first.number()?, second.number()?]),
            // `[0,5, 1]` is parsed as three numbers.
            Ok(more @ [_, _, _] | more @ [_, _, _, _]) if more.iter().all(Self::is_number) => {
                Err(self.error(format!("`{}` takes two numbers; {DECIMAL_COMMA}", self.key())))
            }
            _ => Err(self.error(format!("`{}` takes two numbers, like [0, 1.5]", self.key()))),
        }
    }

    /// The values of a map, each of which knows its `key`. Null counts as an empty map.
    pub fn entries(&self) -> Result<Vec<Self>> {
        let entry = |(key, value): (&Value, &'a Value)| {
            let name = scalar_text(key).ok_or_else(|| self.error("a key must be a name"))?;
            let node = self.child(PathStep::Key(name), value);
            // `{ mix: 0,5 }` is parsed as `{ mix: 0, 5: null }`.
            if key.is_number() && value.is_null() { Err(node.error(DECIMAL_COMMA)) } else { Ok(node) }
        };
        match self.value {
            Value::Null => Ok(Vec::new()),
            Value::Mapping(map) => map.iter().map(entry).collect(),
            _ => Err(self.expected("a map, like { name: value }")),
        }
    }

    /// The value under `key`, in any letter case. `None` if there is none, or this is not a valid map.
    pub fn find(&self, key: &str) -> Option<Self> {
        let entries = self.is_map().then(|| self.entries().ok())??;
        entries.into_iter().find(|entry| entry.key().eq_ignore_ascii_case(key))
    }

    /// Whether this is a map with `key`, in any letter case.
    pub fn has(&self, key: &str) -> bool {
        self.find(key).is_some()
    }

    /// Reads a map whose keys must be among `known`, in any letter case. Errors call the map `what`, such as "a scene".
    pub fn fields<S: AsRef<str>>(&self, what: &str, known: &[S]) -> Result<Fields<'a>> {
        let mut fields = Fields { map: self.clone(), what: what.into(), entries: Vec::new() };
        for entry in self.entries()? {
            let key = entry.key();
            let names = || known.iter().map(S::as_ref);
            let exact = names().find(|name| *name == key);
            let name = exact.or_else(|| names().find(|name| name.eq_ignore_ascii_case(key)));
            let name = name.ok_or_else(|| entry.error(format!("{what} has no `{key}`; {}", remedy(key, known))))?;
            if fields.get(name).is_some() {
                return Err(entry.error(format!("{what} has `{key}` twice; keep one of the two")));
            }
            fields.entries.push((name.into(), entry));
        }
        Ok(fields)
    }

    /// Like `fields`, for those of a map's keys that are among `wanted`. The others are not checked.
    pub fn only<S: AsRef<str>>(&self, wanted: &[S]) -> Fields<'a> {
        let entries = wanted.iter().filter_map(|key| Some((key.as_ref().into(), self.find(key.as_ref())?)));
        Fields { map: self.clone(), what: "this".into(), entries: entries.collect() }
    }

    /// Whether both are the same node of the same file.
    pub fn is(&self, other: &Node) -> bool {
        std::ptr::eq(self.value, other.value)
    }

    /// Fails if this map's `version` is above `newest`. Call it before `fields`, which would blame a newer format's keys.
    pub fn check_version(&self, newest: u32) -> Result<()> {
        for version in self.entries()?.iter().filter(|entry| entry.key().eq_ignore_ascii_case("version")) {
            let found = version.integer_in(1..=u32::MAX)?;
            crate::files::check_version(found.into(), newest.into()).map_err(|error| version.error(error))?;
        }
        Ok(())
    }
}

/// Reads every node and goes on after an error, so that one run reports many. The error is an [`ErrorList`].
pub fn read_all<N, T>(nodes: &[N], mut read: impl FnMut(&N) -> Result<T>) -> Result<Vec<T>> {
    let mut values = Vec::new();
    let errors = nodes.iter().filter_map(|node| read(node).map(|value| values.push(value)).err());
    let errors: Vec<_> = errors.take(MAX_ERRORS).collect();
    if errors.is_empty() { Ok(values) } else { Err(ErrorList(errors).into()) }
}

/// A map whose keys have been checked. Look them up as the format spells them, whatever their case in the file.
pub struct Fields<'a> {
    map: Node<'a>,
    what: String,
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

    /// A copy of the key and its value, to put into another document.
    pub fn copy(&self, key: &str) -> Option<(Value, Value)> {
        Some((key.into(), self.get(key)?.value.clone()))
    }

    /// The items of the list under `key`. Empty if the key is absent.
    pub fn items(&self, key: &str) -> Result<Vec<Node<'a>>> {
        Ok(self.optional(key, Node::items)?.unwrap_or_default())
    }

    /// The one value under `key`, or the items if it is a list. Empty if the key is absent.
    pub fn one_or_more(&self, key: &str) -> Vec<Node<'a>> {
        self.get(key).map(Node::one_or_more).unwrap_or_default()
    }

    /// Reads each of `one_or_more`, up to the first error.
    pub fn each<T>(&self, key: &str, read: impl FnMut(&Node<'a>) -> Result<T>) -> Result<Vec<T>> {
        self.one_or_more(key).iter().map(read).collect()
    }

    /// The entries of the map under `key`. Empty if the key is absent.
    pub fn entries(&self, key: &str) -> Result<Vec<Node<'a>>> {
        Ok(self.optional(key, Node::entries)?.unwrap_or_default())
    }
}
