//! Declares the keys of a format once, for both its reader and its JSON Schema. Each function here builds the schema of
//! what the [`super::Node`] method of that name accepts, or combines schemas.

use serde_json::{Map, Value as Json, json};

/// A key of a map, with a line of help and the schema of its value.
#[derive(Clone, Copy)]
pub struct Key {
    pub name: &'static str,
    help: &'static str,
    schema: fn() -> Json,
}

pub const VERSION: Key = key("version", "The version of the file's format.", || json!({ "type": "integer" }));

pub const fn key(name: &'static str, help: &'static str, schema: fn() -> Json) -> Key {
    Key { name, help, schema }
}

impl AsRef<str> for Key {
    fn as_ref(&self) -> &str {
        self.name
    }
}

/// A whole schema file. `definitions` holds the schemas that `defined` refers to.
pub fn document(title: &str, mut root: Json, definitions: Json) -> Json {
    root["$schema"] = json!("http://json-schema.org/draft-07/schema#");
    root["title"] = json!(title);
    root["definitions"] = definitions;
    root
}

/// A reference to one of the document's definitions.
pub fn defined(name: &str) -> Json {
    // Draft 7 ignores the siblings of a `$ref`, such as a description, so wrap it.
    json!({ "allOf": [{ "$ref": format!("#/definitions/{name}") }] })
}

pub fn described(mut schema: Json, help: &str) -> Json {
    schema["description"] = json!(help);
    schema
}

pub fn text() -> Json {
    json!({ "type": ["string", "number", "boolean"] })
}

/// Any text. An editor suggests the `examples`.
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

/// One of `names`. With `off` it also allows false, which is how a YAML 1.1 validator reads that word.
pub fn names<S: AsRef<str>>(names: impl IntoIterator<Item = S>) -> Json {
    let mut names: Vec<_> = names.into_iter().map(|name| json!(name.as_ref())).collect();
    names.extend(names.contains(&json!("off")).then_some(json!(false)));
    json!({ "enum": names })
}

pub fn names_of<T>(named: &[(&str, T)]) -> Json {
    names(named.iter().map(|(name, _)| name))
}

/// Any one of these schemas.
pub fn any(forms: impl Into<Vec<Json>>) -> Json {
    json!({ "anyOf": forms.into() })
}

pub fn list(item: Json) -> Json {
    json!({ "type": ["array", "null"], "items": item })
}

/// A list of `count` items.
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

/// A map that has only these properties, or null.
pub fn object(properties: impl IntoIterator<Item = (String, Json)>) -> Json {
    json!({ "type": ["object", "null"], "properties": Map::from_iter(properties), "additionalProperties": false })
}

/// A map that has only these keys, or null.
pub fn map(keys: &[Key]) -> Json {
    object(keys.iter().map(|key| (key.name.into(), described((key.schema)(), key.help))))
}

/// Makes `key` required in the schema of a map.
pub fn requiring(key: &str, mut map: Json) -> Json {
    (map["type"], map["required"]) = (json!("object"), json!([key]));
    map
}
