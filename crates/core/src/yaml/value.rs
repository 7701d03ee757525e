//! Plain YAML values, as serde_yaml parses them.

use serde_yaml::{Error, Value};

/// Parses one document and applies its merge keys (`<<`). It checks no limits, so a user's text goes through
/// [`super::Document`] first.
pub fn parse_value(text: &str) -> Result<Value, Error> {
    let mut value = serde_yaml::from_str(text)?;
    apply_merges(&mut value)?;
    Ok(value)
}

/// `value` with its merge keys applied, as far as they are valid.
pub fn merged(value: &Value) -> Value {
    let mut value = value.clone();
    _ = apply_merges(&mut value);
    value
}

/// Merges from the inside out. serde_yaml goes from the outside in, which leaves the `<<` of a map that is itself merged.
fn apply_merges(value: &mut Value) -> Result<(), Error> {
    match value {
        Value::Sequence(items) => items.iter_mut().try_for_each(apply_merges),
        Value::Tagged(tagged) => apply_merges(&mut tagged.value),
        Value::Mapping(map) => {
            map.values_mut().try_for_each(apply_merges)?;
            if map.contains_key("<<") { value.apply_merge() } else { Ok(()) }
        }
        _ => Ok(()),
    }
}

/// A string, a number or a boolean as text. `None` for any other value.
pub fn scalar_text(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Number(number) => Some(number.to_string()),
        Value::Bool(switch) => Some(switch.to_string()),
        _ => None,
    }
}
