//! One setlist in play: what was set in its scenes, its macros and its signals.

use std::{collections::BTreeMap, sync::Arc};

use super::signals::Signals;
use crate::{
    analysis::Band,
    command::{Global, MACROS},
    param::Value,
    setlist::{Addresses, Follows, Setlist, Stage, Target},
    stage_state::{control::Control, state::StageState},
};

pub struct SetlistState {
    pub setlist: Arc<Setlist>,
    /// The setlist's `globals` that come after every `Global`.
    pub own: Vec<Control>,
    /// Each scene's own stages.
    pub scenes: Vec<Vec<StageState>>,
    /// Those of the setlist's `post`, which all scenes share.
    pub master: Vec<StageState>,
    pub signals: Signals,
}

impl SetlistState {
    pub fn new(setlist: &Arc<Setlist>) -> Self {
        let own = &setlist.globals[Global::ALL.len()..];
        let states = |stages: &[Stage]| stages.iter().map(StageState::new).collect();
        Self {
            setlist: setlist.clone(),
            own: own.iter().map(|param| Control::new(param, &param.default)).collect(),
            scenes: setlist.scenes.iter().map(|scene| states(&scene.stages[..scene.own_stages()])).collect(),
            master: states(setlist.master()),
            signals: Signals::new(&setlist.signals),
        }
    }

    /// Takes another version of the setlist. What was set stays, unless it has changed in the file.
    pub fn revise(&mut self, setlist: &Arc<Setlist>, is_saved: bool) {
        if Arc::ptr_eq(&self.setlist, setlist) {
            return;
        }
        let mut old = std::mem::replace(self, Self::new(setlist));
        let before = old.setlist.clone();
        let mut tables = vec![(&setlist.addresses, &before.addresses)];
        for (index, was) in before.scenes.iter().enumerate() {
            let Some(heir) = setlist.successor(&before, index) else { continue };
            let scene = &setlist.scenes[heir];
            succeed(&mut self.scenes[heir], &scene.stages, &mut old.scenes[index], &was.stages, is_saved);
            tables.push((&scene.addresses, &was.addresses));
        }
        succeed(&mut self.master, setlist.master(), &mut old.master, before.master(), is_saved);
        for (addresses, were) in tables {
            for (address, target) in
                addresses.iter().filter(|(_, target)| target.stage.is_none() && target.global().is_none())
            {
                let Some(was) = were.get(address) else { continue };
                let [now, was] = [target, was].map(|target| target.param - Global::ALL.len());
                self.own[now].succeed(&old.own[was], is_saved);
            }
        }
        self.signals.succeed(&setlist.signals, &old.signals, &before.signals);
    }

    pub fn bands(&self) -> impl Iterator<Item = Band> {
        self.setlist
            .signals
            .iter()
            .filter_map(|signal| if let Follows::Band(band) = signal.follows { Some(band) } else { None })
    }

    pub fn stage(&self, scene: usize, stage: usize) -> &StageState {
        let own = &self.scenes[scene];
        own.get(stage).unwrap_or_else(|| &self.master[stage - own.len()])
    }

    fn stage_mut(&mut self, scene: usize, stage: usize) -> &mut StageState {
        match stage.checked_sub(self.scenes[scene].len()) {
            Some(shared) => &mut self.master[shared],
            None => &mut self.scenes[scene][stage],
        }
    }

    pub fn control(&self, target: Target) -> &Control {
        match target.stage {
            Some(stage) => &self.stage(target.scene, stage).controls[target.param],
            None => &self.own[target.param - Global::ALL.len()],
        }
    }

    pub fn control_mut(&mut self, target: Target) -> &mut Control {
        match target.stage {
            Some(stage) => &mut self.stage_mut(target.scene, stage).controls[target.param],
            None => &mut self.own[target.param - Global::ALL.len()],
        }
    }

    /// Sets a number, and whatever its preset or its macro sets in turn. A macro turns every scene.
    pub fn set_number(&mut self, target: Target, number: f64) {
        let control = self.control_mut(target);
        control.set_number(target.part.unwrap_or(0), number);
        let number = control.as_set(0);
        if let Some(stage) = target.stage {
            let StageState { effect, controls, .. } = self.stage_mut(target.scene, stage);
            return effect
                .preset(target.param, number as usize)
                .iter()
                .for_each(|(param, value)| controls[*param].set(value));
        }
        let setlist = self.setlist.clone();
        for turned in setlist.turned_by(target) {
            self.set_number(turned.target, turned.range.between(turned.ends, number));
        }
    }

