//! Parses a parameter's value from YAML.

use anyhow::Result;

use super::{Color, PALETTE_STOPS, ParamKind, ParamValue, parse_color};
use crate::yaml::Node;

impl ParamKind {
    /// Fails on a value of another type, or out of range.
    pub(crate) fn read(&self, node: &Node) -> Result<ParamValue> {
        let index = |names: &[String]| Ok(ParamValue::Number(node.choice(names)? as f64));
        match self {
            ParamKind::Number(range) => Ok(ParamValue::Number(range.constrain(node.number_in(range.min..=range.max)?))),
            ParamKind::Switch => Ok(ParamValue::Number(node.switch()?.into())),
            ParamKind::Trigger { .. } if node.is_null() => Ok(ParamValue::Number(0.0)),
            ParamKind::Image | ParamKind::Video if node.is_null() => Ok(ParamValue::Text(String::new())),
            ParamKind::Trigger { .. } => Err(node.error(format!(
                "`{}` is a trigger and holds no value; fire it from `modulate`, `midi` or OSC",
                node.key()
            ))),
            ParamKind::Choice(names) => index(names),
            ParamKind::Menu { values, .. } if node.is_number() => {
                let number = node.number()?;
                let chosen = values.iter().position(|value| *value == number);
                chosen
                    .map(|chosen| ParamValue::Number(chosen as f64))
                    .ok_or_else(|| node.expected(format!("one of {values:?}, or its label")))
            }
            ParamKind::Menu { labels, .. } => index(labels),
            ParamKind::Point([x_range, y_range]) => match node.items().as_deref() {
                Ok([x, y]) => Ok(ParamValue::Point([
                    x.number_in(x_range.min..=x_range.max)?,
                    y.number_in(y_range.min..=y_range.max)?,
                ])),
                _ => Err(node.expected("a point, like [0.5, 0.5]")),
            },
            ParamKind::Color => color(node).map(ParamValue::Color),
            ParamKind::Palette(_) | ParamKind::Numbers { .. } if node.is_list() => {
                self.read_list(node).map(ParamValue::List)
            }
            ParamKind::Palette(presets) | ParamKind::Numbers { presets, .. } => index(&presets.names),
            ParamKind::Letters { count } if node.text()?.chars().count() > *count => {
                Err(node.expected(format!("at most {count} characters")))
            }
            ParamKind::Text
            | ParamKind::Letters { .. }
            | ParamKind::Image
            | ParamKind::Font
            | ParamKind::Video
            | ParamKind::Camera => node.text().map(ParamValue::Text),
        }
    }

    /// Reads the numbers of a `Numbers`, which may come in rows. For any other kind it reads a palette's colours.
    pub(crate) fn read_list(&self, node: &Node) -> Result<Vec<f64>> {
        let key = node.key();
        if let ParamKind::Numbers { count, .. } = self {
            let numbers: Vec<_> = node.items()?.iter().flat_map(Node::one_or_more).collect();
            if numbers.len() != *count {
                return Err(node.error(format!("`{key}` takes {count} numbers, not {}", numbers.len())));
            }
            return numbers.iter().map(|number| number.number_in(-1e6..=1e6)).collect();
        }
        match node.list(color)? {
            colors if (2..=PALETTE_STOPS).contains(&colors.len()) => Ok(colors.concat()),
            colors => Err(node.error(format!("`{key}` takes 2 to {PALETTE_STOPS} colours, not {}", colors.len()))),
        }
    }
}

fn color(node: &Node) -> Result<Color> {
    let error = || node.expected("a colour, like \"#ff8800\" or [1, 0.5, 0]");
    if node.is_null() {
        Err(node.error("this colour is empty, because `#` starts a comment; put it in quotes: \"#ff8800\""))
    } else if node.is_list() {
        match node.list(|part| part.number_in(0.0..=1.0))?[..] {
            [red, green, blue] => Ok([red, green, blue, 1.0]),
            [red, green, blue, alpha] => Ok([red, green, blue, alpha]),
            _ => Err(error()),
        }
    } else {
        node.text().ok().and_then(|text| parse_color(&text)).ok_or_else(error)
    }
}
