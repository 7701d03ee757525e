//! What setting or firing each `Global` does.

use super::{Engine, Request};
use crate::{command::Global, setlist::Leader};

impl Engine {
    pub(crate) fn set_global(&mut self, global: Global, number: f64) {
        match global {
            Global::Go => self.go(number as usize),
            Global::Cue => self.cue(number as usize),
            Global::Crossfade => self.crossfade(number),
            Global::Bpm => self.set_bpm(number),
            Global::Follow if number.round() >= f64::from(Leader::Link as u8) && !Leader::Link.is_built() => {
                self.requests.push(Request::Say(Leader::NO_LINK.into()));
            }
            _ => self.globals[global as usize].set_number(0, number),
        }
    }

    pub(crate) fn fire_global(&mut self, global: Global) {
        let (setlist, focus) = (self.current.setlist, self.focus());
        match global {
            Global::Clear => self.clear = true,
            Global::Tap => self.tap(),
            Global::Downbeat => self.downbeat(),
            Global::Earlier => self.nudge(1.0),
            Global::Later => self.nudge(-1.0),
            Global::Half => self.multiply_tempo(0.5),
            Global::Double => self.multiply_tempo(2.0),
            Global::Next => self.step_scene(1),
            Global::Previous => self.step_scene(-1),
            Global::NextSetlist => self.go_to_setlist(self.library.beside(setlist, 1)),
            Global::PreviousSetlist => self.go_to_setlist(self.library.beside(setlist, -1)),
            Global::Reset => {
                self.acts[setlist].reset(focus);
                self.requests.push(Request::Reset { setlist, scene: self.setlist().scenes[focus].name.clone() });
            }
            Global::Save | Global::SaveSetlist => {
                let only = (global == Global::Save).then_some(focus);
                let mut values = self.acts[setlist].set_values(only);
                values.values.retain(|value| !value.is_macro());
                let scene = only.map(|scene| self.setlist().scenes[scene].name.clone());
                self.requests.push(Request::Save { setlist, scene, values });
            }
            Global::Dismiss => self.requests.push(Request::Dismiss),
            Global::List => self.requests.push(Request::List(self.mappings.describe(self.setlist()))),
            Global::Refresh => self.requests.push(Request::Refresh),
            _ => {}
        }
    }
}
