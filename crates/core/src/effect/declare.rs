//! Parses the declaration of one parameter in an effect's header.

use std::sync::LazyLock;

use anyhow::Result;

use crate::{
    param::{Curve, Param, ParamKind, ParamValue, Presets, Range},
    yaml::{Document, Fields, Node},
};

const KEYS: [&str; 14] = [
    "type",
    "default",
    "help",
    "unit",
    "range",
    "curve",
    "smooth",
    "choices",
    "sets",
    "presets",
    "count",
    "remember",
    "fire",
    "knob_from_zero",
];
const TYPES: [&str; 18] = [
    "number", "whole", "switch", "trigger", "choice", "color", "palette", "numbers", "text", "letters", "image",
    "font", "video", "camera", "clip", "layer", "lut", "presets",
];

pub fn fields<'a>(node: &Node<'a>) -> Result<Fields<'a>> {
    node.fields(&format!("the parameter `{}`", node.key()), &KEYS)
}

pub fn param(name: &str, fields: &Fields) -> Result<Param> {
    let kind = kind(fields)?;
    let default = fields.optional("default", |node| kind.read(node))?.unwrap_or_else(|| match &kind {
        ParamKind::Number(range) => ParamValue::Number(range.constrain(0.0)),
        ParamKind::Color => ParamValue::Color([1.0; 4]),
        ParamKind::Camera => ParamValue::Text("default".into()),
        ParamKind::Font => ParamValue::Text("sans".into()),
        ParamKind::Text
        | ParamKind::Letters { .. }
        | ParamKind::Image
        | ParamKind::Video
        | ParamKind::Layer
        | ParamKind::Presets
        | ParamKind::Lut => ParamValue::Text(String::new()),
        ParamKind::Numbers { count, presets } if presets.names.is_empty() => ParamValue::List(vec![0.0; *count]),
        _ => ParamValue::Number(0.0),
    });
    Ok(Param {
        name: name.into(),
        help: fields.optional("help", Node::text)?.unwrap_or_default(),
        unit: fields.optional("unit", Node::text)?.unwrap_or_default(),
        smooth: fields.optional("smooth", Node::switch)?.unwrap_or(true),
        kind,
        default,
    })
}

fn kind(fields: &Fields) -> Result<ParamKind> {
    let implied = match fields.get("choices").or(fields.get("sets")) {
        Some(_) => "choice",
        None if fields.get("default").is_some_and(Node::is_switch) => "switch",
        None => "number",
    };
    let count = |max| Ok::<_, anyhow::Error>(fields.required("count")?.integer_in(1..=max)? as usize);
    Ok(match fields.optional("type", |node| node.choice(&TYPES))?.map_or(implied, |index| TYPES[index]) {
        "switch" => ParamKind::Switch,
        "trigger" => ParamKind::Trigger {
            remember: fields.optional("remember", |node| node.integer_in(0..=64))?.unwrap_or(0) as usize,
        },
        "choice" => ParamKind::Choice(choices(fields)?),
        "color" => ParamKind::Color,
        "palette" => ParamKind::Palette(PALETTES.clone()),
        "numbers" => {
            let count = count(256)?;
            let bare = ParamKind::Numbers { count, presets: Presets::default() };
            ParamKind::Numbers { count, presets: presets(&fields.entries("presets")?, &bare)? }
        }
        "text" => ParamKind::Text,
        "letters" => ParamKind::Letters { count: count(256)? },
        "image" => ParamKind::Image,
        "layer" => ParamKind::Layer,
        "lut" => ParamKind::Lut,
        "presets" => ParamKind::Presets,
        "font" => ParamKind::Font,
        "video" => ParamKind::Video,
        "camera" => ParamKind::Camera,
        "clip" => ParamKind::Clip(Vec::new()),
        number => ParamKind::Number(range(fields, number == "whole")?),
    })
}

/// The named palettes that every `palette` parameter offers.
pub static PALETTES: LazyLock<Presets> = LazyLock::new(|| {
    let document = Document::parse("shaders/lib/palettes.yaml", include_str!("../../../../shaders/lib/palettes.yaml"));
    let read = |document: Document| presets(&document.root().entries()?, &ParamKind::Palette(Presets::default()));
    document.and_then(read).expect("the embedded palettes are valid")
});

fn presets(entries: &[Node], kind: &ParamKind) -> Result<Presets> {
    let lists = entries.iter().map(|entry| kind.read_list(entry)).collect::<Result<_>>()?;
    Ok(Presets { names: entries.iter().map(|entry| entry.key().into()).collect(), lists })
}

fn choices(fields: &Fields) -> Result<Vec<String>> {
    let node = fields.get("sets").map_or_else(|| fields.required("choices"), Ok)?;
    let names = match fields.get("sets") {
        Some(sets) => sets.entries()?.iter().map(|entry| entry.key().into()).collect(),
        None => node.list(Node::text)?,
    };
    if names.is_empty() { Err(node.expected("at least one name")) } else { Ok(names) }
}

fn range(fields: &Fields, whole: bool) -> Result<Range> {
    let curve = fields.optional("curve", |node| node.one_of(&[("linear", Curve::Linear), ("log", Curve::Log)]))?;
    let curve = curve.unwrap_or(Curve::Linear);
    let knob_from_zero = fields.optional("knob_from_zero", Node::switch)?.unwrap_or(false);
    let node = fields.required("range")?;
    match node.pair()? {
        [min, max] if min >= max => Err(node.error("a `range` must rise; put the lower number first")),
        [min, max] if min < -1e9 || max > 1e9 => Err(node.error("a `range` must lie within ±1000000000")),
        [min, _] if curve == Curve::Log && min < 1e-9 => Err(node.error("a `log` range must start above 0")),
        [min, max] => Ok(Range { min, max, curve, whole, knob_from_zero }),
    }
}
