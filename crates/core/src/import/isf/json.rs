//! Finds an ISF file's header, and reads its values as people write them.

use anyhow::{Error, Result};
use serde_json::Value;

use crate::import::isf::glsl::Source;

/// A value in the header. Keys match in any letter case.
#[derive(Clone, Copy)]
pub struct Json<'a> {
    pub source: &'a Source,
    pub value: &'a Value,
}

/// The first comment that holds a JSON object.
pub fn header(source: &Source) -> Result<Value> {
    let text = &source.text;
    let opening = text.trim_start().chars().take(200).collect::<String>().to_lowercase();
    if opening.starts_with('<') && ["<!doctype", "<html", "<head", "<body"].iter().any(|tag| opening.contains(tag)) {
        return Err(source
            .error(1, "this is an HTML page, not a shader; download the raw file in place of the page that shows it"));
    }
    let opens_object = |inside: &str| {
        let mut lines = inside.lines().map(|line| line.trim_start_matches([' ', '\t', '*']));
        lines.find(|line| !line.is_empty() && !line.starts_with("//")).is_some_and(|line| line.starts_with('{'))
    };
    let Some(comment) = text.match_indices("/*").map(|(at, _)| at + 2).find(|at| opens_object(&text[*at..])) else {
        return Err(source
            .error(1, r#"this is not ISF, which opens with JSON in a comment; the least is `/*{ "ISFVSN": "2" }*/`"#));
    };
    let start = comment + text[comment..].find('{').unwrap_or_default();
    let first_line = text[..start].matches('\n').count();
    let Some((json, _)) = text[start..].split_once("*/") else {
        return Err(source.error(first_line + 1, "the header never ends; close it with `*/`"));
    };
    let json = json.rfind('}').map_or(json, |end| &json[..=end]);
    jsonc_parser::parse_to_serde_value(json, &Default::default()).map_err(|error| {
        let message =
            format!("the header is not JSON ({}); check the quotes and brackets up to this line", error.kind());
        source.error(first_line + error.line_display(), message)
    })
}

impl<'a> Json<'a> {
    /// An error at the first line that holds `word` in quotes.
    pub fn error(self, word: &str, message: impl std::fmt::Display) -> Error {
        let line = self.source.text.lines().position(|line| line.contains(&format!("\"{word}\""))).unwrap_or(0);
        self.source.error(line + 1, message)
    }

    /// A key that is absent reads as null.
    pub fn get(self, key: &str) -> Self {
        let found =
            self.entries().into_iter().find(|(other, _)| other.is_some_and(|other| other.eq_ignore_ascii_case(key)));
        found.map_or(Self { value: &Value::Null, ..self }, |(_, value)| value)
    }

    /// The entries of an object, or the items of an array, which have no key.
    pub fn entries(self) -> Vec<(Option<&'a str>, Self)> {
        match self.value {
            Value::Object(map) => map.iter().map(|(key, value)| (Some(key.as_str()), Self { value, ..self })).collect(),
            Value::Array(items) => items.iter().map(|value| (None, Self { value, ..self })).collect(),
            _ => Vec::new(),
        }
    }

    pub fn items(self) -> Vec<Self> {
        self.entries().into_iter().map(|(_, value)| value).collect()
    }

    pub fn text(self) -> Option<String> {
        match self.value {
            Value::String(text) => Some(text.trim().to_owned()).filter(|text| !text.is_empty()),
            Value::Number(number) => Some(number.to_string()),
            _ => None,
        }
    }

    pub fn number(self) -> Option<f64> {
        let number: f64 = match self.value.as_bool().map(|on| on.to_string()).or(self.text())?.to_lowercase().as_str() {
            "true" | "yes" => 1.0,
            "false" | "no" => 0.0,
            text => text.parse().ok()?,
        };
        number.is_finite().then(|| number.clamp(-1e30, 1e30))
    }

    /// One number of a list. A lone number stands for all.
    pub fn part(self, part: usize) -> Option<f64> {
        self.items().get(part).unwrap_or(&self).number()
    }

    pub fn is_on(self) -> bool {
        self.number().is_some_and(|number| number > 0.0)
    }
}
