//! What the outside asks of the engine.

use crate::param::Color;

#[derive(Clone, Debug, PartialEq)]
pub enum Command {
    Set {
        address: String,
        args: Vec<Arg>,
    },
    /// Flips a switch.
    Toggle(&'static str),
    /// A MIDI message, padded with zeros.
    Midi([u8; 3]),
    /// The mouse, in picture heights from the centre.
    Pointer {
        x: f64,
        y: f64,
        down: bool,
    },
    /// Commands that take effect in the same tick.
    Bundle(Vec<Command>),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Arg {
    /// Any number, or a boolean as 0 or 1.
    Number(f64),
    Text(String),
    Color(Color),
}

impl Command {
    pub fn set(address: &str, args: impl Into<Vec<Arg>>) -> Self {
        Self::Set { address: address.into(), args: args.into() }
    }

    /// The three-byte channel messages are all that mappings use.
    pub fn midi(message: &[u8]) -> Option<Self> {
        match *message {
            [status @ 0x80..=0xEF, first @ ..=127, second @ ..=127] => Some(Self::Midi([status, first, second])),
            _ => None,
        }
    }
}

/// The addresses that every setlist has. A setlist's `globals` begin with these, in this order.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Global {
    Brightness,
    Trails,
    Reactivity,
    Blackout,
    Freeze,
    Clear,
    Bpm,
    Gain,
    Gate,
    Go,
    Next,
    Previous,
}

impl Global {
    pub const ALL: [Self; 12] = {
        use Global::*;
        [Brightness, Trails, Reactivity, Blackout, Freeze, Clear, Bpm, Gain, Gate, Go, Next, Previous]
    };

    pub const fn address(self) -> &'static str {
        match self {
            Self::Brightness => "/master/brightness",
            Self::Trails => "/master/trails",
            Self::Reactivity => "/master/reactivity",
            Self::Blackout => "/master/blackout",
            Self::Freeze => "/master/freeze",
            Self::Clear => "/master/clear",
            Self::Bpm => "/tempo/bpm",
            Self::Gain => "/audio/gain",
            Self::Gate => "/audio/gate",
            Self::Go => "/scene/go",
            Self::Next => "/scene/next",
            Self::Previous => "/scene/previous",
        }
    }
}

pub const BEAT: &str = "/tempo/beat";
pub const SIGNALS: &str = "/signal/";

/// Splits off `/knob`, which asks for a position from 0 to 1 in place of a value.
pub fn split_knob(address: &str) -> (bool, &str) {
    match address.strip_prefix("/knob") {
        Some(rest) if rest.starts_with('/') => (true, rest),
        _ => (false, address),
    }
}

/// Whether a character may stand in one part of an address.
pub fn fits_address(character: char) -> bool {
    character.is_ascii_alphanumeric() || matches!(character, '_' | '-')
}
