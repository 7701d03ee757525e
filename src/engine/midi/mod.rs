//! Does what a MIDI message's mappings ask for.

use super::Engine;
use crate::{
    command::{Arg, Command, Global, split_knob},
    param::{Kind, Range},
    setlist::{Mapping, Mode, Sender},
};

const NOTE_OFF: u8 = 0x80;
const NOTE_ON: u8 = 0x90;
const CONTROL_CHANGE: u8 = 0xB0;

impl Engine {
    pub(super) fn midi(&mut self, [status, number, value]: [u8; 3]) -> Vec<Command> {
        let (kind, channel) = (status & 0xF0, status & 0x0F);
        let is_note = matches!(kind, NOTE_ON | NOTE_OFF);
        let hears = |mapping: &&Mapping| {
            mapping.channel.is_none_or(|only| only == channel)
                && match &mapping.sender {
                    Sender::Cc(cc) => kind == CONTROL_CHANGE && *cc == number,
                    Sender::Note(note) => is_note && *note == number,
                    Sender::Notes(notes) => is_note && notes.contains(&number),
                }
        };
        let layers = [&self.setlist.midi, &self.rig_mappings];
        let winning = layers.into_iter().find(|mappings| mappings.iter().any(|mapping| hears(&mapping)));
        let mappings: Vec<_> = winning.into_iter().flatten().filter(hears).cloned().collect();
        let value = if kind == NOTE_OFF { 0 } else { value };
        mappings.iter().filter_map(|mapping| self.follow(mapping, number, value)).collect()
    }

    /// Sets the mapping's number, or gives the command that it sends. An address outside this scene is idle.
    fn follow(&mut self, mapping: &Mapping, number: u8, value: u8) -> Option<Command> {
        let (knob, address) = split_knob(&mapping.to);
        let target = self.setlist.target(self.scene, address)?;
        let pressed = value > 0;
        let send = |args: &[Arg]| Some(Command::set(&mapping.to, args));
        if let Some(sent) = &mapping.value {
            return send(std::slice::from_ref(sent)).filter(|_| pressed);
        }
        let pitch = match &mapping.sender {
            Sender::Notes(notes) => {
                Some(Range::linear((*notes.start()).into(), (*notes.end()).into()).position(number.into()))
            }
            _ => None,
        };
        let param = self.control(target).param.clone();
        if param.is_trigger() {
            return send(&pitch.into_iter().chain([f64::from(value) / 127.0]).map(Arg::Number).collect::<Vec<_>>());
        }

        let range = self.setlist.range(self.scene, target)?;
        let counted_from = f64::from(address == Global::Go.address());
        let ends = match mapping.range {
            Some(ends) if knob => ends.map(|end| range.value(end)),
            Some(ends) => ends.map(|end| param.number_for(end) - counted_from),
            None => [range.min, range.max],
        };
        let travel = match (mapping.mode, &mapping.sender, pitch) {
            (_, _, Some(pitch)) => Some(pitch).filter(|_| pressed)?,
            (Mode::Toggle, ..) => {
                let now = self.control(target).set_value(target.part.unwrap_or(0));
                Some(f64::from((now - ends[0]).abs() <= (now - ends[1]).abs())).filter(|_| pressed)?
            }
            (Mode::Momentary, ..) => pressed.into(),
            (Mode::Absolute, Sender::Note(_), _) if matches!(param.kind, Kind::Switch) => pressed.into(),
            // 127 steps have no middle one, so each half of the travel gets its own step.
            _ if ends[0] == -ends[1] && value <= 64 => f64::from(value) / 128.0,
            _ if ends[0] == -ends[1] => 0.5 + f64::from(value - 64) / 126.0,
            _ => f64::from(value) / 127.0,
        };
        self.set_number(target, range.between(ends, travel));
        None
    }
}
