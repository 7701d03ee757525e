//! Pads that are held down: what each press changed, so that its release can undo that in any scene or setlist.

use std::sync::Arc;

use crate::{
    command::{ENVELOPES, Global},
    engine::{Engine, setlist_state::SetlistState, show_state::Outcome},
    setlist::{MidiControl, Target},
};

/// A control that can be pressed and released.
#[derive(Clone, PartialEq)]
pub enum Pad {
    Midi { port: Arc<str>, channel: u8, control: MidiControl },
    Osc { address: String },
}

#[derive(Default)]
pub struct Holds {
    held: Vec<(Pad, Held)>,
    presses: u64,
}

/// Scenes and envelopes go by name, and parameters keep their own record, so that a hold outlasts a reload.
enum Held {
    /// The number of the press, by which each parameter knows the value to go back to.
    Values(u64),
    Envelope {
        setlist: usize,
        name: String,
        pitch: Option<f64>,
    },
    /// `/scene/go` or `/scene/cue`, the scene that it named before, and the one that it names while held.
    Scene {
        global: Global,
        setlist: usize,
        found: Option<String>,
        pressed: Option<String>,
    },
}

impl Engine {
    /// Does `press`, which sets `target`, and undoes it when `pad` is released. Without a pad it lasts.
    pub(crate) fn while_held(
        &mut self,
        pad: Option<&Pad>,
        target: Target,
        press: impl FnOnce(&mut Self) -> Outcome,
    ) -> Outcome {
        let (Some(pad), setlist) = (pad, self.current.setlist) else { return press(self) };
        let held = if let Some(global @ (Global::Go | Global::Cue)) = target.global() {
            let found = self.scene_named_by(global);
            press(self)?;
            Held::Scene { global, setlist, found, pressed: self.scene_named_by(global) }
        } else {
            let reached = self.acts[setlist].reached_by(target);
            let before: Vec<_> = reached.iter().map(|(target, _)| self.control(*target).setting()).collect();
            press(self)?;
            self.holds.presses += 1;
            let number = self.holds.presses;
            for ((target, is_direct), found) in reached.into_iter().zip(before) {
                let control = self.control_in(setlist, target);
                if is_direct || control.whole_value() != found.value {
                    control.hold(number, target.part, found);
                }
            }
            Held::Values(number)
        };
        self.holds.held.push((pad.clone(), held));
        Ok(())
    }

    /// Notes that `pad` has fired the trigger `target`, if that is an envelope's.
    pub(crate) fn hold_envelope(&mut self, pad: &Pad, target: Target, pitch: Option<f64>) {
        if let Some(name) = self.control(target).param.name.strip_prefix(ENVELOPES) {
            let held = Held::Envelope { setlist: self.current.setlist, name: name.into(), pitch };
            self.holds.held.push((pad.clone(), held));
        }
    }

    /// Lets go of all that the chosen pads hold.
    pub(crate) fn release(&mut self, is_released: impl Fn(&Pad) -> bool) {
        let released: Vec<_> = self.holds.held.extract_if(.., |(pad, _)| is_released(pad)).collect();
        for (_, held) in released.into_iter().rev() {
            match held {
                Held::Values(press) => {
                    let controls =
                        self.globals.iter_mut().chain(self.acts.iter_mut().flat_map(SetlistState::controls_mut));
                    controls.for_each(|control| control.release(press));
                }
                Held::Envelope { setlist, name, pitch } => {
                    let act = &mut self.acts[setlist];
                    if let Some(signal) = act.setlist.signal(&name) {
                        act.signals.envelope(signal).let_go(pitch);
                    }
                }
                Held::Scene { global, setlist, found, pressed } => {
                    if setlist == self.current.setlist && self.scene_named_by(global) == pressed {
                        match found.and_then(|name| self.setlist().find_scene(&name)) {
                            Some(scene) => self.set_global(global, scene as f64),
                            None if global == Global::Cue => self.drop_cue(),
                            None => {}
                        }
                    }
                }
            }
        }
    }

    fn scene_named_by(&self, global: Global) -> Option<String> {
        let scene = if global == Global::Go { self.changes.waiting.unwrap_or(self.current) } else { self.cued()? };
        Some(self.library.scene(scene).name.clone())
    }
}
