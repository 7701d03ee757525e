//! What controllers are sent, so that their LEDs and motor faders show the values that were set.

use std::{collections::BTreeMap, sync::Arc};

use super::Port;
use crate::{
    command::{Arg, Global, split_knob},
    control::midi::{
        CONTROL_CHANGE, DATA_ENTRY, LOW_BITS, MAX_WIDE, NOTE_ON, NRPN_HIGH, NRPN_LOW, PITCH_BEND, is_wide,
    },
    engine::{Engine, args, router::tracker::Gesture},
    param::{Kind, Value},
    setlist::{Action, Mapping, MidiControl},
};

/// A motor must not pull at a fader for this many seconds after a hand has moved it.
const HANDS_OFF: f64 = 0.3;

#[derive(Default)]
pub struct Lamp {
    /// What it was last sent.
    sent: Option<u16>,
    /// What it has sent since, if that was something else, and when.
    heard: Option<(u16, f64)>,
}

impl Lamp {
    pub fn hear(&mut self, gesture: Gesture, now: f64) {
        let value = match gesture {
            Gesture::Level { value, .. } => value as u16,
            Gesture::Press(velocity) => (velocity * 127.0).round() as u16,
            Gesture::Key { .. } | Gesture::Turn(_) => return,
        };
        if self.heard.is_some() || self.sent != Some(value) {
            self.heard = Some((value, now));
        }
    }

    /// Whether it has to be sent `value` now. A button may have switched its own light, and a fader is where it was put.
    fn needs(&mut self, value: u16, is_button: bool, now: f64) -> bool {
        let shown = match self.heard {
            Some(_) if is_button => None,
            Some((_, at)) if now - at < HANDS_OFF => return false,
            Some((position, _)) => Some(position),
            None => self.sent,
        };
        *self = Self { sent: Some(value), heard: None };
        shown != Some(value)
    }
}

impl Engine {
    /// The messages that bring every controller up to date, each with its port.
    pub fn lamps(&mut self) -> Vec<(Arc<str>, [u8; 3])> {
        let (mut ports, mut messages) = (std::mem::take(&mut self.midi.ports), Vec::new());
        for (name, port) in &mut ports {
            messages.extend(self.lamps_of(name, port).into_iter().map(|message| (name.clone(), message)));
        }
        self.midi.ports = ports;
        messages
    }

    fn lamps_of(&self, name: &str, port: &mut Port) -> Vec<[u8; 3]> {
        let mut winners = BTreeMap::new();
        let mappings = self.mappings.layers(self.setlist()).flat_map(|(_, mappings)| mappings);
        for mapping in mappings.filter(|mapping| mapping.is_for(name)) {
            winners.entry((mapping.channel.or(port.channel).unwrap_or(0), mapping.control)).or_insert(mapping);
        }
        let mut messages = Vec::new();
        for (&(channel, control), mapping) in &winners {
            // A port that no mapping names and that has moved nothing may be a synthesiser.
            let Some(led) = mapping.led.filter(|_| mapping.port.is_some() || port.channel.is_some()) else { continue };
            let (value, is_button) = match self.showing(mapping) {
                Showing::Lit(lit) => (if lit { led.on } else { led.off }.into(), true),
                Showing::Level(level) => (level, false),
                Showing::Idle if matches!(control, MidiControl::Note(_)) || mapping.action.is_button() => (0, true),
                Showing::Idle => continue,
            };
            if port.lamps.entry((channel, control)).or_default().needs(value, is_button, self.seconds()) {
                messages.extend(encode(control, is_wide(mapping), led.channel.unwrap_or(channel), value));
            }
        }
        for ((channel, control), lamp) in port.lamps.extract_if(|control, _| !winners.contains_key(control)) {
            if matches!(control, MidiControl::Note(_)) && lamp.sent.is_some_and(|sent| sent > 0) {
                messages.extend(encode(control, false, channel, 0));
            }
        }
        messages
    }

    fn showing(&self, mapping: &Mapping) -> Showing {
        let (action, most) = (&mapping.action, if is_wide(mapping) { MAX_WIDE } else { 127 });
        match (&action.value, self.reach(action)) {
            (Some(value), _) => self.holds(action, value).map_or(Showing::Idle, Showing::Lit),
            (None, None) => Showing::Idle,
            (None, Some(reach)) => {
                let (kind, value) = (&self.setlist().param(reach.target).kind, self.as_set(reach.target));
                let is_pad = matches!(mapping.control, MidiControl::Note(_));
                match kind {
                    Kind::Trigger { .. } => Showing::Lit(false),
                    _ if is_pad || action.is_button() => Showing::Lit(reach.travel(value) > 0.5),
                    _ => Showing::Level(reach.level(value, most.into()).round() as u16),
                }
            }
        }
    }

    /// Whether the address of a button's `action` holds the `value` that it sends. Nothing if it cannot.
    pub(crate) fn holds(&self, action: &Action, value: &Arg) -> Option<bool> {
        let (by_position, address) = split_knob(&action.to);
        let (target, args) = (self.target(address)?, std::slice::from_ref(value));
        let (control, name) = (self.control(target), || args::name(args).ok().flatten());
        let number = match (target.global(), value) {
            (_, Arg::Number(position)) if by_position => self.setlist().range(target)?.value(*position),
            (Some(Global::GoToSetlist), _) => {
                return Some(self.library.find(&name()?).ok()? == self.current.setlist);
            }
            (Some(Global::Go | Global::Cue), _) => self.setlist().find_scene(&name()?)? as f64,
            _ => match args::value(&control.param, target, args).ok()? {
                Value::Number(number) => number,
                other => return Some(other == control.whole_value()),
            },
        };
        Some((self.as_set(target) - number).abs() < 1e-6)
    }
}

enum Showing {
    Lit(bool),
    Level(u16),
    Idle,
}

fn encode(control: MidiControl, is_wide: bool, channel: u8, value: u16) -> Vec<[u8; 3]> {
    let halves = |value: u16| [(value >> 7) as u8, (value & 0x7F) as u8];
    let ([high, low], cc) = (halves(value), |cc: u8, value: u8| [CONTROL_CHANGE | channel, cc, value]);
    match control {
        MidiControl::Note(note) => vec![[NOTE_ON | channel, note, low]],
        MidiControl::Cc(first) if is_wide => vec![cc(first, high), cc(first + LOW_BITS, low)],
        MidiControl::Cc(only) => vec![cc(only, low)],
        MidiControl::Nrpn(number) => {
            let [bank, index] = halves(number);
            vec![cc(NRPN_HIGH, bank), cc(NRPN_LOW, index), cc(DATA_ENTRY, high), cc(DATA_ENTRY + LOW_BITS, low)]
        }
        // Motor faders of the Mackie kind speak pitch bend.
        MidiControl::PitchBend => vec![[PITCH_BEND | channel, low, high]],
        MidiControl::Notes(_) | MidiControl::Program(_) | MidiControl::Programs(_) | MidiControl::Aftertouch(_) => {
            Vec::new()
        }
    }
}
