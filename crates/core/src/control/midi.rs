//! Decodes MIDI channel messages into control events, and encodes the values that go back to controllers.

use super::event::{ControlEvent, ControlId, Gesture, MidiControl};
use crate::command::PortName;

const NOTE_OFF: u8 = 0x80;
const NOTE_ON: u8 = 0x90;
const KEY_PRESSURE: u8 = 0xA0;
const CONTROL_CHANGE: u8 = 0xB0;
const PROGRAM_CHANGE: u8 = 0xC0;
const CHANNEL_PRESSURE: u8 = 0xD0;
const PITCH_BEND: u8 = 0xE0;

/// The CC with a value's low 7 bits is this much higher than the CC with its high 7 bits.
const LSB_OFFSET: u8 = 32;
const DATA_ENTRY: u8 = 6;
const DATA_ENTRY_LSB: u8 = DATA_ENTRY + LSB_OFFSET;
const DATA_INCREMENT: u8 = 96;
const DATA_DECREMENT: u8 = 97;
const NRPN_LSB: u8 = 98;
const NRPN_MSB: u8 = 99;
const RPN_LSB: u8 = 100;
const RPN_MSB: u8 = 101;
pub const MAX_14_BITS: u16 = 16383;

/// The decoder of one port. It remembers the first halves of 14-bit values.
#[derive(Default)]
pub struct MidiDecoder([ChannelDecoder; 16]);

#[derive(Default)]
struct ChannelDecoder {
    /// The last value of each CC under 32.
    high_bits: [Option<u8>; LSB_OFFSET as usize],
    /// The high and the low bits of the selected NRPN's number.
    nrpn: [Option<u8>; 2],
    nrpn_value: Option<u16>,
}

fn join(high: u8, low: u8) -> u16 {
    u16::from(high) << 7 | u16::from(low)
}

impl MidiDecoder {
    pub fn decode(&mut self, port: &PortName, [status, first, second]: [u8; 3]) -> ControlEvent<'static> {
        let channel = status & 0x0F;
        let decoder = &mut self.0[usize::from(channel)];
        let level = |value: u16, max: u16| Gesture::Level { value: value.into(), max: max.into() };
        let (control, gesture) = match status & 0xF0 {
            NOTE_OFF => (MidiControl::Note(first), Gesture::Press(0.0)),
            NOTE_ON => (MidiControl::Note(first), Gesture::Press(f64::from(second) / 127.0)),
            KEY_PRESSURE => (MidiControl::Aftertouch(Some(first)), level(second.into(), 127)),
            CONTROL_CHANGE => (MidiControl::Cc(first), level(second.into(), 127)),
            PROGRAM_CHANGE => (MidiControl::Program(first), Gesture::Press(1.0)),
            CHANNEL_PRESSURE => (MidiControl::Aftertouch(None), level(first.into(), 127)),
            _ => (MidiControl::PitchBend, level(second.into(), 127)),
        };
        let wide = match control {
            MidiControl::Cc(cc) => decoder.nrpn(cc, second).or_else(|| decoder.cc_pair(cc, second)),
            MidiControl::PitchBend => Some((control, join(second, first))),
            _ => None,
        };
        let id = |control| ControlId::Midi { port: port.clone(), channel, control };
        let wide = wide.map(|(control, value)| (id(control), level(value, MAX_14_BITS)));
        ControlEvent { control: id(control), gesture, wide }
    }
}

impl ChannelDecoder {
    /// The high bits count at once, since many controllers leave the low bits out.
    fn cc_pair(&mut self, cc: u8, value: u8) -> Option<(MidiControl, u16)> {
        if let Some(high) = self.high_bits.get_mut(usize::from(cc)) {
            *high = Some(value);
            return Some((MidiControl::Cc(cc), join(value, 0)));
        }
        Some((MidiControl::Cc(cc - LSB_OFFSET), join((*self.high_bits.get(usize::from(cc - LSB_OFFSET))?)?, value)))
    }

    fn nrpn(&mut self, cc: u8, value: u8) -> Option<(MidiControl, u16)> {
        let before = self.nrpn;
        match cc {
            NRPN_MSB => self.nrpn[0] = Some(value),
            NRPN_LSB => self.nrpn[1] = Some(value),
            // After these, data entry belongs to a registered parameter.
            RPN_LSB | RPN_MSB => self.nrpn = [None; 2],
            _ => {}
        }
        self.nrpn_value = self.nrpn_value.filter(|_| self.nrpn == before);
        let number = Some(join(self.nrpn[0]?, self.nrpn[1]?)).filter(|number| *number != MAX_14_BITS)?;
        let value = match cc {
            DATA_ENTRY => join(value, 0),
            DATA_ENTRY_LSB => self.nrpn_value? & !0x7F | u16::from(value),
            DATA_INCREMENT => (self.nrpn_value? + 1).min(MAX_14_BITS),
            DATA_DECREMENT => self.nrpn_value?.saturating_sub(1),
            _ => return None,
        };
        self.nrpn_value = Some(value);
        Some((MidiControl::Nrpn(number), value))
    }
}

/// The messages that set `control` to `value`. Empty for a control that cannot show a value.
pub fn encode(control: MidiControl, is_wide: bool, channel: u8, value: u16) -> Vec<[u8; 3]> {
    let halves = |value: u16| [(value >> 7) as u8, (value & 0x7F) as u8];
    let cc = |cc: u8, value: u8| [CONTROL_CHANGE | channel, cc, value];
    let [high, low] = halves(value);
    match control {
        MidiControl::Note(note) => vec![[NOTE_ON | channel, note, low]],
        MidiControl::Cc(first) if is_wide => vec![cc(first, high), cc(first + LSB_OFFSET, low)],
        MidiControl::Cc(only) => vec![cc(only, low)],
        MidiControl::Nrpn(number) => {
            let [bank, index] = halves(number);
            vec![cc(NRPN_MSB, bank), cc(NRPN_LSB, index), cc(DATA_ENTRY, high), cc(DATA_ENTRY_LSB, low)]
        }
        // Mackie Control's motor faders are moved by pitch bend.
        MidiControl::PitchBend => vec![[PITCH_BEND | channel, low, high]],
        _ => Vec::new(),
    }
}
