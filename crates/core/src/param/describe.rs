//! A parameter's declaration, for other programs.

use serde_json::{Value as Json, json};

use super::{Curve, Kind, PALETTE_STOPS, Param, Range, json_number as number};
use crate::yaml::schema;

impl Param {
    pub fn described(&self) -> Json {
        let mut described = json!({ "name": self.name, "type": self.kind.name(), "default": self.written(&self.default), "help": self.help });
        if let Kind::Number(range) = self.kind {
            (described["min"], described["max"]) = (number(range.min), number(range.max));
            described["curve"] = json!(if range.curve == Curve::Log { "log" } else { "linear" });
            described["unit"] = json!(self.unit);
        }
        match &self.kind {
            Kind::Point(ranges) => {
                (described["min"], described["max"]) =
                    (json!(ranges.map(|range| number(range.min))), json!(ranges.map(|range| number(range.max))))
            }
            Kind::Menu { values, .. } => described["values"] = values.iter().copied().map(number).collect(),
            _ => {}
        }
        self.choices().into_iter().for_each(|choices| described["choices"] = json!(choices));
        described
    }

    /// What a setlist may write for it. A trigger holds no value.
    pub fn schema(&self) -> Option<Json> {
        let within =
            |range: Range| json!({ "type": "number", "minimum": number(range.min), "maximum": number(range.max) });
        let color =
            || schema::any([json!({ "type": "string" }), json!({ "type": "array", "items": within(Range::UNIT) })]);
        let named = || schema::names(self.choices().unwrap_or_default());
        let mut takes = match &self.kind {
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
        takes["default"] = self.written(&self.default);
        let help = match self.kind {
            Kind::Number(Range { min, max, .. }) => format!("{} From {min} to {max} {}", self.help, self.unit),
            _ => self.help.clone(),
        };
        Some(schema::described(takes, help.trim()))
    }
}

impl Kind {
    pub fn name(&self) -> &'static str {
        match self {
            Kind::Number(range) if range.whole => "whole",
            Kind::Number(_) => "number",
            Kind::Switch => "switch",
            Kind::Trigger { .. } => "trigger",
            Kind::Choice(_) | Kind::Menu { .. } => "choice",
            Kind::Point(_) => "point",
            Kind::Color => "color",
            Kind::Palette(_) => "palette",
            Kind::Numbers { .. } => "numbers",
            Kind::Text | Kind::Letters { .. } => "text",
            Kind::Image => "image",
            Kind::Font => "font",
            Kind::Video => "video",
            Kind::Camera => "camera",
        }
    }
}
