//! Reads one channel's messages, and joins those that carry 14 bits between them.

use crate::{
    engine::router::tracker::Gesture,
    setlist::{Mapping, MidiControl, Mode},
};

pub const NOTE_ON: u8 = 0x90;
pub const CONTROL_CHANGE: u8 = 0xB0;
pub const PITCH_BEND: u8 = 0xE0;
pub const DATA_ENTRY: u8 = 6;
/// How much higher the CC with a value's low 7 bits is.
pub const LOW_BITS: u8 = 32;
pub const NRPN_LOW: u8 = 98;
pub const NRPN_HIGH: u8 = 99;
pub const MAX_WIDE: u16 = 16383;

/// What a message may mean. Only a mapping can say whether a CC is half of a pair.
pub struct Heard {
    pub control: MidiControl,
    pub value: u16,
    /// As a 14-bit control.
    pub wide: Option<(MidiControl, u16)>,
}

#[derive(Default)]
pub struct Decoder {
    /// The last value of each CC under 32.
    high_bits: [Option<u8>; LOW_BITS as usize],
    /// The high and the low bits of the selected NRPN, and its value.
    nrpn: [Option<u8>; 2],
    data: Option<u16>,
}

fn join(high: u8, low: u8) -> u16 {
    u16::from(high) << 7 | u16::from(low)
}

impl Decoder {
    pub fn decode(&mut self, [status, first, second]: [u8; 3]) -> Heard {
        let (control, value, wide) = match status & 0xF0 {
            0x80 => (MidiControl::Note(first), 0, None),
            NOTE_ON => (MidiControl::Note(first), second, None),
            0xA0 => (MidiControl::Aftertouch(Some(first)), second, None),
            CONTROL_CHANGE => {
                (MidiControl::Cc(first), second, self.nrpn(first, second).or_else(|| self.pair(first, second)))
            }
            0xC0 => (MidiControl::Program(first), 127, None),
            0xD0 => (MidiControl::Aftertouch(None), first, None),
            _ => (MidiControl::PitchBend, second, Some((MidiControl::PitchBend, join(second, first)))),
        };
        Heard { control, value: value.into(), wide }
    }

    /// The high bits count at once, since many controllers leave the low ones out.
    fn pair(&mut self, cc: u8, value: u8) -> Option<(MidiControl, u16)> {
        if let Some(high) = self.high_bits.get_mut(usize::from(cc)) {
            *high = Some(value);
            return Some((MidiControl::Cc(cc), join(value, 0)));
        }
        Some((MidiControl::Cc(cc - LOW_BITS), join((*self.high_bits.get(usize::from(cc - LOW_BITS))?)?, value)))
    }

    fn nrpn(&mut self, cc: u8, value: u8) -> Option<(MidiControl, u16)> {
        let before = self.nrpn;
        match cc {
            NRPN_HIGH => self.nrpn[0] = Some(value),
            NRPN_LOW => self.nrpn[1] = Some(value),
            // A registered parameter takes data entry over.
            100 | 101 => self.nrpn = [None; 2],
            _ => {}
        }
        self.data = self.data.filter(|_| self.nrpn == before);
        let number = Some(join(self.nrpn[0]?, self.nrpn[1]?)).filter(|number| *number != MAX_WIDE)?;
        let data = match cc {
            DATA_ENTRY => join(value, 0),
            38 => self.data? & !0x7F | u16::from(value),
            96 => (self.data? + 1).min(MAX_WIDE),
            97 => self.data?.saturating_sub(1),
            _ => return None,
        };
        self.data = Some(data);
        Some((MidiControl::Nrpn(number), data))
    }
}

pub fn is_wide(mapping: &Mapping) -> bool {
    mapping.action.mode == Mode::Cc14 || matches!(mapping.control, MidiControl::Nrpn(_) | MidiControl::PitchBend)
}

impl Heard {
    /// What the message is to a mapping, if anything.
    pub fn gesture(&self, mapping: &Mapping) -> Option<Gesture> {
        let velocity = f64::from(self.value) / 127.0;
        match (mapping.control, self.control) {
            _ if is_wide(mapping) => {
                let (_, value) = self.wide.filter(|(control, _)| *control == mapping.control)?;
                Some(Gesture::Level { value: value.into(), most: MAX_WIDE.into() })
            }
            (MidiControl::Notes([lowest, highest]), MidiControl::Note(key))
            | (MidiControl::Programs([lowest, highest]), MidiControl::Program(key)) => (lowest..=highest)
                .contains(&key)
                .then(|| Gesture::Key { nth: key - lowest, last: highest - lowest, velocity }),
            (mapped, heard) if mapped != heard => None,
            (MidiControl::Note(_) | MidiControl::Program(_), _) => Some(Gesture::Press(velocity)),
            _ => Some(
                mapping
                    .action
                    .mode
                    .steps(self.value)
                    .map_or(Gesture::Level { value: self.value.into(), most: 127.0 }, Gesture::Turn),
            ),
        }
    }
}
