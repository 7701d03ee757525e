//! Parameters: their kinds, ranges and values, how values are read and written, and how changes are smoothed.

mod color;
mod glide;
mod json;
mod palette;
mod range;
mod read;

pub(crate) use color::parse_color;
pub use color::{Color, to_encoded, to_hex, to_linear};
pub(crate) use glide::Glide;
pub(crate) use palette::{blend_palettes, shift_palette, turn_palette};
pub use range::{Curve, Range};

/// The most colours in a palette.
pub(crate) const PALETTE_STOPS: usize = 16;

/// The declaration of a parameter, of an effect or of the program. It holds no live value.
#[derive(Clone, Debug)]
pub struct Param {
    /// An effect's parameter has its key in a setlist here, and a global one its address.
    pub name: String,
    /// A sentence for the user. It may be empty.
    pub help: String,
    /// Such as `degrees`. It may be empty.
    pub unit: String,
    /// What values it takes.
    pub kind: ParamKind,
    /// Its value where a setlist gives none.
    pub default: ParamValue,
    /// Whether changes glide. Whole numbers, switches and choices never do.
    pub smooth: bool,
}

/// The type of a parameter.
#[derive(Clone, Debug)]
pub enum ParamKind {
    /// A number in a range.
    Number(Range),
    /// Off or on, as 0 or 1.
    Switch,
    /// An event, which holds no value.
    Trigger {
        /// How many of the latest firings the shader sees, up to 64.
        remember: usize,
    },
    /// One of several names, as its index.
    Choice(Vec<String>),
    /// A choice in which each label stands for a number.
    Menu {
        /// What the user chooses from.
        labels: Vec<String>,
        /// What the shader gets for each label.
        values: Vec<f64>,
    },
    /// One of the clips of a stage's bank, as its index among these names. Users count from 1. It may be empty.
    Clip(Vec<String>),
    /// A [`Color`].
    Color,
    /// A point, with the ranges of x and y.
    Point([Range; 2]),
    /// A named palette, or a list of colours.
    Palette(Presets),
    /// A named list of numbers, or the numbers themselves.
    Numbers {
        /// The length of the list, from 1 to 256.
        count: usize,
        /// The named lists.
        presets: Presets,
    },
    /// Text that the shader gets as a texture, set in the effect's first `font` parameter.
    Text,
    /// Text that the shader gets as character codes.
    Letters {
        /// The most characters, from 1 to 256.
        count: usize,
    },
    /// An image file, `source`, `picture` or a layer.
    Image,
    /// One of the scene's layers.
    Layer,
    /// A `.cube` file. The shader gets a [`Lut`](crate::lut::Lut) as a texture.
    Lut,
    /// A font's name or file.
    Font,
    /// A clip's file, a folder of clips or a stream's URL. The shader gets the current frame as a texture.
    Video,
    /// A camera's name. The shader gets the newest frame as a texture.
    Camera,
    /// A visualiser's file, or folders of them.
    Presets,
}

/// Named lists of numbers. A palette has four numbers for each colour.
#[derive(Clone, Debug, Default)]
pub struct Presets {
    /// In the order of their declaration.
    pub names: Vec<String>,
    /// One for each name.
    pub lists: Vec<Vec<f64>>,
}

/// A parameter's value.
#[derive(Clone, Debug, PartialEq)]
pub enum ParamValue {
    /// A number, a switch as 0 or 1, or the index of a choice or a preset.
    Number(f64),
    /// The value of a [`ParamKind::Color`].
    Color(Color),
    /// x and y.
    Point([f64; 2]),
    /// A palette or a list of numbers that is not a preset.
    List(Vec<f64>),
    /// Text, or the name of a file, font or device.
    Text(String),
    /// The name of the layer whose picture is taken.
    Layer(String),
}

