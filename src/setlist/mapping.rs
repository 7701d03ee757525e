//! A MIDI mapping, as setlists and config.yaml write it.

use std::ops::RangeInclusive;

use anyhow::Result;

use super::Setlist;
use crate::{
    command::{Arg, Global, split_knob},
    yaml::{Fields, Node},
};

#[derive(Clone, Debug)]
pub struct Mapping {
    pub sender: Sender,
    /// From 0. Without it, any channel.
    pub channel: Option<u8>,
    pub to: String,
    /// The values at the two ends of the control's travel. Without it, the parameter's range.
    pub range: Option<[f64; 2]>,
    pub mode: Mode,
    /// What a press sends.
    pub value: Option<Arg>,
}

#[derive(Clone, Debug)]
pub enum Sender {
    Cc(u8),
    Note(u8),
    /// A stretch of keys, which passes on pitch and velocity.
    Notes(RangeInclusive<u8>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mode {
    Absolute,
    Toggle,
    Momentary,
}

impl Mapping {
    /// With a `setlist`, the mapping must reach something in it.
    pub fn read(node: &Node, setlist: Option<&Setlist>) -> Result<Self> {
        let keys = ["cc", "note", "notes", "channel", "to", "range", "mode", "value", "pickup", "nrpn"];
        let fields = node.fields("a MIDI mapping", &keys)?;
        fields.refuse_unbuilt(&["nrpn"])?;
        fields.warn_of_unbuilt(&["pickup"]);
        let to = fields.required("to")?;
        let modes = [("absolute", Mode::Absolute), ("toggle", Mode::Toggle), ("momentary", Mode::Momentary)];
        let mapping = Self {
            sender: sender(node, &fields)?,
            channel: fields.optional("channel", |node| node.whole_in(1..=16))?.map(|channel| channel as u8 - 1),
            to: Some(to.text()?)
                .filter(|to| to.starts_with('/'))
                .ok_or_else(|| to.expected("an address, like /master/trails"))?,
            range: fields.optional("range", Node::pair)?,
            mode: fields.optional("mode", |node| node.one_of(&modes))?.unwrap_or(Mode::Absolute),
            value: fields.optional("value", value)?,
        };
        match setlist.map(|setlist| mapping.check(setlist)) {
            Some(Err(reason)) => Err(to.error(reason)),
            _ => Ok(mapping),
        }
    }

    /// Says why the mapping could never do anything in `setlist`.
    pub fn check(&self, setlist: &Setlist) -> Result<(), String> {
        let (_, address) = split_knob(&self.to);
        if setlist.is_in_broken_stage(address) {
            return Ok(());
        }
        let mut reached = (0..setlist.scenes.len()).filter_map(|scene| Some((scene, setlist.target(scene, address)?)));
        let (scene, target) = reached.next().ok_or_else(|| setlist.why_unknown(None, address))?;
        match &self.value {
            Some(Arg::Text(name)) if address == Global::Go.address() => setlist.scene(name).map(drop),
            None if setlist.range(scene, target).is_none() => Err(format!(
                "`{address}` is not one number; give the mapping a `value`, or name a part of a colour or a point"
            )),
            _ => Ok(()),
        }
    }
}

fn sender(node: &Node, fields: &Fields) -> Result<Sender> {
    let data = |node: &Node| node.whole_in(0..=127).map(|number| number as u8);
    match (fields.get("cc"), fields.get("note"), fields.get("notes")) {
        (Some(cc), None, None) => data(cc).map(Sender::Cc),
        (None, Some(note), None) => data(note).map(Sender::Note),
        (None, None, Some(notes)) => match notes.list(data)?[..] {
            [lowest, highest] if lowest <= highest => Ok(Sender::Notes(lowest..=highest)),
            _ => Err(notes.error("`notes` takes the lowest and the highest note, like [48, 96]")),
        },
        _ => Err(node.error("a MIDI mapping needs exactly one of `cc`, `note` and `notes`")),
    }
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
