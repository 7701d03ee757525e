//! `SetlistState`: the parameter values, stage states and signals of one setlist.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use super::signals::Signals;
use crate::{
    analysis::Band,
    command::{Global, MACROS},
    param::ParamValue,
    setlist::{Addresses, ParamRef, SceneId, Setlist, Signal, SignalKind, Stage},
    stage_state::{ParamState, StageState},
};

pub struct SetlistState {
    pub setlist: Arc<Setlist>,
    /// The envelopes' triggers, the macros and the modulation depths: what follows every `Global` in
    /// `Setlist::stageless_params`.
    pub outside_stages: Vec<ParamState>,
    /// Each scene's own stages.
    pub scenes: Vec<Vec<StageState>>,
    /// The master chain, which all scenes share.
    pub master: Vec<StageState>,
    pub signals: Signals,
}

impl SetlistState {
    pub fn new(setlist: &Arc<Setlist>) -> Self {
        let declared = &setlist.stageless_params[Global::ALL.len()..];
        let states = |stages: &[Stage]| stages.iter().map(StageState::new).collect();
        Self {
            setlist: setlist.clone(),
            outside_stages: declared.iter().map(|param| ParamState::new(param, &param.default)).collect(),
            scenes: setlist.scenes.iter().map(|scene| states(&scene.stages[..scene.own_stage_count()])).collect(),
            master: states(setlist.master()),
            signals: Signals::new(&setlist.signals),
        }
    }

    /// Takes another version of the setlist. A set value stays, unless it has changed in the file and not by a save.
    pub fn reload(&mut self, setlist: &Arc<Setlist>, is_saved: bool) {
        if Arc::ptr_eq(&self.setlist, setlist) {
            return;
        }
        let mut old = std::mem::replace(self, Self::new(setlist));
        let before = old.setlist.clone();
        let inherit = |states: &mut [StageState], stages: &[Stage], olds: &mut [StageState], old_stages: &[Stage]| {
            for (state, stage) in states.iter_mut().zip(stages) {
                if let Some((old, _)) = olds.iter_mut().zip(old_stages).find(|(_, was)| stage.continues(was)) {
                    state.carry_over(old, is_saved);
                }
            }
        };
        let mut tables = vec![(&setlist.addresses, &before.addresses)];
        for (index, was) in before.scenes.iter().enumerate() {
            let Some(successor) = setlist.successor(&before, index) else { continue };
            let scene = &setlist.scenes[successor];
            inherit(&mut self.scenes[successor], &scene.stages, &mut old.scenes[index], &was.stages);
            tables.push((&scene.addresses, &was.addresses));
        }
        inherit(&mut self.master, setlist.master(), &mut old.master, before.master());
        for (addresses, old_addresses) in tables {
            for (target, address) in outside_stages(addresses) {
                let Some(was) = old_addresses.get(address) else { continue };
                let [now, was] = [target, *was].map(|target| target.param - Global::ALL.len());
                self.outside_stages[now].carry_over(&old.outside_stages[was], is_saved);
            }
        }
        self.signals.inherit(&setlist.signals, &old.signals, &before.signals);
    }

    pub fn bands(&self) -> impl Iterator<Item = Band> {
        let band = |signal: &Signal| if let SignalKind::Band(band) = signal.kind { Some(band) } else { None };
        self.setlist.signals.iter().filter_map(band)
    }

    /// A scene's stages are numbered on into the master chain.
    pub fn stage(&self, target: ParamRef) -> Option<&StageState> {
        let (own, stage) = (&self.scenes[target.scene], target.stage?);
        Some(own.get(stage).unwrap_or_else(|| &self.master[stage - own.len()]))
    }

    pub fn stage_mut(&mut self, target: ParamRef) -> Option<&mut StageState> {
        self.scenes[target.scene].iter_mut().chain(&mut self.master).nth(target.stage?)
    }

    /// A scene's own stages, and then the master chain.
    pub fn stages_mut(&mut self, scene: SceneId) -> impl Iterator<Item = &mut StageState> {
        self.scenes[scene.scene].iter_mut().chain(&mut self.master)
    }

    /// Starts a scene's own stages afresh. Their set values stay.
    pub fn restart(&mut self, scene: SceneId) {
        self.scenes[scene.scene].iter_mut().for_each(StageState::enter);
    }

    /// `target` must not be a `Global`.
    pub fn param_state(&self, target: ParamRef) -> &ParamState {
        match self.stage(target) {
            Some(stage) => &stage.params[target.param],
            None => &self.outside_stages[target.param - Global::ALL.len()],
        }
    }

    pub fn param_state_mut(&mut self, target: ParamRef) -> &mut ParamState {
        match target.stage {
            Some(stage) => match stage.checked_sub(self.scenes[target.scene].len()) {
                Some(in_master) => &mut self.master[in_master].params[target.param],
                None => &mut self.scenes[target.scene][stage].params[target.param],
            },
            None => &mut self.outside_stages[target.param - Global::ALL.len()],
        }
    }

