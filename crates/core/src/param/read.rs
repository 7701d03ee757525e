//! Parses a parameter's value from YAML.

use anyhow::Result;

use super::{Color, Kind, PALETTE_STOPS, Value, parse_color};
use crate::yaml::Node;

impl Kind {
    /// Fails on a value of another type, or out of range.
    pub(crate) fn read(&self, node: &Node) -> Result<Value> {
        let index = |names: &[String]| Ok(Value::Number(node.choice(names)? as f64));
        match self {
            Kind::Number(range) => Ok(Value::Number(range.fit(node.number_in(range.min..=range.max)?))),
            Kind::Switch => Ok(Value::Number(node.switch()?.into())),
            Kind::Trigger { .. } if node.is_null() => Ok(Value::Number(0.0)),
            Kind::Image | Kind::Video if node.is_null() => Ok(Value::Text(String::new())),
            Kind::Trigger { .. } => Err(node.error(format!(
                "`{}` is a trigger and holds no value; fire it from `modulate`, `midi` or OSC",
                node.key()
            ))),
            Kind::Choice(names) => index(names),
            Kind::Menu { values, .. } if node.is_number() => {
                let number = node.number()?;
                let chosen = values.iter().position(|value| *value == number);
                chosen
                    .map(|chosen| Value::Number(chosen as f64))
                    .ok_or_else(|| node.expected(format!("one of {values:?}, or its label")))
            }
            Kind::Menu { labels, .. } => index(labels),
            Kind::Point([x_range, y_range]) => match node.items().as_deref() {
                Ok([x, y]) => {
                    Ok(Value::Point([x.number_in(x_range.min..=x_range.max)?, y.number_in(y_range.min..=y_range.max)?]))
                }
                _ => Err(node.expected("a point, like [0.5, 0.5]")),
            },
            Kind::Color => color(node).map(Value::Color),
            Kind::Palette(_) | Kind::Numbers { .. } if node.is_list() => self.read_list(node).map(Value::List),
            Kind::Palette(presets) | Kind::Numbers { presets, .. } => index(&presets.names),
            Kind::Letters { count } if node.text()?.chars().count() > *count => {
                Err(node.expected(format!("at most {count} characters")))
            }
            Kind::Text | Kind::Letters { .. } | Kind::Image | Kind::Font | Kind::Video | Kind::Camera => {
                node.text().map(Value::Text)
            }
        }
    }

    /// Reads the numbers of a `Numbers`, which may come in rows. For any other kind it reads a palette's colours.
    pub(crate) fn read_list(&self, node: &Node) -> Result<Vec<f64>> {
        let key = node.key();
        if let Kind::Numbers { count, .. } = self {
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
