//! What a mapped control does, whether it speaks MIDI or OSC.

use anyhow::Result;

use super::Setlist;
use crate::{
    command::{Arg, Global, split_knob, writes_a_file},
    diagnostic::Diagnostic,
    yaml::{
        Fields, Node,
        schema::{Key, defined, key, names_of, pair, switch, text},
    },
};

pub const TO: Key = key("to", "The address that is moved.", || defined("address"));
pub const RANGE: Key = key("range", "The values at the two ends of the travel.", pair);

#[derive(Clone, Debug, PartialEq)]
pub struct Action {
    pub to: String,
    /// The values at the two ends of the control's travel. Without it, the parameter's range.
    pub range: Option<[f64; 2]>,
    pub mode: Mode,
    /// What a press sends.
    pub value: Option<Arg>,
    pub pickup: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mode {
    Absolute,
    Toggle,
    Momentary,
    Cc14,
    TwosComplement,
    SignMagnitude,
    Offset,
}

impl Mode {
    pub const NAMED: [(&str, Self); 7] = [
        ("absolute", Self::Absolute),
        ("toggle", Self::Toggle),
        ("momentary", Self::Momentary),
        ("cc14", Self::Cc14),
        ("twos_complement", Self::TwosComplement),
        ("sign_magnitude", Self::SignMagnitude),
        ("offset", Self::Offset),
    ];

    pub fn name(self) -> &'static str {
        Self::NAMED[self as usize].0
    }

    /// Whether only a CC can have it.
    pub fn needs_a_cc(self) -> bool {
        !matches!(self, Self::Absolute | Self::Toggle | Self::Momentary)
    }

    /// How far an encoder that sent `value` was turned. Nothing in another mode.
    pub fn steps(self, value: u16) -> Option<i32> {
        let value = i32::from(value);
        match self {
            Self::TwosComplement => Some(if value < 64 { value } else { value - 128 }),
            Self::SignMagnitude => Some(if value < 64 { value } else { 64 - value }),
            Self::Offset => Some(value - 64),
            _ => None,
        }
    }
}

impl Action {
    pub const KEYS: [Key; 5] = [
        TO,
        RANGE,
        key("mode", "What kind of control it is.", || names_of(&Mode::NAMED)),
        key("value", "What a press sends.", text),
        key("pickup", "Whether the control is ignored until it reaches the value.", switch),
    ];

    /// `is_cc` allows every mode.
    pub fn read(fields: &Fields, is_cc: bool) -> Result<Self> {
        let mode = |node: &Node| match node.one_of(&Mode::NAMED)? {
            mode if mode.needs_a_cc() && !is_cc => {
                Err(node.error(format!("only a `cc` can have the mode `{}`", mode.name())))
            }
            mode => Ok(mode),
        };
        Ok(Self {
            to: address(fields.required("to")?)?,
            range: fields.optional("range", Node::pair)?,
            mode: fields.optional("mode", mode)?.unwrap_or(Mode::Absolute),
            value: fields.optional("value", value)?,
            pickup: fields.optional("pickup", Node::switch)?.unwrap_or(false),
        })
    }

    /// Whether it is pressed rather than moved.
    pub fn is_button(&self) -> bool {
        self.value.is_some() || matches!(self.mode, Mode::Toggle | Mode::Momentary)
    }

    pub fn writes_a_file(&self) -> bool {
        writes_a_file(&self.to)
    }

    /// Says why this could never do anything in `setlist`. A control that `passes_on` what it gets needs no `value`.
    pub fn check(&self, setlist: &Setlist, passes_on: bool) -> Result<(), Diagnostic> {
        let (_, address) = split_knob(&self.to);
        if setlist.is_in_broken_stage(address) {
            return Ok(());
        }
        let target = setlist.target_in_any_scene(address).ok_or_else(|| setlist.why_unknown(None, address))?;
        match (&self.value, target.global()) {
            (Some(Arg::Text(name)), Some(Global::Go | Global::Cue)) => setlist.scene(name).map(drop),
            (Some(Arg::Number(number)), Some(Global::Go | Global::Cue)) => setlist.scene(&number.to_string()).map(drop),
            (None, _) if setlist.range(target).is_none() && !passes_on => {
                Err(Diagnostic::new(format!("`{address}` is not one number"))
                    .with_remedy("give the mapping a `value`, or name a part of a colour or a point"))
            }
            _ => Ok(()),
        }
    }
}

pub fn address(node: &Node) -> Result<String> {
    Some(node.text()?)
        .filter(|text| text.starts_with('/'))
        .ok_or_else(|| node.expected("an address, like /master/trails"))
}

fn value(node: &Node) -> Result<Arg> {
    Ok(if node.is_switch() {
        Arg::Number(node.switch()?.into())
    } else if node.is_number() {
        Arg::Number(node.number()?)
    } else {
        Arg::Text(node.text()?)
    })
}
