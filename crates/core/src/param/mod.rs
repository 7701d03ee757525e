//! What a parameter is: its kind, range, curve and default, and how its changes are smoothed.

mod color;
mod glide;
mod json;
mod range;
mod read;

pub use color::{Color, parse_color, to_hex, to_linear};
pub use glide::Glide;
pub use range::{Curve, Range};

/// The most colours in a palette.
pub const PALETTE_STOPS: usize = 16;

#[derive(Clone, Debug)]
pub struct Param {
    pub name: String,
    pub help: String,
    pub unit: String,
    pub kind: Kind,
    pub default: Value,
    /// Whether changes glide. Only numbers that are not whole, and colours, ever do.
    pub smooth: bool,
}

#[derive(Clone, Debug)]
pub enum Kind {
    Number(Range),
    Switch,
    /// The shader sees the last `remember` firings.
    Trigger {
        remember: usize,
    },
    Choice(Vec<String>),
    /// A choice in which each label stands for a number.
    Menu {
        labels: Vec<String>,
        values: Vec<f64>,
    },
    Color,
    Point([Range; 2]),
    /// A named palette, or a list of colours.
    Palette(Presets),
    /// A named list of `count` numbers, or the numbers themselves.
    Numbers {
        count: usize,
        presets: Presets,
    },
    /// Text that the shader gets as an image, set in the effect's first font parameter.
    Text,
    /// Text that the shader gets as up to `count` character codes.
    Letters {
        count: usize,
    },
    /// An image file, `source` or `picture`.
    Image,
    Font,
    /// A clip's file or a stream's URL. The shader gets the frame that is due as an image.
    Video,
    /// The same for the name of a camera.
    Camera,
}

/// Named lists of numbers. A palette has four numbers for each colour.
#[derive(Clone, Debug, Default)]
pub struct Presets {
    pub names: Vec<String>,
    pub lists: Vec<Vec<f64>>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// A number, a switch as 0 or 1, or the index of a choice or a preset.
    Number(f64),
    Color(Color),
    Point([f64; 2]),
    List(Vec<f64>),
    Text(String),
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

    /// Whether it names a file or a device, which only a setlist may.
    pub fn is_asset(&self) -> bool {
        matches!(self, Self::Image | Self::Font | Self::Video | Self::Camera)
    }

    /// Whether the shader reads it as an image.
    pub fn is_picture(&self) -> bool {
        matches!(self, Self::Image | Self::Text | Self::Video | Self::Camera)
    }
}

impl Param {
    pub fn new(name: impl Into<String>, kind: Kind, default: f64) -> Self {
        let default = Value::Number(default);
        Self { name: name.into(), help: String::new(), unit: String::new(), kind, default, smooth: true }
    }

    pub fn with_help(self, help: &str) -> Self {
        Self { help: help.into(), ..self }
    }

    pub fn is_trigger(&self) -> bool {
        matches!(self.kind, Kind::Trigger { .. })
    }

    /// The names among which the parameter's number chooses.
    pub fn choices(&self) -> Option<&[String]> {
        match &self.kind {
            Kind::Choice(names) | Kind::Menu { labels: names, .. } | Kind::Palette(Presets { names, .. }) => {
                Some(names)
            }
            Kind::Numbers { presets, .. } => Some(&presets.names),
            _ => None,
        }
    }

    /// What the parameter's number stands for, which differs from it only in a menu.
    pub fn meaning(&self, number: f64) -> f64 {
        if let Kind::Menu { values, .. } = &self.kind { values[number as usize] } else { number }
    }

    /// The number whose `meaning` is nearest.
    pub fn number_for(&self, meaning: f64) -> f64 {
        let Kind::Menu { values, .. } = &self.kind else { return meaning };
        let away = |index: &usize| (values[*index] - meaning).abs();
        (0..values.len()).min_by(|a, b| away(a).total_cmp(&away(b))).unwrap_or(0) as f64
    }

    /// The last parts of the addresses of a colour's or a point's numbers.
    pub fn parts(&self) -> &'static [&'static str] {
        match self.kind {
            Kind::Color => &["r", "g", "b", "a"],
            Kind::Point(_) => &["x", "y"],
            _ => &[],
        }
    }

    /// The range of the parameter's number, or of one of its `parts`. Text and files have none.
    pub fn range(&self, part: usize) -> Option<Range> {
        match &self.kind {
            Kind::Number(range) => Some(*range),
            Kind::Color => Some(Range::UNIT),
            Kind::Point(ranges) => ranges.get(part).copied(),
            Kind::Switch | Kind::Trigger { .. } => Some(Range::whole(0.0, 1.0)),
            _ => self.choices().map(|names| Range::whole(0.0, names.len().saturating_sub(1) as f64)),
        }
    }
}
