//! All that a performer has set, by name: what a save writes, and what a later run goes on from.

mod v1;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
pub use v1::MemoryV1;

use super::{Engine, SetValues};
use crate::{
    command::{Global, MACROS},
    setlist::{Leader, SceneId},
};

/// A freeze is not among them, since a new run has no picture to hold.
const GLOBALS: [Global; 12] = [
    Global::Brightness,
    Global::Trails,
    Global::Reactivity,
    Global::Blackout,
    Global::Record,
    Global::Bpm,
    Global::Follow,
    Global::Gain,
    Global::Gate,
    Global::Latency,
    Global::Quantise,
    Global::Autopilot,
];

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Memory {
    pub master: MasterState,
    /// For each setlist of the show, in their order.
    pub setlists: Vec<SetValues>,
}

/// What belongs to no one setlist.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct MasterState {
    /// The setlist that plays, by its place among the show's.
    pub setlist: Option<usize>,
    scene: String,
    cue: Option<String>,
    /// By address.
    globals: BTreeMap<String, f64>,
    /// What the setlist and the config said of those, by which a later edit of either is noticed.
    in_files: Option<BTreeMap<String, f64>>,
    /// The position of each macro that has been touched, for the setlists to come.
    macros: BTreeMap<String, f64>,
}

impl Engine {
    /// A pad that is held counts as released.
    pub fn memory(&self) -> Memory {
        // A tempo that is followed changes all the time, and will be found again.
        let globals = GLOBALS.into_iter().filter(|global| *global != Global::Bpm || self.leader() == Leader::Manual);
        let lasting = |global: Global| Some((global.address().into(), self.globals[global as usize].lasting_number()?));
        let master = MasterState {
            setlist: Some(self.current.setlist),
            scene: self.library.scene(self.current).name.clone(),
            cue: self.cued().map(|cue| self.library.scene(cue).name.clone()),
            globals: globals.filter_map(lasting).collect(),
            in_files: Some(self.globals_in_files()),
            macros: self.macro_positions(self.current.setlist),
        };
        Memory { master, setlists: self.acts.iter().map(|act| act.set_values(None)).collect() }
    }

    fn globals_in_files(&self) -> BTreeMap<String, f64> {
        let written = self.setlist().timing.globals().into_iter().chain(self.trims.iter().copied());
        written.filter_map(|(global, value)| Some((global.address().into(), value?))).collect()
    }

    /// For before the first tick. A value that has changed in its file since wins, and what no longer exists is passed over.
    pub fn resume(&mut self, Memory { master, setlists }: &Memory) {
        for (act, values) in self.acts.iter_mut().zip(setlists) {
            for (target, value) in values.fit(&act.setlist).fitting {
                let control = act.control_mut(target);
                control.set(&value);
                control.arrive();
            }
        }
        if let Some((setlist, (act, values))) =
            master.setlist.and_then(|setlist| Some((setlist, self.acts.get(setlist).zip(setlists.get(setlist))?)))
        {
            let find = |name: &String| act.setlist.scene_after(&values.scenes, name);
            let usual = if setlist == self.current.setlist { self.current.scene } else { 0 };
            self.current = SceneId { setlist, scene: find(&master.scene).unwrap_or(usual) };
            self.changes.cue = master.cue.as_ref().and_then(find);
            self.take_timing(None);
        }
        let in_files = self.globals_in_files();
        for global in GLOBALS {
            let (address, were) = (global.address(), master.in_files.as_ref().unwrap_or(&in_files));
            let is_edited = in_files.get(address).is_some_and(|now| were.get(address) != Some(now));
            let is_able = |value: &&f64| {
                global != Global::Follow || Leader::ALL.get(**value as usize).is_some_and(|leader| leader.is_built())
            };
            if let Some(value) = master.globals.get(address).filter(is_able).filter(|_| !is_edited) {
                self.set_at_once(global, *value);
            }
        }
        self.macros = master.macros.clone().into_iter().filter(|(address, _)| address.starts_with(MACROS)).collect();
    }
}