    /// The parameters that setting `target` may change, each with whether it is sure to: a macro's targets are, and the
    /// others of a stage, which a preset may set, are not.
    pub fn reached_by(&self, target: Target) -> Vec<(Target, bool)> {
        let turned = self.setlist.turned_by(target).map(|turned| turned.target).filter(|_| target.stage.is_none());
        let mut reached = BTreeMap::new();
        for direct in turned.chain([target]) {
            // Only a choice has presets, and it has no parts.
            let siblings = direct
                .stage
                .filter(|_| direct.part.is_none())
                .map_or(0, |stage| self.stage(direct.scene, stage).controls.len());
            (0..siblings).for_each(|param| _ = reached.entry(Target { param, ..direct }).or_insert(false));
            reached.insert(direct, true);
        }
        reached.into_iter().collect()
    }

    pub fn controls_mut(&mut self) -> impl Iterator<Item = &mut Control> {
        let stages = self.scenes.iter_mut().flatten().chain(&mut self.master);
        stages.flat_map(|stage| &mut stage.controls).chain(&mut self.own)
    }

    pub fn macros(&self) -> impl Iterator<Item = &Control> {
        self.own.iter().filter(|control| control.param.name.starts_with(MACROS))
    }

    /// Takes over the macros' `positions` from another setlist. One that has none is untouched here too.
    pub fn catch_up(&mut self, positions: &BTreeMap<String, f64>) {
        for address in self.macros().map(|control| control.param.name.clone()).collect::<Vec<_>>() {
            let knob = self.setlist.addresses[&address];
            match positions.get(&address) {
                Some(position) if self.control(knob).lasting_value() == Some(Value::Number(*position)) => {}
                Some(position) => self.set_number(knob, *position),
                None => self.control_mut(knob).reset(),
            }
        }
    }

    /// Where a macro that is untouched would stand to give the scene's first target its value.
    pub fn resting_position(&self, knob: Target) -> Option<f64> {
        let untouched = knob.stage.is_none() && !self.control(knob).is_set();
        let first =
            self.setlist.scenes[knob.scene].macros.iter().find(|turned| untouched && turned.global == knob.param)?;
        Some(first.range.travel(first.ends, self.control(first.target).as_set(first.target.part.unwrap_or(0))))
    }

    /// Puts one parameter back as its file has it. A macro is untouched again, and so are its targets.
    pub fn reset_one(&mut self, target: Target) {
        self.control_mut(target).reset();
        if target.stage.is_none() {
            let setlist = self.setlist.clone();
            setlist.turned_by(target).for_each(|turned| self.control_mut(turned.target).reset());
        }
    }

    /// Puts a scene, and what all scenes share, back as the file has them. The scene's macros are untouched again, so
    /// that in each scene they stand where its values are.
    pub fn reset(&mut self, scene: usize) {
        let stages = self.scenes[scene].iter_mut().chain(&mut self.master);
        stages.flat_map(|stage| &mut stage.controls).for_each(Control::reset);
        let setlist = self.setlist.clone();
        let macros = setlist.scenes[scene].macros.iter().map(|turned| Target::outside(turned.global));
        for target in depths(&setlist.scenes[scene].addresses).chain(depths(&setlist.addresses)).chain(macros) {
            self.control_mut(target).reset();
        }
    }
}

fn succeed(states: &mut [StageState], stages: &[Stage], old_states: &mut [StageState], were: &[Stage], is_saved: bool) {
    for (state, stage) in states.iter_mut().zip(stages) {
        if let Some((old, was)) = old_states.iter_mut().zip(were).find(|(_, was)| stage.goes_on_from(was)) {
            state.succeed(stage, old, was, is_saved);
        }
    }
}

/// The depths of the modulations that have an id.
fn depths(addresses: &Addresses) -> impl Iterator<Item = Target> {
    addresses.iter().filter(|(address, _)| address.starts_with("/mod/")).map(|(_, target)| *target)
}
