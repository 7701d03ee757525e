//! Does what a MIDI message's mappings ask for.

mod feedback;
pub(crate) mod holds;
mod learn;
mod mappings;
pub(crate) mod patterns;
pub(crate) mod tracker;

use std::{
    collections::{BTreeMap, HashMap},
    sync::Arc,
};

use crate::{
    control::midi::Decoder,
    setlist::{Mapping, MidiControl},
};
use feedback::Lamp;
use learn::Lesson;
pub use mappings::Mappings;

use super::{
    Engine,
    router::{holds::Pad, tracker::Knob},
    show_state::Refusal,
};

#[derive(Default)]
pub struct State {
    ports: BTreeMap<Arc<str>, Port>,
    lesson: Option<Lesson>,
}

/// What is known of a controller, until it is unplugged. Controls go by their channel and control.
#[derive(Default)]
struct Port {
    decoders: [Decoder; 16],
    /// For each of a control's mappings.
    knobs: HashMap<(u8, MidiControl, usize), Knob>,
    lamps: HashMap<(u8, MidiControl), Lamp>,
    /// That of the first message that a mapping took.
    channel: Option<u8>,
}

/// A mapping of a controller that is plugged in, or one that was learned.
pub struct Mapped {
    pub to: String,
    pub control: MidiControl,
    pub is_learned: bool,
    /// Where its knob stands, while that waits for pickup.
    pub waits_at: Option<f64>,
}

impl State {
    pub fn learning(&self) -> Option<String> {
        if let Some(Lesson::Waiting(action, _)) = &self.lesson { Some(action.to.clone()) } else { None }
    }

    fn port(&mut self, name: &Arc<str>) -> &mut Port {
        self.ports.entry(name.clone()).or_default()
    }
}

impl Engine {
    /// A controller that is unplugged releases its pads.
    pub(crate) fn plug(&mut self, name: &Arc<str>, present: bool) {
        self.midi.ports.remove(name);
        if present {
            self.midi.port(name);
        } else {
            self.release(|pad| matches!(pad, Pad::Midi { port, .. } if port == name));
        }
    }

    pub fn midi_ports(&self) -> Vec<Arc<str>> {
        self.midi.ports.keys().cloned().collect()
    }

    pub(crate) fn mapped(&self) -> Vec<Mapped> {
        let mut mapped = Vec::new();
        for (layer, (_, mappings)) in self.mappings.layers(self.setlist()).enumerate() {
            for mapping in
                mappings.iter().filter(|mapping| layer == 0 || self.midi.ports.keys().any(|port| mapping.is_for(port)))
            {
                let (to, control) = (mapping.action.to.clone(), mapping.control);
                mapped.push(Mapped { to, control, is_learned: layer == 0, waits_at: self.waits_at(mapping) });
            }
        }
        mapped
    }

    fn waits_at(&self, mapping: &Mapping) -> Option<f64> {
        let reach = mapping.action.pickup.then(|| self.reach(&mapping.action))??;
        let knobs = self.midi.ports.iter().filter(|(name, _)| mapping.is_for(name)).flat_map(|(_, port)| &port.knobs);
        let mut own = knobs.filter(|((channel, control, _), _)| {
            *control == mapping.control && mapping.channel.is_none_or(|only| only == *channel)
        });
        own.next()?.1.stands_apart(&reach, self.as_set(reach.target))
    }

    /// Gives what was refused, by address.
    pub(crate) fn midi(&mut self, port: &Arc<str>, message: [u8; 3]) -> Vec<(String, Refusal)> {
        let (channel, now) = (message[0] & 0x0F, self.now);
        let heard = self.midi.port(port).decoders[usize::from(channel)].decode(message);
        let pad = Pad::Midi { port: port.clone(), channel, control: heard.control };
        self.release(|held| *held == pad);
        let taking = self.mappings.taking(self.setlist(), port, channel, &heard);
        // All Sound Off, All Notes Off, and the changes of mode that imply it.
        if taking.is_empty() && matches!(heard.control, MidiControl::Cc(120 | 123..)) {
            self.release(
                |held| matches!(held, Pad::Midi { port: own, channel: on, .. } if own == port && *on == channel),
            );
        }
        let is_learning = self.midi.lesson.is_some();
        if self.take_lesson(port, channel, &heard) {
            return Vec::new();
        }
        // The control that has just been learned acts at once.
        let taking = if is_learning { self.mappings.taking(self.setlist(), port, channel, &heard) } else { taking };

        let (mut refusals, pad) =
            (Vec::new(), Some(&pad).filter(|_| !matches!(heard.control, MidiControl::Program(_))));
        for (place, (mapping, gesture)) in taking.into_iter().enumerate() {
            let (key, state) = ((channel, mapping.control, place), self.midi.port(port));
            state.channel.get_or_insert(channel);
            state.lamps.entry((channel, mapping.control)).or_default().hear(gesture, now);
            let mut knob = state.knobs.get(&key).copied().unwrap_or_default();
            refusals.extend(
                self.follow(&mapping.action, gesture, &mut knob, pad).err().map(|why| (mapping.action.to, why)),
            );
            self.midi.port(port).knobs.insert(key, knob);
        }
        refusals
    }
}
