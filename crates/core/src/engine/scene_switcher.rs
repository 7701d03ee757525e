//! Decides which scene plays: by command, on the beat, by the crossfader or by the autopilot.

use std::collections::BTreeMap;

use super::{
    Engine,
    mixer::{Hand, SETTLING_SECONDS},
    tempo::ROUNDING,
};
use crate::{
    command::Global,
    param::Value,
    setlist::{Fade, SceneId, Timing},
    stage_state::state::StageState,
    time::{BEATS_PER_BAR, Span},
};

/// A change that is asked for this many seconds after its beat was meant for that beat.
const GRACE: f64 = 0.06;
/// The seconds in which the picture follows a crossfader that has reached its end.
const LAST_STRETCH: f64 = 0.1;
/// For a setlist that has no `hold` at all.
const USUAL_HOLD: Span = Span::Beats(64.0);

#[derive(Default)]
pub struct Changes {
    /// A scene of the current setlist.
    pub cue: Option<usize>,
    /// A change that waits for its beat or bar.
    pub waiting: Option<SceneId>,
    /// The share of its `hold` for which the autopilot has stayed in the scene.
    stayed: f64,
}

impl Engine {
    /// The scene that `/fx` reaches: the one that plays, or that is arriving by any kind of fade.
    pub(crate) fn focus(&self) -> usize {
        self.changes.cue.filter(|_| self.setting(Global::Crossfade) > 0.0).unwrap_or(self.current.scene)
    }

    /// The scene that waits for its beat, or else the cued one, or else the next.
    pub(crate) fn coming(&self) -> Option<SceneId> {
        let next = self.changes.cue.unwrap_or((self.current.scene + 1) % self.setlist().scenes.len());
        Some(self.changes.waiting.unwrap_or(self.sibling(next))).filter(|scene| !self.mixer.plays(*scene))
    }

    pub fn cued(&self) -> Option<SceneId> {
        self.changes.cue.map(|cue| self.sibling(cue))
    }

    fn sibling(&self, scene: usize) -> SceneId {
        SceneId { scene, ..self.current }
    }

    /// The beats that a change waits for a multiple of.
    fn quantum(&self) -> Option<f64> {
        [None, Some(1.0), Some(BEATS_PER_BAR)][self.setting(Global::Quantise) as usize]
    }

    pub(crate) fn go(&mut self, scene: usize) {
        self.ask_for(self.sibling(scene));
    }

    /// Steps through the scenes, wrapping at the ends.
    pub(crate) fn step_scene(&mut self, step: isize) {
        let from = self.changes.waiting.unwrap_or(self.current);
        let count = self.library.setlists[from.setlist].scenes.len() as isize;
        self.ask_for(SceneId { scene: (from.scene as isize + step).rem_euclid(count) as usize, ..from });
    }

    pub(crate) fn go_to_setlist(&mut self, setlist: usize) {
        if setlist != self.current.setlist {
            self.ask_for(SceneId { setlist, scene: 0 });
        }
    }

    fn ask_for(&mut self, scene: SceneId) {
        let late = |quantum: f64| (self.beats.beat + ROUNDING).rem_euclid(quantum) * 60.0 / self.bpm();
        if self.quantum().is_some_and(|quantum| late(quantum) > GRACE) {
            self.changes.waiting = Some(scene);
        } else {
            self.enter(scene, self.library.scene(scene).fade);
        }
    }

    fn enter(&mut self, scene: SceneId, fade: Fade) {
        self.changes.waiting = None;
        if scene == self.current {
            return;
        }
        let left = std::mem::replace(&mut self.current, scene);
        let by_hand = self.setting(Global::Crossfade) > 0.0;
        if by_hand || left.setlist != scene.setlist || self.changes.cue == Some(scene.scene) {
            self.changes.cue = None;
        }
        self.set_at_once(Global::Crossfade, 0.0);
        self.changes.stayed = 0.0;
        self.mixer.turn(fade);
        if left.setlist != scene.setlist {
            self.take_up_setlist(left.setlist);
        }
    }

    /// The master section and the macros stay with the performer, and so does a tempo that the setlist leaves open.
    fn take_up_setlist(&mut self, left: usize) {
        self.macros = self.macro_positions(left);
        self.acts[self.current.setlist].catch_up(&self.macros);
        self.take_timing(None);
    }

