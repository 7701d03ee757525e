//! What the outside asks of the engine.

use std::{fmt, sync::Arc, time::Instant};

use serde_json::Value as Json;

use crate::param::Color;

#[derive(Clone, Debug, PartialEq)]
pub enum Command {
    /// The address may be a pattern.
    Set { address: String, args: Vec<Arg> },
    /// Flips a switch.
    Toggle(&'static str),
    /// Puts a parameter back as its file has it.
    Reset(String),
    /// A MIDI message, padded with zeros.
    Midi { port: Arc<str>, message: [u8; 3] },
    /// A MIDI port has come or gone.
    Port { name: Arc<str>, present: bool },
    /// Where an Ableton Link session stands, with its time counted from the command's.
    Link(crate::time::Grid),
    /// The mouse, in picture heights from the centre.
    Pointer { x: f64, y: f64, down: bool },
    /// The year, the month, the day and the seconds since midnight, which go on from here.
    Date([f64; 4]),
    /// Commands that take effect in the same tick.
    Bundle(Vec<Command>),
}

/// A command of a live show, and when it came.
pub type Timed = (Instant, Command);

#[derive(Clone, Debug, PartialEq)]
pub enum Arg {
    /// Any number, or a boolean as 0 or 1.
    Number(f64),
    Text(String),
    Color(Color),
}

impl Arg {
    pub fn number(&self) -> Option<f64> {
        if let Self::Number(number) = self { Some(*number) } else { None }
    }

    /// The arguments of a message that came as JSON. Nothing if they hold an object other than a `color`.
    pub fn all_in(value: Json) -> Option<Vec<Self>> {
        Some(match value {
            Json::Null => Vec::new(),
            Json::Bool(switch) => vec![Self::Number(switch.into())],
            Json::Number(number) => vec![Self::Number(number.as_f64()?)],
            Json::String(text) => vec![Self::Text(text)],
            Json::Array(values) => values.into_iter().map(Self::all_in).collect::<Option<Vec<_>>>()?.concat(),
            Json::Object(mut object) => {
                let parts: Color = serde_json::from_value(object.remove("color")?).ok()?;
                vec![Self::Color(parts.map(|part| part.clamp(0.0, 1.0)))]
            }
        })
    }
}

impl Command {
    pub fn set(address: &str, args: impl Into<Vec<Arg>>) -> Self {
        Self::Set { address: address.into(), args: args.into() }
    }

    /// Nothing for a message that is cut short, or that neither mappings nor the clock use.
    pub fn midi(port: &Arc<str>, bytes: &[u8]) -> Option<Self> {
        let message = match *bytes {
            [status @ (0x80..=0xBF | 0xE0..=0xEF | 0xF2), first @ ..=127, second @ ..=127] => [status, first, second],
            [status @ 0xC0..=0xDF, only @ ..=127] => [status, only, 0],
            [status @ (0xF8 | 0xFA..=0xFC)] => [status, 0, 0],
            _ => return None,
        };
        Some(Self::Midi { port: port.clone(), message })
    }
}

/// As the performer is shown the last message.
impl fmt::Display for Command {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Set { address, args } => {
                f.write_str(address)?;
                args.iter().take(4).try_for_each(|arg| match arg {
                    Arg::Number(number) => write!(f, " {}", *number as f32),
                    Arg::Text(text) => write!(f, " {text}"),
                    Arg::Color(color) => write!(f, " {}", crate::param::to_hex(color)),
                })
            }
            Self::Midi { port, message: [0xF0..=0xFF, ..] } => write!(f, "clock from {port}"),
            Self::Midi { port, message: [status, first, second] } => {
                let kind = ["note off", "note", "aftertouch", "CC", "program", "aftertouch", "pitch bend"];
                write!(
                    f,
                    "{} {first} {second}, channel {} of {port}",
                    kind[usize::from(status >> 4 & 7)],
                    (status & 0x0F) + 1
                )
            }
            other => write!(f, "{other:?}"),
        }
    }
}

