//! Parameters as JSON: their values, their declarations and their schemas.

use serde_json::{Value as Json, json};

use super::{Curve, PALETTE_STOPS, Param, ParamKind, ParamValue, Range, to_hex};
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
    /// The value as a save writes it, with numbers rounded to six significant digits. Null for a trigger, a picture or a
    /// video.
    pub fn value_to_json(&self, value: &ParamValue) -> Json {
        let within = |range: Range, number: f64| json_number(range.constrain(round_to_6_digits(number)));
        let numbers = |numbers: &[f64]| numbers.iter().map(|number| json_number(round_to_6_digits(*number))).collect();
        let color = |parts: &[f64]| {
            let has_8_bits = parts.iter().all(|part| (part * 255.0 - (part * 255.0).round()).abs() < 1e-3);
            if has_8_bits { json!(to_hex(parts)) } else { numbers(parts) }
        };
        match (value, &self.kind) {
            (
                _,
                ParamKind::Trigger { .. }
                | ParamKind::Image
                | ParamKind::Layer
                | ParamKind::Lut
                | ParamKind::Video
                | ParamKind::Presets,
            )
            | (ParamValue::Layer(_), _) => Json::Null,
            (ParamValue::Number(on), ParamKind::Switch) => json!(*on != 0.0),
            (ParamValue::Number(number), ParamKind::Number(range)) => within(*range, *number),
            (ParamValue::Number(index), _) => json!(self.choices().and_then(|choices| choices.get(*index as usize))),
            (ParamValue::Color(parts), _) => color(parts),
            (ParamValue::Point(point), ParamKind::Point(ranges)) => {
                json!([0, 1].map(|axis| within(ranges[axis], point[axis])))
            }
            (ParamValue::Point(point), _) => numbers(point),
            (ParamValue::List(colors), ParamKind::Palette(_)) => colors.chunks(4).map(color).collect(),
            (ParamValue::List(list), _) => numbers(list),
            (ParamValue::Text(text), _) => json!(text),
        }
    }

    /// The declaration, as `afterimage effects --json` and the page get it.
    pub fn declaration_json(&self) -> Json {
        let mut described = json!({ "name": self.name, "type": self.kind.name(), "default": self.value_to_json(&self.default), "help": self.help });
        match &self.kind {
            ParamKind::Number(range) => {
                described["min"] = json_number(range.min);
                described["max"] = json_number(range.max);
                described["curve"] = json!(if range.curve == Curve::Log { "log" } else { "linear" });
                described["unit"] = json!(self.unit);
            }
            ParamKind::Point(ranges) => {
                described["min"] = json!(ranges.map(|range| json_number(range.min)));
                described["max"] = json!(ranges.map(|range| json_number(range.max)));
            }
            ParamKind::Menu { values, .. } => described["values"] = values.iter().copied().map(json_number).collect(),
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
            ParamKind::Trigger { .. } => return None,
            ParamKind::Number(range) => within(*range),
            ParamKind::Switch => schema::switch(),
            ParamKind::Choice(_) => named(),
            ParamKind::Menu { .. } => schema::any([named(), schema::number()]),
            ParamKind::Clip(_) => schema::any([schema::text(), json!({ "type": "null" })]),
            ParamKind::Color => color(),
            ParamKind::Point(_) => schema::pair(),
            ParamKind::Palette(_) => {
                schema::any([named(), json!({ "type": "array", "items": color(), "maxItems": PALETTE_STOPS })])
            }
            ParamKind::Numbers { .. } => schema::any([named(), schema::list(schema::one_or_more(schema::number()))]),
            ParamKind::Image | ParamKind::Layer => {
                let layer = schema::requiring("layer", schema::object([("layer".into(), schema::text())]));
                schema::any([schema::text_like(["source"]), layer])
            }
            ParamKind::Font => schema::text_like(["sans", "mono"]),
            ParamKind::Text
            | ParamKind::Letters { .. }
            | ParamKind::Lut
            | ParamKind::Video
            | ParamKind::Camera
            | ParamKind::Presets => schema::text(),
        };
        accepted["default"] = self.value_to_json(&self.default);
        let help = match self.kind {
            ParamKind::Number(Range { min, max, .. }) => format!("{} From {min} to {max} {}", self.help, self.unit),
            _ => self.help.clone(),
        };
        Some(schema::described(accepted, help.trim()))
    }
}