    /// Sets a number, and then the parameters of its preset, or a macro's targets in every scene.
    pub fn set_number(&mut self, target: ParamRef, number: f64) {
        let control = self.param_state_mut(target);
        control.set_number(target.part.unwrap_or(0), number);
        let (number, setlist) = (control.unmodulated(0), self.setlist.clone());
        if let Some(stage) = target.stage {
            let effect = &setlist.scenes[target.scene].stages[stage].effect;
            for (param, value) in effect.preset(target.param, number as usize) {
                self.param_state_mut(ParamRef { param: *param, ..target }).set(value);
            }
        } else {
            for to in setlist.macro_targets(target) {
                self.set_number(to.target, to.range.value_between(to.ends, number));
            }
        }
    }

    /// The parameters that setting `target` may change, each with whether it certainly does. That holds for `target`
    /// and a macro's targets, and not for the others in their stages, which a preset may set.
    pub fn affected_by(&self, target: ParamRef) -> Vec<(ParamRef, bool)> {
        let macro_targets = self.setlist.macro_targets(target).map(|to| to.target).filter(|_| target.stage.is_none());
        let mut affected = BTreeMap::new();
        for direct in macro_targets.chain([target]) {
            // Only a choice has presets, and a choice has no parts.
            let stage = self.stage(direct).filter(|_| direct.part.is_none());
            for param in 0..stage.map_or(0, |stage| stage.params.len()) {
                affected.entry(ParamRef { param, ..direct }).or_insert(false);
            }
            affected.insert(direct, true);
        }
        affected.into_iter().collect()
    }

    pub fn param_states_mut(&mut self) -> impl Iterator<Item = &mut ParamState> {
        let stages = self.scenes.iter_mut().flatten().chain(&mut self.master);
        stages.flat_map(|stage| &mut stage.params).chain(&mut self.outside_stages)
    }

    pub fn macros(&self) -> impl Iterator<Item = &ParamState> {
        self.outside_stages.iter().filter(|control| control.param.name.starts_with(MACROS))
    }

    /// Takes over the macros' `positions` from another setlist. A macro without a position becomes untouched.
    pub fn adopt_macros(&mut self, positions: &BTreeMap<String, f64>) {
        for address in self.macros().map(|control| control.param.name.clone()).collect::<Vec<_>>() {
            let knob = self.setlist.addresses[&address];
            match positions.get(&address) {
                Some(position)
                    if self.param_state(knob).value_after_release() == Some(ParamValue::Number(*position)) => {}
                Some(position) => self.set_number(knob, *position),
                None => self.param_state_mut(knob).reset(),
            }
        }
    }

    /// For an untouched macro, the position at which it would give its first target in the scene its present value.
    pub fn resting_position(&self, knob: ParamRef) -> Option<f64> {
        let untouched = knob.stage.is_none() && !self.param_state(knob).is_set();
        let first = self.setlist.scenes[knob.scene].macros.iter().find(|to| untouched && to.global == knob.param)?;
        let value = self.param_state(first.target).unmodulated(first.target.part.unwrap_or(0));
        Some(first.range.position_between(first.ends, value))
    }

    /// Puts one parameter back to the file's value. A macro becomes untouched, and its targets are reset too.
    pub fn reset_param(&mut self, target: ParamRef) {
        self.param_state_mut(target).reset();
        if target.stage.is_none() {
            let setlist = self.setlist.clone();
            setlist.macro_targets(target).for_each(|to| self.param_state_mut(to.target).reset());
        }
    }

    /// Puts a scene, and what all scenes share, back to the file's values. The scene's macros become untouched, so that
    /// each scene shows them at the position of its own values.
    pub fn reset_scene(&mut self, id: SceneId) {
        self.stages_mut(id).flat_map(|stage| &mut stage.params).for_each(ParamState::reset);
        let setlist = self.setlist.clone();
        let macros = setlist.scenes[id.scene].macros.iter().map(|to| ParamRef::stageless(to.global));
        for target in depths(&setlist.scenes[id.scene].addresses).chain(depths(&setlist.addresses)).chain(macros) {
            self.param_state_mut(target).reset();
        }
    }
}

/// The macros, envelopes and depths among the `addresses`, in the order in which they were declared.
pub fn outside_stages(addresses: &Addresses) -> BTreeSet<(ParamRef, &String)> {
    let targets = addresses.iter().map(|(address, target)| (*target, address));
    targets.filter(|(target, _)| target.stage.is_none() && target.global().is_none()).collect()
}

/// The depth parameters of the modulations that have an id.
fn depths(addresses: &Addresses) -> impl Iterator<Item = ParamRef> {
    addresses.iter().filter(|(address, _)| address.starts_with("/mod/")).map(|(_, target)| *target)
}
