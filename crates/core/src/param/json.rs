//! Parameters as JSON: their values, their declarations and their schemas.

use serde_json::{Value as Json, json};

use super::{Curve, Kind, PALETTE_STOPS, Param, Range, Value, to_hex};
use crate::yaml::schema;

/// Writes a whole number without a decimal point.
fn json_number(number: f64) -> Json {
    if number.fract() == 0.0 { json!(number as i64) } else { json!(number) }
}

/// Drops the noise digits that a knob or a 32-bit float adds.
fn round_to_6_digits(number: f64) -> f64 {
    format!("{number:.5e}").parse().unwrap_or(number)
}

impl Param {
    /// The value as a save writes it, with numbers rounded to six significant digits. Null for a trigger, an image or a
    /// video.
    // RENAME: value_to_json
    pub fn written(&self, value: &Value) -> Json {
        let within = |range: Range, number: f64| json_number(range.fit(round_to_6_digits(number)));
        let numbers = |numbers: &[f64]| numbers.iter().map(|number| json_number(round_to_6_digits(*number))).collect();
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

    /// The declaration, as `afterimage list --json` and the page get it.
    // RENAME: declaration_json
    pub fn described(&self) -> Json {
        let mut described = json!({ "name": self.name, "type": self.kind.name(), "default": self.written(&self.default), "help": self.help });
        if let Kind::Number(range) = self.kind {
            described["min"] = json_number(range.min);
            described["max"] = json_number(range.max);
            described["curve"] = json!(if range.curve == Curve::Log { "log" } else { "linear" });
            described["unit"] = json!(self.unit);
        }
        match &self.kind {
            Kind::Point(ranges) => {
                described["min"] = json!(ranges.map(|range| json_number(range.min)));
                described["max"] = json!(ranges.map(|range| json_number(range.max)));
            }
            Kind::Menu { values, .. } => described["values"] = values.iter().copied().map(json_number).collect(),
            _ => {}
        }
        if let Some(choices) = self.choices() {
            described["choices"] = json!(choices);
        }
        described
    }

    /// The JSON Schema of the values that a setlist may give it. `None` for a trigger, which holds no value.
    pub(crate) fn schema(&self) -> Option<Json> {
        let within = |range: Range| json!({ "type": "number", "minimum": json_number(range.min), "maximum": json_number(range.max) });
        let color =
            || schema::any([json!({ "type": "string" }), json!({ "type": "array", "items": within(Range::UNIT) })]);
        let named = || schema::names(self.choices().unwrap_or_default());
        let mut accepted = match &self.kind {
            Kind::Trigger { .. } => return None,
            Kind::Number(range) => within(*range),
            Kind::Switch => schema::switch(),
            Kind::Choice(_) => named(),
            Kind::Menu { .. } => schema::any([named(), schema::number()]),
            Kind::Color => color(),
            Kind::Point(_) => schema::pair(),
            Kind::Palette(_) => {
                schema::any([named(), json!({ "type": "array", "items": color(), "maxItems": PALETTE_STOPS })])
            }
            Kind::Numbers { .. } => schema::any([named(), schema::list(schema::one_or_more(schema::number()))]),
            Kind::Image => schema::text_like(["source"]),
            Kind::Font => schema::text_like(["sans", "mono"]),
            Kind::Text | Kind::Letters { .. } | Kind::Video | Kind::Camera => schema::text(),
        };
        accepted["default"] = self.written(&self.default);
        let help = match self.kind {
            Kind::Number(Range { min, max, .. }) => format!("{} From {min} to {max} {}", self.help, self.unit),
            _ => self.help.clone(),
        };
        Some(schema::described(accepted, help.trim()))
    }
}