macro_rules! globals {
    ($($global:ident = $address:literal,)*) => {
        /// The addresses that every setlist has. A setlist's `globals` begin with these, in this order.
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub enum Global {
            $($global),*
        }

        impl Global {
            pub const ALL: &[Self] = &[$(Self::$global),*];

            pub const fn address(self) -> &'static str {
                match self {
                    $(Self::$global => $address),*
                }
            }
        }
    };
}

globals! {
    Brightness = "/master/brightness",
    Trails = "/master/trails",
    Reactivity = "/master/reactivity",
    Blackout = "/master/blackout",
    Freeze = "/master/freeze",
    Clear = "/master/clear",
    Record = "/master/record",
    TestPattern = "/master/test_pattern",
    Bpm = "/tempo/bpm",
    Follow = "/tempo/follow",
    Tap = "/tempo/tap",
    Downbeat = "/tempo/downbeat",
    Earlier = "/tempo/nudge/earlier",
    Later = "/tempo/nudge/later",
    Half = "/tempo/half",
    Double = "/tempo/double",
    Gain = "/audio/gain",
    Gate = "/audio/gate",
    Latency = "/audio/latency",
    Go = "/scene/go",
    Next = "/scene/next",
    Previous = "/scene/previous",
    Cue = "/scene/cue",
    Crossfade = "/scene/crossfade",
    Quantise = "/scene/quantise",
    Autopilot = "/scene/autopilot",
    Reset = "/scene/reset",
    Save = "/scene/save",
    GoToSetlist = "/setlist/go",
    NextSetlist = "/setlist/next",
    PreviousSetlist = "/setlist/previous",
    SaveSetlist = "/setlist/save",
    Learn = "/midi/learn",
    Forget = "/midi/forget",
    List = "/midi/list",
    Refresh = "/osc/refresh",
    Dismiss = "/notices/dismiss",
}

impl Global {
    pub fn at(address: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|global| global.address() == address)
    }

    /// No pattern, signal or stranger on the network reaches these.
    pub fn writes_a_file(self) -> bool {
        matches!(self, Self::Save | Self::SaveSetlist | Self::Learn | Self::Forget | Self::Record)
    }

    /// Whether it takes a name, or a number from 1.
    pub fn counts_from_one(self) -> bool {
        matches!(self, Self::Go | Self::Cue | Self::GoToSetlist)
    }
}

pub const BEAT: &str = "/tempo/beat";
pub const SCENES: &str = "/scenes/";
pub const MASTER_FX: &str = "/master/fx/";
pub const MACROS: &str = "/macro/";
pub const ENVELOPES: &str = "/envelope/";
pub const SIGNALS: &str = "/signal/";

/// Splits off `/knob`, which asks for a position from 0 to 1 in place of a value.
pub fn split_knob(address: &str) -> (bool, &str) {
    match address.strip_prefix("/knob") {
        Some(rest) if rest.starts_with('/') => (true, rest),
        _ => (false, address),
    }
}

/// Whether an address is written as an OSC pattern.
pub fn is_pattern(address: &str) -> bool {
    address.contains(['*', '?', '[', '{']) || address.contains("//")
}

/// Whether a character may stand in one part of an address.
pub fn fits_address(character: char) -> bool {
    character.is_ascii_alphanumeric() || matches!(character, '_' | '-')
}

/// A name with `_` for each character that cannot stand in an address.
pub fn fit_to_address(name: &str) -> String {
    name.replace(|character| !fits_address(character), "_")
}

/// Where the depth of the modulation with this id answers.
pub fn depth_address(id: &str) -> String {
    format!("/mod/{id}/depth")
}

pub fn writes_a_file(address: &str) -> bool {
    Global::at(split_knob(address).1).is_some_and(Global::writes_a_file)
}
