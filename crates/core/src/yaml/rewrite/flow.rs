//! Writes values on one line, in YAML's flow style.

use serde_yaml::Value;

use crate::yaml::identity::as_stage;

/// The words that YAML 1.1 or 1.2 reads as something other than text.
const RESERVED: [&str; 9] = ["null", "true", "false", "yes", "no", "on", "off", "y", "n"];
/// Those of them that are keys of a setlist, which nobody puts in quotes.
const PLAIN_KEYS: [&str; 4] = ["on", "off", "y", "n"];

/// Writes a value on one line, with quotes only where it needs them.
pub fn flow(value: &Value) -> String {
    match value {
        Value::Sequence(items) => format!("[{}]", items.iter().map(flow_item).collect::<Vec<_>>().join(", ")),
        Value::Mapping(map) if map.is_empty() => "{}".into(),
        Value::Mapping(map) => format!("{{ {} }}", map.iter().map(flow_entry).collect::<Vec<_>>().join(", ")),
        Value::String(text) if is_plain(text) => text.clone(),
        Value::String(text) => quoted(text),
        Value::Number(number) => match number.as_f64() {
            // YAML 1.1 reads `1e-6` as text.
            Some(small) if (1e-12..1.0).contains(&small.abs()) => small.to_string(),
            _ => number.to_string(),
        },
        Value::Bool(switch) => switch.to_string(),
        Value::Null => "null".into(),
        Value::Tagged(tagged) => format!("{} {}", tagged.tag, flow(&tagged.value)),
    }
}

/// Writes an item of a list, where a stage needs no braces.
pub fn flow_item(item: &Value) -> String {
    as_stage(item).filter(|_| item.is_mapping()).map_or_else(|| flow(item), flow_entry)
}

pub fn flow_key(key: &Value) -> String {
    key.as_str().filter(|key| PLAIN_KEYS.contains(key)).map_or_else(|| flow(key), Into::into)
}

fn flow_entry((key, value): (&Value, &Value)) -> String {
    format!("{}: {}", flow_key(key), flow(value))
}

fn is_plain(text: &str) -> bool {
    // Numbers, in any base, and dates have no other letters.
    let is_no_number = text.chars().any(|letter| letter.is_alphabetic() && !"abcdefotxzABCDEFOTXZ".contains(letter));
    let starts_well = text.starts_with(|first: char| first.is_alphabetic() || first == '/')
        || text.starts_with(|first: char| first.is_ascii_digit()) && is_no_number
        || text.starts_with("./")
        || text.starts_with("../");
    starts_well
        && !text.ends_with(' ')
        && text.chars().all(|character| character.is_alphanumeric() || " _/.-+()".contains(character))
        && !RESERVED.iter().any(|word| word.eq_ignore_ascii_case(text))
}

fn quoted(text: &str) -> String {
    let escape = |character: char| match character {
        '"' | '\\' => format!("\\{character}"),
        '\n' => "\\n".into(),
        '\0'..='\x1f' | '\x7f'..='\u{a0}' | '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}' => {
            format!("\\u{:04x}", u32::from(character))
        }
        _ => character.into(),
    };
    format!("\"{}\"", text.chars().map(escape).collect::<String>())
}
