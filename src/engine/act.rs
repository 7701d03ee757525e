//! One setlist in play: what was set in its scenes, its macros and its signals.

use std::sync::Arc;

use super::{control::Control, signals::Signals, stage::StageState};
use crate::{
    analysis::Band,
    command::Global,
    setlist::{Addresses, Change, Follows, Place, Setlist, Target},
};

pub struct Act {
    pub setlist: Arc<Setlist>,
    /// The setlist's `globals` that come after every `Global`.
    pub own: Vec<Control>,
    pub scenes: Vec<Vec<StageState>>,
    pub signals: Signals,
    /// For each of `own` that is a macro, the position that the scenes were last turned to.
    turned: Vec<Option<f64>>,
}

impl Act {
    pub fn new(setlist: &Arc<Setlist>) -> Self {
        let own = &setlist.globals[Global::ALL.len()..];
        Self {
            setlist: setlist.clone(),
            own: own.iter().map(|param| Control::new(param, &param.default)).collect(),
            scenes: setlist.scenes.iter().map(|scene| scene.stages.iter().map(StageState::new).collect()).collect(),
            signals: Signals::new(&setlist.signals),
            turned: vec![None; own.len()],
        }
    }

    /// The new setlist has the same scenes and signals.
    pub fn revise(&mut self, setlist: &Arc<Setlist>) {
        if Arc::ptr_eq(&self.setlist, setlist) {
            return;
        }
        let mut old = std::mem::replace(self, Self::new(setlist));
        let scenes = || setlist.scenes.iter().zip(&old.setlist.scenes);
        for ((scene, was), (states, old_states)) in scenes().zip(self.scenes.iter_mut().zip(&mut old.scenes)) {
            for (index, state) in states.iter_mut().enumerate() {
                if let Some(same) = was.same_stage(&scene.stages[index]) {
                    std::mem::swap(state, &mut old_states[same]);
                    state.chain = scene.stages[index].chain;
                }
            }
        }
        let tables = scenes().map(|(scene, was)| (&scene.addresses, &was.addresses));
        for (addresses, were) in tables.chain([(&setlist.addresses, &old.setlist.addresses)]) {
            for (address, target) in
                addresses.iter().filter(|(_, target)| target.stage.is_none() && target.global().is_none())
            {
                let Some(was) = were.get(address) else { continue };
                let [now, was] = [target, was].map(|target| target.param - Global::ALL.len());
                std::mem::swap(&mut self.own[now], &mut old.own[was]);
                self.turned[now] = old.turned[was];
            }
        }
        self.signals = old.signals;
    }

    pub fn bands(&self) -> impl Iterator<Item = Band> {
        self.setlist
            .signals
            .iter()
            .filter_map(|signal| if let Follows::Band(band) = signal.follows { Some(band) } else { None })
    }

    pub fn control(&self, target: Target) -> &Control {
        match target.stage {
            Some(stage) => &self.scenes[target.scene][stage].controls[target.param],
            None => &self.own[target.param - Global::ALL.len()],
        }
    }

    pub fn control_mut(&mut self, target: Target) -> &mut Control {
        match target.stage {
            Some(stage) => &mut self.scenes[target.scene][stage].controls[target.param],
            None => &mut self.own[target.param - Global::ALL.len()],
        }
    }

    /// Sets a number, and whatever its preset or its macro sets in turn. A macro turns every scene.
    pub fn set_number(&mut self, target: Target, number: f64) {
        let control = self.control_mut(target);
        control.set_number(target.part.unwrap_or(0), number);
        let number = control.set_value(0);
        if let Some(stage) = target.stage {
            let StageState { effect, controls, .. } = &mut self.scenes[target.scene][stage];
            return effect
                .preset(target.param, number as usize)
                .iter()
                .for_each(|(param, value)| controls[*param].set(value));
        }
        self.turned[target.param - Global::ALL.len()] = Some(number);
        let setlist = self.setlist.clone();
        for turned in setlist.turned_by(target) {
            self.set_number(turned.target, turned.range.between(turned.ends, number));
        }
    }

    /// Takes over a macro's position from another setlist.
    pub fn catch_up(&mut self, address: &str, position: f64) {
        let knob = self.setlist.addresses.get(address).copied();
        if let Some(knob) = knob.filter(|knob| self.turned[knob.param - Global::ALL.len()] != Some(position)) {
            self.set_number(knob, position);
        }
    }

    /// Where a macro that nobody has touched would stand to give the scene's first target its value.
    pub fn resting_position(&self, knob: Target) -> Option<f64> {
        let untouched = knob.stage.is_none() && self.turned[knob.param - Global::ALL.len()].is_none();
        let first =
            self.setlist.scenes[knob.scene].macros.iter().find(|turned| untouched && turned.global == knob.param)?;
        Some(first.range.travel(first.ends, self.control(first.target).set_value(first.target.part.unwrap_or(0))))
    }

    /// Puts one parameter back as its file has it. A macro is untouched again, and so are its targets.
    pub fn reset_one(&mut self, target: Target) {
        self.control_mut(target).reset();
        if target.stage.is_none() {
            self.turned[target.param - Global::ALL.len()] = None;
            let setlist = self.setlist.clone();
            setlist.turned_by(target).for_each(|turned| self.control_mut(turned.target).reset());
        }
    }

    /// Puts a scene back as its file has it.
    pub fn reset(&mut self, scene: usize) {
        self.scenes[scene].iter_mut().flat_map(|stage| &mut stage.controls).for_each(Control::reset);
        let setlist = self.setlist.clone();
        depths(&setlist.scenes[scene].addresses).for_each(|(_, target)| self.control_mut(target).reset());
    }

    /// What was set in one scene or, without one, in the whole setlist.
    pub fn save(&mut self, only: Option<usize>) -> Vec<Change> {
        let (setlist, mut changes) = (self.setlist.clone(), Vec::new());
        let mut holders = Vec::from_iter(only.is_none().then_some((None, &setlist.addresses)));
        for (index, scene) in
            setlist.scenes.iter().enumerate().filter(|(index, _)| only.is_none_or(|only| only == *index))
        {
            for (stage, state) in scene.stages.iter().zip(&mut self.scenes[index]) {
                changes.extend(state.controls.iter_mut().filter_map(|control| {
                    let value = control.save()?;
                    let (scene, stage, param) = (scene.name.clone(), stage.id.clone(), control.param.name.clone());
                    Some(Change { place: Place::Param { scene, stage, param }, value })
                }));
            }
            holders.push((Some(&scene.name), &scene.addresses));
        }
        for (scene, addresses) in holders {
            for (id, target) in depths(addresses) {
                let place = Place::Depth { scene: scene.cloned(), id: id.into() };
                changes.extend(self.control_mut(target).save().map(|value| Change { place, value }));
            }
        }
        changes
    }
}

/// The modulations' ids, and their depths.
fn depths(addresses: &Addresses) -> impl Iterator<Item = (&str, Target)> {
    addresses
        .iter()
        .filter_map(|(address, target)| Some((address.strip_prefix("/mod/")?.strip_suffix("/depth")?, *target)))
}
