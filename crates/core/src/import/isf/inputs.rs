//! Reads an entry of `INPUTS`.

use anyhow::Result;

use super::json::Json;
use crate::{
    analysis::WAVEFORM_POINTS,
    command::fit_to_address,
    param::{Param, ParamKind, ParamValue, Range, parse_color},
    suggest::remedy,
};

const TYPES: [&str; 9] = ["float", "long", "bool", "event", "point2D", "color", "image", "audio", "audioFFT"];
/// The range of a `point2D` that declares none, and so counts in pixels.
const PIXEL_RANGE: f64 = 4096.0;

pub struct Input {
    /// The name in the GLSL.
    pub name: String,
    pub kind: InputKind,
}

pub enum InputKind {
    /// With its type in the GLSL, which is empty for an image.
    Param(Param, &'static str),
    /// `inputImage`.
    Picture,
    /// An `audio` input, with its number of columns.
    Waveform(u32),
    /// An `audioFFT` input, with its number of columns.
    Spectrum(u32),
}

pub fn read(key: Option<&str>, json: Json) -> Result<Input> {
    let name = json.get("NAME").text().or(key.map(String::from));
    let name = name.ok_or_else(|| json.error("INPUTS", "an input has no `NAME`; give it one"))?;
    let written = json.get("TYPE").text().unwrap_or_default();
    let default = json.get("DEFAULT");
    let declared_columns = json.get("MAX").number().filter(|max| *max >= 1.0);
    let columns = declared_columns.unwrap_or(WAVEFORM_POINTS as f64).min(8192.0) as u32;
    let (kind, default, glsl_type) = match written.to_lowercase().as_str() {
        "float" => {
            let range = range(json, 0, 1.0);
            (ParamKind::Number(range), ParamValue::Number(default.part(0).unwrap_or(range.value_at(0.5))), "float")
        }
        "long" | "int" => {
            let (kind, default) = whole(json);
            (kind, ParamValue::Number(default), "int")
        }
        "bool" => (ParamKind::Switch, ParamValue::Number(default.is_on().into()), "bool"),
        "event" => (ParamKind::Trigger { remember: 0 }, ParamValue::Number(0.0), "bool"),
        "point2d" => {
            let in_pixels =
                [0, 1].iter().all(|axis| default.part(*axis).is_none_or(|part| part == 0.0 || part.abs() > 1.0));
            let ranges = [0, 1].map(|axis| range(json, axis, if in_pixels { PIXEL_RANGE } else { 1.0 }));
            let point = [0, 1].map(|axis| ranges[axis].constrain(default.part(axis).unwrap_or(0.0)));
            (ParamKind::Point(ranges), ParamValue::Point(point), "vec2")
        }
        "color" => {
            let parts = || [0, 1, 2, 3].map(|part| default.part(part).unwrap_or(1.0).clamp(0.0, 1.0));
            let named = default.text().filter(|text| text.starts_with('#')).and_then(|text| parse_color(&text));
            (ParamKind::Color, ParamValue::Color(named.unwrap_or_else(parts)), "vec4")
        }
        "image" if name == "inputImage" => return Ok(Input { name, kind: InputKind::Picture }),
        "image" => (ParamKind::Image, ParamValue::Text(String::new()), ""),
        "audio" => return Ok(Input { name, kind: InputKind::Waveform(columns) }),
        "audiofft" => return Ok(Input { name, kind: InputKind::Spectrum(columns) }),
        _ => {
            let cause = format!("the input `{name}` cannot be of the `TYPE` `{written}`");
            return Err(json.error(&name, format!("{cause}; {}", remedy(&written, TYPES))));
        }
    };
    let help = json.get("LABEL").text().unwrap_or_default();
    let param = Param { help, default, ..Param::new(fit_to_address(&name), kind, 0.0) };
    Ok(Input { name, kind: InputKind::Param(param, glsl_type) })
}

/// A range that includes the default. A missing end leaves room to double that, and reaches at least 0 or `default_max`.
fn range(json: Json, part: usize, default_max: f64) -> Range {
    let [min, max, default] = ["MIN", "MAX", "DEFAULT"].map(|key| json.get(key).part(part));
    let twice = 2.0 * default.unwrap_or(0.0);
    let min = min.unwrap_or(twice.min(2.0 * max.unwrap_or(0.0)).min(0.0));
    let max = max.unwrap_or(twice.max(2.0 * min).max(default_max));
    let default = default.unwrap_or(min);
    Range::linear(min.min(max).min(default), min.max(max).max(default))
}

/// A menu and the index of its default, or without `VALUES` a whole number and its default.
fn whole(json: Json) -> (ParamKind, f64) {
    let mut values: Vec<_> =
        json.get("VALUES").items().iter().filter_map(|value| value.number()).map(f64::trunc).collect();
    let labels = json.get("LABELS").items();
    let default = json.get("DEFAULT");
    if values.is_empty() && labels.is_empty() {
        let Range { min, max, .. } = range(json, 0, 100.0);
        let range = Range::whole(min.floor(), max.ceil());
        return (ParamKind::Number(range), range.constrain(default.number().unwrap_or(0.0).trunc()));
    } else if values.is_empty() {
        values = (0..labels.len()).map(|index| index as f64).collect();
    }
    let labelled = || values.get(labels.iter().position(|label| label.text() == default.text())?).copied();
    let default = default.number().map(f64::trunc).or_else(labelled).unwrap_or(values[0]);
    let chosen = values.iter().position(|value| *value == default).unwrap_or_else(|| {
        values.push(default);
        values.len() - 1
    });
    let label =
        |(index, value): (usize, &f64)| labels.get(index).and_then(|label| label.text()).unwrap_or(value.to_string());
    (ParamKind::Menu { labels: values.iter().enumerate().map(label).collect(), values }, chosen as f64)
}
