//! `Parameters`: the value of every parameter in the show, by target.

use std::collections::BTreeMap;

use super::setlist_state::SetlistState;
use crate::{
    command::Global,
    setlist::{ParamRef, SetlistId, SetlistLibrary, TempoSource},
    stage_state::ParamState,
    time::{BEATS_PER_BAR, Beats, Seconds},
};

pub struct Parameters {
    /// One for each `Global`. They are shared by all setlists.
    globals: Vec<ParamState>,
    /// In the order of the library.
    pub setlists: Vec<SetlistState>,
    pub bus: SetlistState,
    /// How long the longest timed glide may still last. Until then, the scenes that do not play glide too.
    pub longest_glide: Seconds,
    /// By address, the positions of the macros that were touched in earlier setlists.
    pub carried_macros: BTreeMap<String, f64>,
    /// The audio gain, gate and latency as the config has them.
    pub audio_config: Vec<(Global, Option<f64>)>,
}

impl Parameters {
    pub fn new(SetlistLibrary { setlists, bus, .. }: &SetlistLibrary) -> Self {
        let declared = &setlists[0].stageless_params[..Global::ALL.len()];
        Self {
            globals: declared.iter().map(|param| ParamState::new(param, &param.default)).collect(),
            setlists: setlists.iter().map(SetlistState::new).collect(),
            bus: SetlistState::new(bus),
            longest_glide: Seconds(0.0),
            carried_macros: BTreeMap::new(),
            audio_config: Vec::new(),
        }
    }

    pub fn reload(&mut self, SetlistLibrary { setlists, bus, .. }: &SetlistLibrary, is_saved: bool) {
        self.setlists.iter_mut().zip(setlists).for_each(|(state, setlist)| state.reload(setlist, is_saved));
        self.setlists.extend(setlists[self.setlists.len()..].iter().map(SetlistState::new));
        self.bus.reload(bus, is_saved);
    }

    /// The state of a setlist, or of the master bus.
    pub fn setlist(&self, id: SetlistId) -> &SetlistState {
        if id == SetlistId::BUS { &self.bus } else { &self.setlists[id] }
    }

    pub fn setlist_mut(&mut self, id: SetlistId) -> &mut SetlistState {
        if id == SetlistId::BUS { &mut self.bus } else { &mut self.setlists[id] }
    }

    /// Every setlist's state, and then that of the master bus.
    pub fn setlists_mut(&mut self) -> impl Iterator<Item = &mut SetlistState> {
        self.setlists.iter_mut().chain([&mut self.bus])
    }

    /// The state that holds a `target` which was looked up in `setlist`.
    pub fn owner(&self, setlist: SetlistId, target: ParamRef) -> &SetlistState {
        self.setlist(if target.in_bus { SetlistId::BUS } else { setlist })
    }

    pub fn owner_mut(&mut self, setlist: SetlistId, target: ParamRef) -> &mut SetlistState {
        self.setlist_mut(if target.in_bus { SetlistId::BUS } else { setlist })
    }

    pub fn param_state(&self, setlist: SetlistId, target: ParamRef) -> &ParamState {
        target.global().map_or_else(|| self.owner(setlist, target).param_state(target), |global| self.global(global))
    }

    pub fn param_state_mut(&mut self, setlist: SetlistId, target: ParamRef) -> &mut ParamState {
        match target.global() {
            Some(global) => &mut self.globals[global as usize],
            None => self.owner_mut(setlist, target).param_state_mut(target),
        }
    }

    /// One of the parameters that every master bus has, by its address.
    pub fn of_bus(&self, address: &str) -> &ParamState {
        self.bus.param_state(self.bus.setlist.addresses[address])
    }

    /// Sets a number, and then the parameters of its preset.
    pub fn set_number(&mut self, setlist: SetlistId, target: ParamRef, number: f64, glide: Option<Seconds>) {
        self.allow_for(glide);
        let control = self.param_state_mut(setlist, target);
        control.glide_number(target.part.unwrap_or(0), number, glide);
        let choice = control.unmodulated(0) as usize;
        if let Some(stage) = self.owner_mut(setlist, target).stage_mut(target) {
            for (param, value) in stage.effect.preset(target.param, choice) {
                stage.params[*param].set(value);
            }
        }
    }

    /// Must be called for each timed glide that may outlast its scene.
    pub fn allow_for(&mut self, glide: Option<Seconds>) {
        self.longest_glide.0 = self.longest_glide.0.max(glide.map_or(0.0, |glide| glide.0));
    }

    pub fn global(&self, global: Global) -> &ParamState {
        &self.globals[global as usize]
    }

    /// A global as the last tick used it, after glide and modulation.
    pub fn value(&self, global: Global) -> f64 {
        self.global(global).value()
    }

    /// A global's set value.
    pub fn unmodulated(&self, global: Global) -> f64 {
        self.global(global).unmodulated(0)
    }

    pub fn bpm(&self) -> f64 {
        self.value(Global::Bpm)
    }

    pub fn tempo_source(&self) -> TempoSource {
        TempoSource::ALL[self.unmodulated(Global::Follow) as usize]
    }

    /// The length that a change waits for a multiple of, as `global` chooses it.
    pub fn quantum(&self, global: Global) -> Option<Beats> {
        [None, Some(Beats(1.0)), Some(Beats(BEATS_PER_BAR))][self.unmodulated(global) as usize]
    }

    pub fn set(&mut self, global: Global, value: f64) {
        self.globals[global as usize].set_number(0, value);
    }

    pub fn glide(&mut self, global: Global, value: f64, glide: Option<Seconds>) {
        self.globals[global as usize].glide_number(0, value, glide);
    }

    /// Sets a global without a glide.
    pub fn set_at_once(&mut self, global: Global, value: f64) {
        self.set(global, value);
        self.globals[global as usize].finish_glide();
    }

    /// Sets each global to the value that a file gives it, unless the file said the same `before`.
    pub fn apply_changes(&mut self, now: &[(Global, Option<f64>)], before: &[(Global, Option<f64>)]) {
        for setting in now.iter().filter(|setting| !before.contains(setting)) {
            if let (global, Some(value)) = *setting {
                self.set_at_once(global, value);
            }
        }
    }

    pub fn apply_audio_config(&mut self, audio_config: Vec<(Global, Option<f64>)>) {
        let before = std::mem::take(&mut self.audio_config);
        self.apply_changes(&audio_config, &before);
        self.audio_config = audio_config;
    }

    /// The controls that belong to no stage.
    pub fn outside_stages_mut(&mut self) -> impl Iterator<Item = &mut ParamState> {
        let setlists = self.setlists.iter_mut().chain([&mut self.bus]);
        self.globals.iter_mut().chain(setlists.flat_map(|state| &mut state.outside_stages))
    }

    pub fn all_mut(&mut self) -> impl Iterator<Item = &mut ParamState> {
        let setlists = self.setlists.iter_mut().chain([&mut self.bus]);
        self.globals.iter_mut().chain(setlists.flat_map(SetlistState::param_states_mut))
    }
}
