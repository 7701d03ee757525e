//! MIDI and OSC mappings, as setlists, config.yaml, profiles and the learned file write them.

use std::fmt;

use anyhow::Result;
use serde_json::{Value as Json, json};

use super::{
    Setlist,
    action::{self, Action, Mode},
};
use crate::{
    command::{Arg, Global},
    diagnostic::Diagnostic,
    suggest::has_part,
    yaml::{
        Fields, Node,
        schema::{Key, any, key, map, needing, number, pair, switch, text},
    },
};

const CONTROLS: [Key; 8] = [
    key("cc", "The number of a knob, a fader or a button.", number),
    key("nrpn", "The number of a 14-bit NRPN.", number),
    key("note", "The number of a key or a pad.", number),
    key("notes", "The lowest and the highest of some keys, which pass on pitch and velocity.", pair),
    key("program", "The number of a program change.", number),
    key("programs", "The lowest and the highest of some program changes.", pair),
    key("pitch_bend", "The pitch wheel.", switch),
    key("aftertouch", "The channel's pressure, or with a number that key's.", || any([switch(), number()])),
];
const CHANNEL: Key = key("channel", "The MIDI channel, from 1 to 16.", number);
const MIDI_KEYS: [Key; 3] = [
    CHANNEL,
    key("port", "Part of the name of the only port that counts.", text),
    key("led", "What goes back to the control.", || any([switch(), map(&LED_KEYS)])),
];
const LED_KEYS: [Key; 3] = [key("on", "What lights it.", number), key("off", "What puts it out.", number), CHANNEL];
const OSC_KEYS: [Key; 2] =
    [key("address", "What the controller sends.", text), key("arg", "Which of its arguments counts, from 1.", number)];

#[derive(Clone, Debug, PartialEq)]
pub struct Mapping {
    pub control: MidiControl,
    /// From 0. Without it, any channel.
    pub channel: Option<u8>,
    /// Part of a port's name. Without it, any port.
    pub port: Option<String>,
    pub action: Action,
    /// Without it, nothing goes back to the control.
    pub led: Option<Led>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum MidiControl {
    Cc(u8),
    Nrpn(u16),
    Note(u8),
    /// A stretch of keys, which passes on pitch and velocity.
    Notes([u8; 2]),
    Program(u8),
    Programs([u8; 2]),
    PitchBend,
    /// Of one key, or of the whole channel.
    Aftertouch(Option<u8>),
}

/// What a button is sent to show its state.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Led {
    pub on: u8,
    pub off: u8,
    /// From 0. Without it, the button's own.
    pub channel: Option<u8>,
}

#[derive(Clone, Debug)]
pub struct OscMapping {
    pub address: String,
    /// Which of the message's arguments is the control, from 0.
    pub arg: usize,
    pub action: Action,
}

impl Mapping {
    fn keys() -> Vec<Key> {
        [&CONTROLS[..], &Action::KEYS, &MIDI_KEYS].concat()
    }

    pub fn schema() -> Json {
        needing("to", map(&Self::keys()))
    }

    /// With a `setlist`, the mapping must reach something in it.
    pub fn read(node: &Node, setlist: Option<&Setlist>) -> Result<Self> {
        let fields = node.fields("a MIDI mapping", &Self::keys())?;
        let control = control(node, &fields)?;
        // An NRPN has 14 bits whether or not it says so.
        let says_so =
            matches!(control, MidiControl::Nrpn(_)) && fields.optional("mode", Node::text)?.as_deref() == Some("cc14");
        let mapping = Self {
            control,
            channel: fields.optional("channel", channel)?,
            port: fields.optional("port", Node::text)?,
            action: Action::read(&fields, matches!(control, MidiControl::Cc(_)) || says_so)?,
            led: fields.get("led").map_or(Ok(Some(Led::PLAIN)), Led::read)?,
        };
        if mapping.action.mode == Mode::Cc14 && matches!(control, MidiControl::Cc(32..)) {
            return Err(fields.required("cc")?.error("a 14-bit control is named by its first CC, from 0 to 31"));
        }
        refuse_idle(&fields, setlist.map(|setlist| mapping.check(setlist)))?;
        Ok(mapping)
    }

    /// Says why the mapping could never do anything in `setlist`.
    pub fn check(&self, setlist: &Setlist) -> Result<(), Diagnostic> {
        let counts =
            matches!(self.control, MidiControl::Programs(_)) && self.action.to == Global::GoToSetlist.address();
        self.action.check(setlist, counts)
    }

    pub fn has_the_control_of(&self, other: &Self) -> bool {
        (self.control, self.channel, &self.port) == (other.control, other.channel, &other.port)
    }

    /// Whether it listens to the port of that name.
    pub fn is_for(&self, port: &str) -> bool {
        self.port.as_ref().is_none_or(|part| has_part(port, part))
    }
}

