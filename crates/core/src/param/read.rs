//! Parses a parameter's value from YAML.

use anyhow::Result;

use super::{Color, PALETTE_STOPS, ParamKind, ParamValue, Range, parse_color};
use crate::{suggest::remedy, yaml::Node};

impl ParamKind {
    /// Fails on a value of another type, or out of range.
    pub(crate) fn read(&self, node: &Node) -> Result<ParamValue> {
        let index = |names: &[String]| node.choice(names).map(|index| ParamValue::Number(index as f64));
        let within = |node: &Node, range: &Range| node.number_in(range.min..=range.max);
        Ok(match self {
            Self::Number(range) => ParamValue::Number(range.constrain(within(node, range)?)),
            Self::Switch => ParamValue::Number(node.switch()?.into()),
            Self::Trigger { .. } if node.is_null() => ParamValue::Number(0.0),
            Self::Image | Self::Layer | Self::Lut | Self::Video | Self::Presets if node.is_null() => {
                ParamValue::Text(String::new())
            }
            Self::Image | Self::Layer if node.is_map() => {
                ParamValue::Layer(node.fields(&format!("`{}`", node.key()), &["layer"])?.required("layer")?.text()?)
            }
            Self::Layer => ParamValue::Layer(node.text()?),
            Self::Trigger { .. } => {
                let cause = format!("`{}` is a trigger and holds no value", node.key());
                return Err(node.error(format!("{cause}; fire it from `modulate`, `midi` or OSC")));
            }
            Self::Menu { values, .. } if node.is_number() => {
                let number = node.number()?;
                let error = || node.expected(format!("one of {values:?}, or its label"));
                ParamValue::Number(values.iter().position(|value| *value == number).ok_or_else(error)? as f64)
            }
            Self::Choice(names) | Self::Menu { labels: names, .. } => index(names)?,
            Self::Clip(_) if node.is_null() => ParamValue::Number(0.0),
            Self::Clip(names) => {
                let name = node.text()?;
                let numbered =
                    name.parse().ok().filter(|number| node.is_number() && (1..=names.len()).contains(number));
                // A folder's files come and go, and that must not stop a show from loading.
                let index = numbered.map(|number| number - 1).or_else(|| self.find_clip(&name)).unwrap_or_else(|| {
                    node.warn(format!(
                        "there is no {} `{name}`, so the first one plays; {}",
                        node.key(),
                        remedy(&name, names)
                    ));
                    0
                });
                ParamValue::Number(index as f64)
            }
            Self::Point([x_range, y_range]) => match node.items().as_deref() {
                Ok([x, y]) => ParamValue::Point([within(x, x_range)?, within(y, y_range)?]),
                _ => return Err(node.expected("a point, like [0.5, 0.5]")),
            },
            Self::Color => ParamValue::Color(color(node)?),
            Self::Palette(_) | Self::Numbers { .. } if node.is_list() => ParamValue::List(self.read_list(node)?),
            Self::Palette(presets) | Self::Numbers { presets, .. } => index(&presets.names)?,
            Self::Letters { count } if node.text()?.chars().count() > *count => {
                return Err(node.expected(format!("at most {count} characters")));
            }
            Self::Text
            | Self::Letters { .. }
            | Self::Image
            | Self::Lut
            | Self::Font
            | Self::Video
            | Self::Camera
            | Self::Presets => ParamValue::Text(node.text()?),
        })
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
