//! Reads and checks the keys that mappings of every protocol share: what the control does.

use anyhow::Result;

use super::Setlist;
use crate::{
    command::{Arg, Global, split_knob},
    control::{Action, Mode},
    diagnostic::Diagnostic,
    yaml::{
        Fields, Node,
        schema::{Key, defined, key, names_of, pair, switch, text},
    },
};

pub const TO: Key = key("to", "The address that is moved.", || defined("address"));
pub const RANGE: Key = key("range", "The values at the two ends of the travel.", pair);

impl Action {
    pub(super) const KEYS: [Key; 5] = [
        TO,
        RANGE,
        key("mode", "What kind of control it is.", || names_of(&Mode::NAMED)),
        key("value", "What a press sends.", text),
        key("pickup", "Whether the control is ignored until it reaches the value.", switch),
    ];

    /// Only a CC may have the 14-bit and encoder modes.
    pub(super) fn read(fields: &Fields, is_cc: bool) -> Result<Self> {
        let mode = |node: &Node| match node.one_of(&Mode::NAMED)? {
            mode if mode.needs_cc() && !is_cc => {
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

    /// Fails if the action could never do anything in `setlist`. A control that `passes_args` through needs no `value`,
    /// even for an address that is not one number.
    pub(crate) fn check(&self, setlist: &Setlist, passes_args: bool) -> Result<(), Diagnostic> {
        let (_, address) = split_knob(&self.to);
        if setlist.is_in_broken_stage(address) {
            return Ok(());
        }
        let target = setlist.target_in_any_scene(address).ok_or_else(|| setlist.unknown_address(None, address))?;
        match (&self.value, target.global()) {
            (Some(Arg::Text(name)), Some(Global::Go | Global::Cue)) => setlist.scene(name).map(drop),
            (Some(Arg::Number(number)), Some(Global::Go | Global::Cue)) => setlist.scene(&number.to_string()).map(drop),
            (None, _) if setlist.range(target).is_none() && !passes_args => {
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
