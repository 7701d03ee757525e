//! The windows of config.yaml's `output`.

use anyhow::Result;
use serde_json::json;

use super::keys;
use crate::{
    projection::{Projection, Region, is_convex},
    yaml::{Fields, Node},
};

const MAX_WINDOWS: usize = 8;
pub const FLIPS: [(&str, [bool; 2]); 4] =
    [("none", [false; 2]), ("horizontal", [true, false]), ("vertical", [false, true]), ("both", [true; 2])];

#[derive(Clone, Debug, PartialEq)]
pub struct Window {
    /// A number from 1, or part of a name.
    pub monitor: Option<String>,
    pub fullscreen: bool,
    pub projection: Projection,
}

impl Default for Window {
    fn default() -> Self {
        Self { monitor: None, fullscreen: true, projection: Projection::default() }
    }
}

impl Window {
    /// The one that `output` itself describes, and then its further `windows`.
    pub fn read_all(output: &Fields) -> Result<Vec<Self>> {
        let (mut all, further) = (vec![Self::read(output)?], output.items("windows")?);
        if let Some(node) = further.get(MAX_WINDOWS - 1) {
            return Err(node.error(format!("a show has at most {MAX_WINDOWS} windows; remove some")));
        }
        for node in further {
            all.push(Self::read(&node.fields("a window", &keys::WINDOW)?)?);
        }
        Ok(all)
    }

    /// An `output` that has only these windows' regions, on which the flash guard's work depends.
    pub fn regions(windows: &[Self]) -> Result<serde_yaml::Value> {
        let mut all = windows.iter().map(|window| json!({ "region": window.projection.region }));
        let mut output = all.next().unwrap_or_else(|| json!({}));
        output["windows"] = all.collect();
        Ok(serde_yaml::to_value(output)?)
    }

    fn read(fields: &Fields) -> Result<Self> {
        let turns = |node: &Node| match node.number_in(-360.0..=360.0)? / 90.0 {
            turns if turns.fract() == 0.0 => Ok(turns.rem_euclid(4.0) as usize),
            _ => Err(node.expected("0, 90, 180 or 270; for any other angle, move the `corners`")),
        };
        let projection = Projection {
            region: fields.optional("region", region)?.unwrap_or(Projection::default().region),
            flip: fields.optional("flip", |node| node.one_of(&FLIPS))?.unwrap_or_default(),
            quarter_turns: fields.optional("rotate", turns)?.unwrap_or(0),
            corners: fields.optional("corners", corners)?,
        };
        let fullscreen = fields.optional("fullscreen", Node::switch)?.unwrap_or(true);
        Ok(Self { monitor: fields.optional("monitor", Node::text)?, fullscreen, projection })
    }
}

fn region(node: &Node) -> Result<Region> {
    let fits = |start: f64, length: f64| length > 0.0 && start + length <= 1.001;
    match node.list(|part| part.number_in(0.0..=1.0))?[..] {
        [left, top, width, height] if fits(left, width) && fits(top, height) => Ok([left, top, width, height]),
        _ => {
            Err(node
                .error("`region` takes the left, top, width and height of a part of the canvas, like [0.5, 0, 0.5, 1]"))
        }
    }
}

fn corners(node: &Node) -> Result<[[f64; 2]; 4]> {
    let near = |corners: &[[f64; 2]; 4]| corners.as_flattened().iter().all(|part| (-1.0..=2.0).contains(part));
    node.list(Node::pair)?.try_into().ok().filter(near).filter(|corners| is_convex(*corners)).ok_or_else(|| {
        node.error(
            "`corners` takes four places in the window, as shares of its width and height, clockwise from the top left \
             and without a dent, like [[0.05, 0], [1, 0], [1, 1], [0, 1]]",
        )
    })
}
