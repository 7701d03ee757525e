//! config.yaml's `output`: its keys and its windows.

use anyhow::Result;
use serde_json::json;

use crate::{
    projection::{Projection, Region, is_convex},
    yaml::{
        Fields, Node,
        schema::{Key, exactly, key, list, map, names_of, number, pair, switch, text, text_like},
    },
};

const MAX_WINDOWS: usize = 8;
const FLIPS: [(&str, [bool; 2]); 4] =
    [("none", [false; 2]), ("horizontal", [true, false]), ("vertical", [false, true]), ("both", [true; 2])];

pub const SIZE: Key = key("size", "Width and height in pixels.", || text_like(["1280x720", "1920x1080", "3840x2160"]));
const WINDOW_KEYS: [Key; 6] = [
    key("monitor", "A number from `afterimage devices`, or part of a name.", text),
    key("fullscreen", "Whether the window fills its monitor.", switch),
    key("region", "The part of the canvas that it shows: left, top, width and height.", || exactly(4, number())),
    key("flip", "For a projector behind the screen or on a mirror.", || names_of(&FLIPS)),
    key("rotate", "0, 90, 180 or 270 degrees.", number),
    key("corners", "Where the picture's corners lie, clockwise from the top left.", || exactly(4, pair())),
];

pub fn keys() -> Vec<Key> {
    let own = [
        SIZE,
        key("windows", "Further windows.", || list(map(&WINDOW_KEYS))),
        key("flash_guard", "Calms flashing that can cause seizures.", switch),
        key("governor", "Lowers the canvas while the GPU cannot keep up.", switch),
    ];
    [&WINDOW_KEYS[..], &own].concat()
}

/// One output window.
#[derive(Clone, Debug, PartialEq)]
pub struct WindowConfig {
    /// The monitor's number, counted from 1, or part of its name. `None` leaves the choice to the program.
    pub monitor: Option<String>,
    /// Whether it fills the monitor.
    pub fullscreen: bool,
    /// Which part of the canvas it shows, and how.
    pub projection: Projection,
}

impl Default for WindowConfig {
    fn default() -> Self {
        Self { monitor: None, fullscreen: true, projection: Projection::default() }
    }
}

impl WindowConfig {
    /// Reads the window that `output` itself describes, and then its further `windows`.
    pub(super) fn read_all(output: &Fields) -> Result<Vec<Self>> {
        let (mut all, further) = (vec![Self::read(output)?], output.items("windows")?);
        if let Some(node) = further.get(MAX_WINDOWS - 1) {
            return Err(node.error(format!("a show has at most {MAX_WINDOWS} windows; remove some")));
        }
        for node in further {
            all.push(Self::read(&node.fields("a window", &WINDOW_KEYS)?)?);
        }
        Ok(all)
    }

    fn read(fields: &Fields) -> Result<Self> {
        let turns = |node: &Node| match node.number_in(-360.0..=360.0)? / 90.0 {
            turns if turns.fract() == 0.0 => Ok(turns.rem_euclid(4.0) as usize),
            _ => Err(node.expected("0, 90, 180 or 270; for any other angle, move the `corners`")),
        };
        let projection = Projection {
            region: fields.optional("region", read_region)?.unwrap_or(Projection::default().region),
            flip: fields.optional("flip", |node| node.one_of(&FLIPS))?.unwrap_or_default(),
            quarter_turns: fields.optional("rotate", turns)?.unwrap_or(0),
            corners: fields.optional("corners", read_corners)?,
        };
        let fullscreen = fields.optional("fullscreen", Node::switch)?.unwrap_or(true);
        Ok(Self { monitor: fields.optional("monitor", Node::text)?, fullscreen, projection })
    }
}

/// An `output` section with only these windows' regions. A replay needs them, because they affect the flash guard.
pub fn regions_only(windows: &[WindowConfig]) -> Result<serde_yaml::Value> {
    let mut all = windows.iter().map(|window| json!({ "region": window.projection.region }));
    let mut output = all.next().unwrap_or_else(|| json!({}));
    output["windows"] = all.collect();
    Ok(serde_yaml::to_value(output)?)
}

fn read_region(node: &Node) -> Result<Region> {
    let form = "the left, top, width and height of a part of the canvas, like [0.5, 0, 0.5, 1]";
    // The margin allows for fractions that were rounded up.
    let fits = |start: f64, length: f64| length > 0.0 && start + length <= 1.001;
    match node.list(|part| part.number_in(0.0..=1.0))?[..] {
        [left, top, width, height] if fits(left, width) && fits(top, height) => Ok([left, top, width, height]),
        _ => Err(node.error(format!("`region` takes {form}"))),
    }
}

fn read_corners(node: &Node) -> Result<[[f64; 2]; 4]> {
    let is_near = |corners: &[[f64; 2]; 4]| corners.as_flattened().iter().all(|part| (-1.0..=2.0).contains(part));
    node.list(Node::pair)?.try_into().ok().filter(is_near).filter(|corners| is_convex(*corners)).ok_or_else(|| {
        node.error(
            "`corners` takes four places in the window, as shares of its width and height, clockwise from the top left \
             and without a dent, like [[0.05, 0], [1, 0], [1, 1], [0, 1]]",
        )
    })
}
