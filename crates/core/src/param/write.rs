//! Writes a parameter's value as a setlist would.

use serde_json::{Value as Json, json};

use super::{Kind, Param, Range, Value, to_hex};

/// A whole number is written without a point.
pub fn json_number(number: f64) -> Json {
    if number.fract() == 0.0 { json!(number as i64) } else { json!(number) }
}

/// Drops the digits that a knob or a 32-bit float adds.
fn short(number: f64) -> f64 {
    format!("{number:.5e}").parse().unwrap_or(number)
}

impl Param {
    pub fn written(&self, value: &Value) -> Json {
        let within = |range: Range, number: f64| json_number(range.fit(short(number)));
        let numbers = |numbers: &[f64]| numbers.iter().map(|number| json_number(short(*number))).collect();
        let color = |parts: &[f64]| {
            let has_8_bits = parts.iter().all(|part| (part * 255.0 - (part * 255.0).round()).abs() < 1e-3);
            if has_8_bits { json!(to_hex(parts)) } else { numbers(parts) }
        };
        match (value, &self.kind) {
            (_, Kind::Trigger { .. } | Kind::Image | Kind::Video) => Json::Null,
            (Value::Number(on), Kind::Switch) => json!(*on != 0.0),
            (Value::Number(number), Kind::Number(range)) => within(*range, *number),
            (Value::Number(index), _) => json!(self.choices().and_then(|choices| choices.get(*index as usize))),
            (Value::Color(parts), _) => color(parts),
            (Value::Point(point), Kind::Point(ranges)) => json!([0, 1].map(|axis| within(ranges[axis], point[axis]))),
            (Value::Point(point), _) => numbers(point),
            (Value::List(colors), Kind::Palette(_)) => colors.chunks(4).map(color).collect(),
            (Value::List(list), _) => numbers(list),
            (Value::Text(text), _) => json!(text),
        }
    }
}
