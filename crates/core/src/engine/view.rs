//! The instrument at one moment, as plain data for other threads.

use std::{collections::HashMap, sync::Arc};

use super::{Control, Engine, readback::as_args, router::Mapped};
use crate::{
    analysis::SPECTRUM_BARS,
    command::{Arg, Global},
    param::Value,
    setlist::{SceneId, Setlist, SetlistLibrary, Target},
};

pub struct View {
    pub library: Arc<SetlistLibrary>,
    pub current: SceneId,
    /// The scene that `/fx` reaches.
    pub focus: usize,
    pub tick: u64,
    /// What controllers are told.
    values: HashMap<String, Vec<Arg>>,
    /// Where modulation has taken each number that it moves.
    pub moving: Vec<(Target, f64)>,
    /// The scenes that are alive, and their shares of the picture.
    pub shares: Vec<(SceneId, f64)>,
    pub waiting: Option<SceneId>,
    /// The address that waits for a MIDI control.
    pub learning: Option<String>,
    pub mapped: Vec<Mapped>,
    pub spectrum: [f32; SPECTRUM_BARS],
    whole: Option<Whole>,
}

/// All that is set in a setlist.
struct Whole {
    own: Vec<Value>,
    /// By scene, stage and parameter.
    scenes: Vec<Vec<Vec<Value>>>,
}

impl Engine {
    /// A `whole` view knows the scenes that are not playing too.
    pub fn view(&self, whole: bool) -> View {
        let (focus, act) = (self.focus(), &self.acts[self.current.setlist]);
        let moved = |target: Target| {
            let (control, part) = (self.control(target), target.part.unwrap_or(0));
            // An untouched macro's own value is not where it is shown to stand.
            (target, control.part(part) + self.as_set(target) - control.as_set(part))
        };
        let set = |controls: &[Control]| controls.iter().map(Control::whole_value).collect::<Vec<_>>();
        let scenes = act
            .scenes
            .iter()
            .map(|stages| stages.iter().chain(&act.master).map(|stage| set(&stage.controls)).collect());
        View {
            library: self.library.clone(),
            current: self.current,
            focus,
            tick: self.ticks,
            values: self.report().into_iter().collect(),
            moving: act.setlist.scenes[focus].modulations.iter().map(|modulation| moved(modulation.target)).collect(),
            shares: self.mixer.active_scenes.iter().map(|active| (active.scene, active.weight)).collect(),
            waiting: self.changes.waiting,
            learning: self.midi.learning(),
            mapped: self.mapped(),
            spectrum: self.plan.sound.spectrum,
            whole: whole.then(|| Whole { own: set(&act.own), scenes: scenes.collect() }),
        }
    }
}

impl View {
    pub fn setlist(&self) -> &Setlist {
        &self.library.setlists[self.current.setlist]
    }

    /// Whether both have the same addresses with the same declarations.
    pub fn is_laid_out_as(&self, other: &Self) -> bool {
        std::ptr::eq(self.setlist(), other.setlist()) && self.focus == other.focus
    }

    /// Those of the current scene and outside scenes.
    pub fn values(&self) -> impl Iterator<Item = (&String, &Vec<Arg>)> {
        self.values.iter()
    }

    pub fn value(&self, address: &str) -> Option<Vec<Arg>> {
        self.values.get(address).cloned().or_else(|| {
            let (Whole { own, scenes }, target) = (self.whole.as_ref()?, self.setlist().target(self.focus, address)?);
            let value = match target.stage {
                Some(stage) => &scenes[target.scene][stage][target.param],
                None => &own[target.param.checked_sub(Global::ALL.len())?],
            };
            as_args(self.setlist().param(target), target.part, value.clone())
        })
    }
}
