//! `Parameters`: the value of every parameter in the show, by target.

use std::{collections::BTreeMap, sync::Arc};

use super::setlist_state::SetlistState;
use crate::{
    command::Global,
    param::ParamValue,
    setlist::{ParamRef, Setlist, SetlistId, TempoSource},
    stage_state::ParamState,
};

#[derive(Default)]
pub struct Parameters {
    /// One for each `Global`. They are shared by all setlists.
    globals: Vec<ParamState>,
    /// In the order of the library.
    pub setlists: Vec<SetlistState>,
    /// By address, the positions of the macros that were touched in earlier setlists.
    pub carried_macros: BTreeMap<String, f64>,
    /// The audio gain, gate and latency as the config has them.
    pub audio_config: Vec<(Global, Option<f64>)>,
}

impl Parameters {
    pub fn new(setlists: &[Arc<Setlist>]) -> Self {
        let declared = &setlists[0].stageless_params[..Global::ALL.len()];
        let globals = declared.iter().map(|param| ParamState::new(param, &param.default)).collect();
        Self { globals, setlists: setlists.iter().map(SetlistState::new).collect(), ..Self::default() }
    }

    pub fn reload(&mut self, setlists: &[Arc<Setlist>], is_saved: bool) {
        self.setlists.iter_mut().zip(setlists).for_each(|(state, setlist)| state.reload(setlist, is_saved));
        self.setlists.extend(setlists[self.setlists.len()..].iter().map(SetlistState::new));
    }

    pub fn param_state(&self, setlist: SetlistId, target: ParamRef) -> &ParamState {
        target.global().map_or_else(|| self.setlists[setlist].param_state(target), |global| self.global(global))
    }

    pub fn param_state_mut(&mut self, setlist: SetlistId, target: ParamRef) -> &mut ParamState {
        match target.global() {
            Some(global) => &mut self.globals[global as usize],
            None => self.setlists[setlist].param_state_mut(target),
        }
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

    pub fn set(&mut self, global: Global, value: f64) {
        self.globals[global as usize].set_number(0, value);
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

    /// The globals and the macros keep their values across setlists, except for the timing that the new one states.
    pub fn change_setlist(&mut self, from: SetlistId, to: SetlistId) {
        self.carried_macros = self.macro_positions(from);
        self.setlists[to].adopt_macros(&self.carried_macros);
        self.apply_changes(&self.setlists[to].setlist.timing.globals(), &[]);
    }

    /// By address, the position of every macro that is touched while `current` plays.
    pub fn macro_positions(&self, current: SetlistId) -> BTreeMap<String, f64> {
        let mut positions = self.carried_macros.clone();
        for control in self.setlists[current].macros() {
            match control.value_after_release() {
                Some(ParamValue::Number(position)) => positions.insert(control.param.name.clone(), position),
                _ => positions.remove(&control.param.name),
            };
        }
        positions
    }

    /// The controls that belong to no stage.
    pub fn outside_stages_mut(&mut self) -> impl Iterator<Item = &mut ParamState> {
        self.globals.iter_mut().chain(self.setlists.iter_mut().flat_map(|state| &mut state.outside_stages))
    }

    pub fn all_mut(&mut self) -> impl Iterator<Item = &mut ParamState> {
        self.globals.iter_mut().chain(self.setlists.iter_mut().flat_map(SetlistState::param_states_mut))
    }
}
