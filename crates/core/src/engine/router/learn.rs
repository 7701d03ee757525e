//! Maps the next control that moves.

use std::sync::Arc;

use crate::{
    command::{Arg, Global, split_knob},
    control::midi::Heard,
    engine::{
        Engine, Request,
        show_state::{Outcome, Refusal},
    },
    param::Kind,
    setlist::{Action, Led, Mapping, MidiControl, Mode},
};

/// What an encoder sends for one step. A knob never sends one value twice running.
const ENCODERS: [(u16, Mode); 4] =
    [(1, Mode::TwosComplement), (127, Mode::TwosComplement), (63, Mode::Offset), (65, Mode::Offset)];
const REPEAT_SECONDS: f64 = 1.0;

pub enum Lesson {
    /// Without a mode, one is chosen to suit the control.
    Waiting(Action, Option<Mode>),
    /// This was just learned, and is an encoder of that mode if it sends the value again in time.
    Unsure { mapping: Mapping, value: u16, mode: Mode, until: f64 },
}

impl Engine {
    /// Takes an address, and then a mode, `pickup`, or a value for a button to send. Without arguments it stops waiting.
    pub(crate) fn learn(&mut self, args: &[Arg]) -> Outcome {
        let (to, options) = match args {
            [Arg::Text(to), options @ ..] if !to.is_empty() => (to, options),
            [Arg::Number(0.0)] => return Ok(()),
            [] | [Arg::Text(_)] => {
                self.midi.lesson = None;
                return Ok(());
            }
            _ => return Err(Refusal::Takes("the address to map")),
        };
        let (mut action, mut mode) =
            (Action { to: to.clone(), range: None, mode: Mode::Absolute, value: None, pickup: false }, None);
        for option in options {
            let word = if let Arg::Text(word) = option { word.as_str() } else { "" };
            match Mode::NAMED.iter().find(|(name, _)| *name == word) {
                Some((_, named)) => mode = Some(*named),
                None if word == "pickup" => action.pickup = true,
                None => action.value = Some(option.clone()),
            }
        }
        action.check(self.setlist(), false)?;
        self.requests.push(Request::Say(format!("Learning `{to}`: move a control")));
        self.midi.lesson = Some(Lesson::Waiting(action, mode));
        Ok(())
    }

    pub(crate) fn forget(&mut self, args: &[Arg]) -> Outcome {
        match args {
            [Arg::Text(address), ..] => {
                let count = self.mappings.forget(address).map_err(Refusal::Because)?;
                self.midi.lesson = None;
                self.store_learned(format!("Forgot {count} of the learned mappings"));
                Ok(())
            }
            [Arg::Number(0.0)] => Ok(()),
            _ => Err(Refusal::Takes("the address whose learned mappings are to go, or `all`")),
        }
    }

    /// Whether the message is used up. The press that teaches a button does not also fire it.
    pub(crate) fn take_lesson(&mut self, port: &Arc<str>, channel: u8, heard: &Heard) -> bool {
        match self.midi.lesson.take() {
            Some(Lesson::Waiting(action, mode)) => match teacher(heard, &action, mode) {
                Some(control) => {
                    let port = Some(port.to_string()).filter(|port| !port.is_empty());
                    return self.finish_lesson(
                        Mapping { control, channel: Some(channel), port, action, led: Some(Led::PLAIN) },
                        mode,
                        heard.value,
                    );
                }
                None => self.midi.lesson = Some(Lesson::Waiting(action, mode)),
            },
            Some(Lesson::Unsure { mut mapping, value, mode, until }) if self.now <= until => {
                if (mapping.control, mapping.channel) != (heard.control, Some(channel)) || !mapping.is_for(port) {
                    self.midi.lesson = Some(Lesson::Unsure { mapping, value, mode, until });
                } else if heard.value == value {
                    mapping.action.mode = mode;
                    self.keep(mapping);
                }
            }
            _ => {}
        }
        false
    }

    fn finish_lesson(&mut self, mut mapping: Mapping, mode: Option<Mode>, value: u16) -> bool {
        let address = split_knob(&mapping.action.to).1;
        let setlist = self.setlist().clone();
        let target = self.target(address).or_else(|| setlist.target_in_any_scene(address));
        let kind = target.map(|target| &setlist.param(target).kind);
        let (is_cc, sends_one) = (matches!(mapping.control, MidiControl::Cc(_)), mapping.action.value.is_some());
        let is_button =
            matches!(mapping.control, MidiControl::Note(_) | MidiControl::Program(_)) || is_cc && value == 127;
        let usual =
            if is_button && !sends_one && matches!(kind, Some(Kind::Switch)) { Mode::Toggle } else { Mode::Absolute };
        mapping.action.mode = mode.filter(|mode| is_cc || !mode.needs_a_cc()).unwrap_or(usual);
        if matches!(mapping.control, MidiControl::Program(_))
            && !sends_one
            && Global::at(address).is_some_and(Global::counts_from_one)
        {
            mapping.control = MidiControl::Programs([0, 127]);
        }

        let turns = !sends_one && !matches!(kind, Some(Kind::Switch | Kind::Trigger { .. }));
        let encoder = ENCODERS.into_iter().find(|(step, _)| *step == value && is_cc && turns && mode.is_none());
        let until = self.now + REPEAT_SECONDS;
        self.midi.lesson = encoder.map(|(value, mode)| Lesson::Unsure { mapping: mapping.clone(), value, mode, until });
        self.keep(mapping);
        !turns || encoder.is_some()
    }

    fn keep(&mut self, mapping: Mapping) {
        let said = format!("Learned {mapping}");
        self.mappings.learned.retain(|other| !other.has_the_control_of(&mapping));
        self.mappings.learned.push(mapping);
        self.store_learned(said);
    }

    fn store_learned(&mut self, said: String) {
        self.requests.extend([Request::StoreLearned(self.mappings.learned.clone()), Request::Say(said)]);
    }
}

/// The control that a message comes from. Nothing for a release, or for what only prepares another message.
fn teacher(heard: &Heard, action: &Action, mode: Option<Mode>) -> Option<MidiControl> {
    let takes_programs = Global::at(&action.to).is_some_and(Global::counts_from_one);
    match (heard.control, heard.wide) {
        (_, Some((nrpn @ MidiControl::Nrpn(_), _))) => Some(nrpn),
        (MidiControl::Cc(98..=101 | 120..), _) => None,
        // A keyboard sends Bank Select before its program change. A button on those CCs sends 127.
        (MidiControl::Cc(0 | 32), _) if takes_programs && heard.value < 127 => None,
        (MidiControl::Cc(_), wide) if mode == Some(Mode::Cc14) => wide.map(|(first, _)| first),
        (MidiControl::Note(_) | MidiControl::Aftertouch(_), _) if heard.value == 0 => None,
        (control, _) => Some(control),
    }
}
