//! The keys of a format, declared once for its reader and for its JSON Schema.

use serde_json::{Map, Value as Json, json};

#[derive(Clone, Copy)]
pub struct Key {
    pub name: &'static str,
    help: &'static str,
    takes: fn() -> Json,
}

pub const VERSION: Key = key("version", "The version of the file's format.", || json!({ "type": "integer" }));

pub const fn key(name: &'static str, help: &'static str, takes: fn() -> Json) -> Key {
    Key { name, help, takes }
}

impl AsRef<str> for Key {
    fn as_ref(&self) -> &str {
        self.name
    }
}

/// A whole schema. `definitions` are what `defined` refers to.
pub fn document(title: &str, mut root: Json, definitions: Json) -> Json {
    root["$schema"] = json!("http://json-schema.org/draft-07/schema#");
    (root["title"], root["definitions"]) = (json!(title), definitions);
    root
}

pub fn defined(name: &str) -> Json {
    // This draft ignores whatever stands beside a reference.
    json!({ "allOf": [{ "$ref": format!("#/definitions/{name}") }] })
}

pub fn described(mut schema: Json, help: &str) -> Json {
    schema["description"] = json!(help);
    schema
}

pub fn text() -> Json {
    json!({ "type": ["string", "number", "boolean"] })
}

/// Any text, of which an editor offers these.
pub fn text_like<S: AsRef<str>>(examples: impl IntoIterator<Item = S>) -> Json {
    let mut schema = text();
    schema["examples"] = examples.into_iter().map(|example| json!(example.as_ref())).collect();
    schema
}

pub fn number() -> Json {
    json!({ "type": "number" })
}

pub fn switch() -> Json {
    json!({ "enum": [true, false, "on", "off", "yes", "no", 1, 0] })
}

/// A reader of YAML 1.1 takes `off` for false.
pub fn names<S: AsRef<str>>(names: impl IntoIterator<Item = S>) -> Json {
    let mut names: Vec<_> = names.into_iter().map(|name| json!(name.as_ref())).collect();
    names.extend(names.contains(&json!("off")).then_some(json!(false)));
    json!({ "enum": names })
}

pub fn names_of<T>(named: &[(&str, T)]) -> Json {
    names(named.iter().map(|(name, _)| name))
}

pub fn any(forms: impl Into<Vec<Json>>) -> Json {
    json!({ "anyOf": forms.into() })
}

pub fn list(item: Json) -> Json {
    json!({ "type": ["array", "null"], "items": item })
}

pub fn exactly(count: usize, item: Json) -> Json {
    json!({ "type": "array", "items": item, "minItems": count, "maxItems": count })
}

pub fn pair() -> Json {
    exactly(2, number())
}

pub fn one_or_more(item: Json) -> Json {
    any([item.clone(), list(item)])
}

/// A map whose keys are the user's own names.
pub fn entries(value: Json) -> Json {
    json!({ "type": ["object", "null"], "additionalProperties": value })
}

pub fn object(properties: impl IntoIterator<Item = (String, Json)>) -> Json {
    json!({ "type": ["object", "null"], "properties": Map::from_iter(properties), "additionalProperties": false })
}

pub fn map(keys: &[Key]) -> Json {
    object(keys.iter().map(|key| (key.name.into(), described((key.takes)(), key.help))))
}

pub fn needing(key: &str, mut map: Json) -> Json {
    (map["type"], map["required"]) = (json!("object"), json!([key]));
    map
}