/// As a file would write it.
impl fmt::Display for Mapping {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{{ {}", self.control)?;
        let Action { to, range, mode, value, pickup } = &self.action;
        let led = |Led { on, off, channel }| {
            format!(
                "{{ on: {on}, off: {off}{} }}",
                channel.map_or(String::new(), |channel| format!(", channel: {}", channel + 1))
            )
        };
        let value = value.as_ref().map(|value| match value {
            Arg::Number(number) => number.to_string(),
            Arg::Text(text) => json!(text).to_string(),
            Arg::Color(color) => json!(crate::param::to_hex(color)).to_string(),
        });
        let keys = [
            ("channel", self.channel.map(|channel| (channel + 1).to_string())),
            ("port", self.port.as_ref().map(|port| json!(port).to_string())),
            ("to", Some(crate::yaml::flow(&to.as_str().into()))),
            ("range", range.map(|[from, to]| format!("[{from}, {to}]"))),
            ("mode", (*mode != Mode::Absolute).then(|| mode.name().into())),
            ("value", value),
            ("pickup", pickup.then(|| "true".into())),
            ("led", (self.led != Some(Led::PLAIN)).then(|| self.led.map_or("false".into(), led))),
        ];
        keys.iter().try_for_each(|(key, text)| text.as_ref().map_or(Ok(()), |text| write!(f, ", {key}: {text}")))?;
        f.write_str(" }")
    }
}

impl fmt::Display for MidiControl {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Cc(number) => write!(f, "cc: {number}"),
            Self::Nrpn(number) => write!(f, "nrpn: {number}"),
            Self::Note(number) => write!(f, "note: {number}"),
            Self::Notes(ends) => write!(f, "notes: {ends:?}"),
            Self::Program(number) => write!(f, "program: {number}"),
            Self::Programs(ends) => write!(f, "programs: {ends:?}"),
            Self::PitchBend => write!(f, "pitch_bend: true"),
            Self::Aftertouch(None) => write!(f, "aftertouch: true"),
            Self::Aftertouch(Some(key)) => write!(f, "aftertouch: {key}"),
        }
    }
}

impl Led {
    pub const PLAIN: Self = Self { on: 127, off: 0, channel: None };

    fn read(node: &Node) -> Result<Option<Self>> {
        if !node.is_map() {
            return Ok(node.switch()?.then_some(Self::PLAIN));
        }
        let fields = node.fields("`led`", &LED_KEYS)?;
        Ok(Some(Self {
            on: fields.optional("on", data)?.unwrap_or(Self::PLAIN.on),
            off: fields.optional("off", data)?.unwrap_or(Self::PLAIN.off),
            channel: fields.optional("channel", channel)?,
        }))
    }
}

impl OscMapping {
    fn keys() -> Vec<Key> {
        [&Action::KEYS[..], &OSC_KEYS].concat()
    }

    pub fn schema() -> Json {
        needing("to", map(&Self::keys()))
    }

    /// With a `setlist`, the mapping must reach something in it.
    pub fn read(node: &Node, setlist: Option<&Setlist>) -> Result<Self> {
        let fields = node.fields("an OSC mapping", &Self::keys())?;
        let mapping = Self {
            address: action::address(fields.required("address")?)?,
            arg: fields.optional("arg", |node| node.whole_in(1..=64))?.map_or(0, |arg| arg as usize - 1),
            action: Action::read(&fields, false)?,
        };
        refuse_idle(&fields, setlist.map(|setlist| mapping.check(setlist)))?;
        Ok(mapping)
    }

    /// Says why the mapping could never do anything in `setlist`.
    pub fn check(&self, setlist: &Setlist) -> Result<(), Diagnostic> {
        self.action.check(setlist, true)
    }
}

fn refuse_idle(fields: &Fields, checked: Option<Result<(), Diagnostic>>) -> Result<()> {
    if let Some(Err(reason)) = checked { Err(fields.required("to")?.error(reason)) } else { Ok(()) }
}

fn data(node: &Node) -> Result<u8> {
    node.whole_in(0..=127).map(|number| number as u8)
}

fn channel(node: &Node) -> Result<u8> {
    node.whole_in(1..=16).map(|channel| channel as u8 - 1)
}

fn control(node: &Node, fields: &Fields) -> Result<MidiControl> {
    let controls = CONTROLS.map(|key| key.name);
    let written: Vec<_> = controls.iter().filter_map(|key| Some((*key, fields.get(key)?))).collect();
    let [(key, node)] = written[..] else {
        return Err(node.error(format!("a MIDI mapping needs exactly one of `{}`", controls.join("`, `"))));
    };
    let stretch = || match node.list(data)?[..] {
        [lowest, highest] if lowest <= highest => Ok([lowest, highest]),
        _ => Err(node.error(format!("`{key}` takes the lowest and the highest, like [48, 96]"))),
    };
    match key {
        "cc" => data(node).map(MidiControl::Cc),
        "nrpn" => node.whole_in(0..=16383).map(|number| MidiControl::Nrpn(number as u16)),
        "note" => data(node).map(MidiControl::Note),
        "notes" => stretch().map(MidiControl::Notes),
        "program" => data(node).map(MidiControl::Program),
        "programs" => stretch().map(MidiControl::Programs),
        "aftertouch" if node.is_number() => Ok(MidiControl::Aftertouch(Some(data(node)?))),
        _ if !node.switch()? => Err(node.expected("`true`")),
        "aftertouch" => Ok(MidiControl::Aftertouch(None)),
        _ => Ok(MidiControl::PitchBend),
    }
}