    /// Those of all the macros that are touched, while `setlist` plays.
    pub(crate) fn macro_positions(&self, setlist: usize) -> BTreeMap<String, f64> {
        let mut positions = self.macros.clone();
        for control in self.acts[setlist].macros() {
            match control.lasting_value() {
                Some(Value::Number(position)) => positions.insert(control.param.name.clone(), position),
                _ => positions.remove(&control.param.name),
            };
        }
        positions
    }

    /// Takes what the setlist says of time, where that differs from `before`.
    pub(crate) fn take_timing(&mut self, before: Option<&Timing>) {
        for setting @ (global, value) in self.setlist().timing.globals() {
            if let Some(value) = value.filter(|_| before.is_none_or(|before| !before.globals().contains(&setting))) {
                self.set_at_once(global, value);
            }
        }
    }

    /// A glide for a change of aim that the performer's hand makes, no faster than any fade that is under way.
    fn settling(&self) -> Fade {
        Fade { length: Span::Seconds(self.mixer.left(self.bpm()).max(SETTLING_SECONDS)), melt: false }
    }

    pub(crate) fn cue(&mut self, scene: usize) {
        if self.changes.cue.replace(scene) != Some(scene) && self.global(Global::Crossfade) > 0.0 {
            self.mixer.turn(self.settling());
        }
    }

    pub(crate) fn drop_cue(&mut self) {
        if self.changes.cue.take().is_some() && self.global(Global::Crossfade) > 0.0 {
            self.mixer.turn(self.settling());
        }
        self.set_at_once(Global::Crossfade, 0.0);
    }

    /// At the end of its travel the cued scene takes over, and the fader is back at the start with nothing cued.
    pub(crate) fn crossfade(&mut self, travel: f64) {
        match self.cued().filter(|cue| *cue != self.current) {
            Some(cue) if travel >= 1.0 => {
                self.enter(
                    cue,
                    Fade {
                        length: Span::Seconds(self.mixer.left(self.bpm()).max(LAST_STRETCH)),
                        melt: self.library.scene(cue).fade.melt,
                    },
                );
            }
            Some(_) => self.globals[Global::Crossfade as usize].set_number(0, travel),
            None => self.globals[Global::Crossfade as usize].set_number(0, 0.0),
        }
    }

    pub(crate) fn change_scenes(&mut self, dt: f64, drawable: impl Fn(SceneId) -> bool) {
        if let Some(scene) =
            self.changes.waiting.filter(|_| self.quantum().is_none_or(|quantum| self.beats.began(quantum)))
        {
            self.enter(scene, self.library.scene(scene).fade);
        }
        if self.setting(Global::Freeze) > 0.0 {
            return;
        }
        self.fly(dt);
        let travel = self.globals[Global::Crossfade as usize].smoothed(dt);
        let cue = self.cued().filter(|_| travel > 0.0);
        let hand = cue.map(|scene| Hand { scene, travel, melt: self.library.scene(scene).fade.melt });
        let has_begun = !self.mixer.active_scenes.is_empty();
        self.mixer.step(self.current, hand, dt, self.bpm(), drawable);
        for active in self.mixer.active_scenes.iter().filter(|active| has_begun && active.start.is_some()) {
            self.acts[active.scene.setlist].scenes[active.scene.scene].iter_mut().for_each(StageState::enter);
        }
    }

    fn hold(&self) -> Option<Span> {
        let scenes = &self.setlist().scenes;
        scenes[self.current.scene].hold.or(scenes.iter().all(|scene| scene.hold.is_none()).then_some(USUAL_HOLD))
    }

    /// The autopilot, which waits while the performer is changing scenes.
    fn fly(&mut self, dt: f64) {
        if self.setting(Global::Autopilot) == 0.0 {
            self.changes.stayed = 0.0;
            return;
        }
        let is_over = match self.hold() {
            // Ending on a beat keeps the changes in time with music whose tempo wanders.
            Some(Span::Beats(beats)) if beats.fract() == 0.0 => {
                (1.0 - self.changes.stayed) * beats < 0.5 && self.beats.began(1.0)
            }
            _ => self.changes.stayed >= 1.0 - ROUNDING,
        };
        if is_over && self.changes.waiting.is_none() && self.setting(Global::Crossfade) == 0.0 {
            self.step_scene(1);
        }
        self.changes.stayed += self.hold().map_or(0.0, |hold| dt / hold.seconds(self.bpm()));
    }
}