impl ParamKind {
    /// The `type` that `afterimage effects` and the page show.
    pub fn name(&self) -> &'static str {
        match self {
            ParamKind::Number(range) if range.whole => "whole",
            ParamKind::Number(_) => "number",
            ParamKind::Switch => "switch",
            ParamKind::Trigger { .. } => "trigger",
            ParamKind::Choice(_) | ParamKind::Menu { .. } => "choice",
            ParamKind::Clip(_) => "clip",
            ParamKind::Point(_) => "point",
            ParamKind::Color => "color",
            ParamKind::Palette(_) => "palette",
            ParamKind::Numbers { .. } => "numbers",
            ParamKind::Text | ParamKind::Letters { .. } => "text",
            ParamKind::Image => "image",
            ParamKind::Layer => "layer",
            ParamKind::Lut => "lut",
            ParamKind::Font => "font",
            ParamKind::Video => "video",
            ParamKind::Camera => "camera",
            ParamKind::Presets => "presets",
        }
    }

    /// Whether its value names a file or a device. Only a setlist may set such a value.
    pub fn is_asset(&self) -> bool {
        matches!(self, Self::Image | Self::Layer | Self::Lut | Self::Font | Self::Video | Self::Camera | Self::Presets)
    }

    /// The index of the clip with this name, or else with this number from 1. A preset's name may leave out its folders.
    /// `None` for any other kind.
    pub(crate) fn find_clip(&self, name: &str) -> Option<usize> {
        let Self::Clip(names) = self else { return None };
        let numbered = || name.parse::<usize>().ok()?.checked_sub(1).filter(|index| *index < names.len());
        let (lower, inner) = (name.to_lowercase(), format!("/{}", name.to_lowercase()));
        let in_any_case = || names.iter().position(|known| known.to_lowercase() == lower);
        let in_folder = || names.iter().position(|known| known.to_lowercase().ends_with(&inner));
        names.iter().position(|known| known == name).or_else(in_any_case).or_else(numbered).or_else(in_folder)
    }

    /// Whether the shader reads it as a texture.
    pub fn is_texture(&self) -> bool {
        matches!(self, Self::Image | Self::Layer | Self::Lut | Self::Text | Self::Video | Self::Camera)
    }
}

impl Param {
    /// A smooth parameter with a numeric default, and without help or unit.
    pub fn new(name: impl Into<String>, kind: ParamKind, default: f64) -> Self {
        let default = ParamValue::Number(default);
        Self { name: name.into(), help: String::new(), unit: String::new(), kind, default, smooth: true }
    }

    /// Sets `help`.
    pub fn with_help(self, help: &str) -> Self {
        Self { help: help.into(), ..self }
    }

    /// Whether its kind is [`ParamKind::Trigger`].
    pub fn is_trigger(&self) -> bool {
        matches!(self.kind, ParamKind::Trigger { .. })
    }

    /// Whether it has values between any two of its own, through which a timed glide can pass.
    pub fn can_glide(&self) -> bool {
        matches!(self.kind, ParamKind::Number(_) | ParamKind::Color | ParamKind::Point(_) | ParamKind::Palette(_))
    }

    /// The numbers of a palette or a list that has `value`: its own, or those of its preset.
    pub(crate) fn list_of<'a>(&'a self, value: &'a ParamValue) -> &'a [f64] {
        match value {
            ParamValue::List(list) => list,
            ParamValue::Number(preset) => self.preset_list(*preset),
            _ => &[],
        }
    }

    /// The numbers of the preset with this index. Empty for a kind without presets.
    pub(crate) fn preset_list(&self, index: f64) -> &[f64] {
        let (ParamKind::Palette(presets) | ParamKind::Numbers { presets, .. }) = &self.kind else { return &[] };
        presets.lists.get(index as usize).map_or(&[], Vec::as_slice)
    }

    /// The names of its choices or presets, which its number indexes. `None` for a kind without any.
    pub fn choices(&self) -> Option<&[String]> {
        match &self.kind {
            ParamKind::Choice(names) | ParamKind::Menu { labels: names, .. } | ParamKind::Clip(names) => Some(names),
            ParamKind::Palette(presets) | ParamKind::Numbers { presets, .. } => Some(&presets.names),
            _ => None,
        }
    }

    /// What the shader gets for the parameter's number: a menu's value at that index, or else the number.
    pub(crate) fn menu_value(&self, number: f64) -> f64 {
        if let ParamKind::Menu { values, .. } = &self.kind { values[number as usize] } else { number }
    }

    /// The index of the menu value nearest to `meaning`. For any other kind it returns `meaning`.
    pub fn menu_index(&self, meaning: f64) -> f64 {
        let ParamKind::Menu { values, .. } = &self.kind else { return meaning };
        let distance = |index: &usize| (values[*index] - meaning).abs();
        (0..values.len()).min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap_or(0) as f64
    }

    /// The last segments of the addresses of a colour's or a point's numbers. Empty for any other kind.
    pub fn parts(&self) -> &'static [&'static str] {
        match self.kind {
            ParamKind::Color => &["r", "g", "b", "a"],
            ParamKind::Point(_) => &["x", "y"],
            _ => &[],
        }
    }

    /// The range of the parameter's number, or of one of its `parts`. `None` for text and assets.
    pub fn range(&self, part: usize) -> Option<Range> {
        match &self.kind {
            ParamKind::Number(range) => Some(*range),
            ParamKind::Color => Some(Range::UNIT),
            ParamKind::Point(ranges) => ranges.get(part).copied(),
            ParamKind::Switch | ParamKind::Trigger { .. } => Some(Range::whole(0.0, 1.0)),
            _ => self.choices().map(|names| Range::whole(0.0, names.len().saturating_sub(1) as f64)),
        }
    }
}
