//! Which parameter each address reaches.

use std::{collections::HashMap, sync::Arc};

use super::{Home, Setlist, Stage, modulation::MacroTarget};
use crate::{
    command::{BEAT, Global, MASTER_FX, SCENES, SIGNALS, fits_address},
    diagnostic::Diagnostic,
    param::{Param, Range},
    suggest::remedy,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Target {
    /// The scene in which the address was looked up.
    pub scene: usize,
    /// A stage of that scene, or none for one of the setlist's `globals`.
    pub stage: Option<usize>,
    pub param: usize,
    /// One part of a colour or a point.
    pub part: Option<usize>,
}

impl Target {
    /// One of the setlist's `globals`.
    pub fn outside(param: usize) -> Self {
        Self { scene: 0, stage: None, param, part: None }
    }

    pub fn global(self) -> Option<Global> {
        Global::ALL.get(self.param).copied().filter(|_| self.stage.is_none())
    }
}

pub type Addresses = HashMap<String, Target>;

pub fn of_globals(globals: &[Arc<Param>]) -> Addresses {
    globals.iter().enumerate().map(|(index, param)| (param.name.clone(), Target::outside(index))).collect()
}

pub fn of_stages(stages: &[Stage]) -> Addresses {
    let mut addresses = Addresses::new();
    for (index, stage) in stages.iter().enumerate() {
        for (param, declared) in stage.effect.params.iter().enumerate() {
            let address = format!("{}/{}", stage.address(), declared.name);
            let target = Target { stage: Some(index), ..Target::outside(param) };
            // Nothing from outside may name a file.
            if !declared.kind.is_asset() {
                let part = |(part, name)| (format!("{address}/{name}"), Target { part: Some(part), ..target });
                addresses.extend(declared.parts().iter().enumerate().map(part));
                addresses.insert(address, target);
            }
        }
    }
    addresses
}

impl Setlist {
    /// Adds a parameter outside the scenes' stages, without giving it an address.
    pub(super) fn declare(&mut self, param: Param) -> Target {
        self.globals.push(Arc::new(param));
        Target::outside(self.globals.len() - 1)
    }

    /// What `address` reaches while `scene` plays.
    pub fn target(&self, scene: usize, address: &str) -> Option<Target> {
        let Some((named, address)) = split_scene(address) else {
            let outside = || Some(Target { scene, ..*self.addresses.get(address)? });
            return self.own_target(scene, address).or_else(outside);
        };
        let spells =
            |name: &str| name.chars().map(|letter| if fits_address(letter) { letter } else { '_' }).eq(named.chars());
        let spelled = || self.scenes.iter().position(|scene| spells(&scene.name));
        self.own_target(self.find_scene(named).or_else(spelled)?, address)
    }

    /// What `address` reaches in the first scene that has it.
    pub fn target_in_any_scene(&self, address: &str) -> Option<Target> {
        (0..self.scenes.len()).find_map(|scene| self.target(scene, address))
    }

    /// What the macro `knob` turns, in every scene.
    pub fn turned_by(&self, knob: Target) -> impl Iterator<Item = &MacroTarget> {
        self.scenes.iter().flat_map(|scene| &scene.macros).filter(move |turned| turned.global == knob.param)
    }

    fn own_target(&self, scene: usize, address: &str) -> Option<Target> {
        let own = &self.scenes[scene].addresses;
        // An input whose name clashes with nothing answers under `inputs` too.
        let as_input = || own.get(&address.split_once("/inputs/").map(|(stage, name)| format!("{stage}/{name}"))?);
        // Names of effects and parameters may be written in any letter case, and so here too.
        let in_any_case = || {
            let alike = own.iter().filter(|(known, _)| known.eq_ignore_ascii_case(address));
            address.contains("/fx/").then(|| alike.map(|(_, target)| target).min())?
        };
        Some(Target { scene, ..*own.get(address).or_else(as_input).or_else(in_any_case)? })
    }

    /// The addresses of every scene, as they are reached from any other.
    pub fn scene_addresses(&self) -> impl Iterator<Item = String> {
        self.scenes.iter().flat_map(|scene| {
            let part = scene.address_part();
            scene
                .addresses
                .keys()
                .filter(|address| !address.starts_with(MASTER_FX))
                .map(move |address| format!("{SCENES}{part}{address}"))
        })
    }

    /// Whether `address` may be meant for an input of a file whose header cannot be read.
    pub fn is_in_broken_stage(&self, address: &str) -> bool {
        let address = split_scene(address).map_or(address, |(_, inside)| inside);
        let mut broken =
            self.scenes.iter().flat_map(|scene| &scene.stages).filter(|stage| stage.effect.fault.is_some());
        broken.any(|stage| address.starts_with(&format!("{}/", stage.address())))
    }

    pub fn param(&self, target: Target) -> &Param {
        match target.stage {
            Some(stage) => &self.scenes[target.scene].stages[stage].effect.params[target.param],
            None => &self.globals[target.param],
        }
    }

    /// The address of a target, while its scene plays.
    pub fn address(&self, target: Target) -> String {
        let param = self.param(target);
        let stage = target.stage.map(|stage| self.scenes[target.scene].stages[stage].address() + "/");
        let part = target.part.map(|part| format!("/{}", param.parts()[part]));
        [stage.unwrap_or_default(), param.name.clone(), part.unwrap_or_default()].concat()
    }

    /// The value that the setlist gives a target, as a save would write it.
    pub fn written(&self, target: Target) -> serde_json::Value {
        let param = self.param(target);
        param.written(
            target.stage.map_or(&param.default, |stage| &self.scenes[target.scene].stages[stage].values[target.param]),
        )
    }

    /// Whether a target lies outside its scene: among the `globals`, or in the setlist's own `post`.
    pub fn is_shared(&self, target: Target) -> bool {
        target.stage.is_none_or(|stage| self.scenes[target.scene].stages[stage].home == Home::Master)
    }

    /// The range of a target that is one number.
    pub fn range(&self, target: Target) -> Option<Range> {
        let param = self.param(target);
        param.range(target.part.unwrap_or(0)).filter(|_| target.part.is_none() == param.parts().is_empty())
    }

    /// Why `address` reaches nothing in `scene`, or with none in any scene.
    pub fn why_unknown(&self, scene: Option<usize>, address: &str) -> Diagnostic {
        if address == BEAT || address.starts_with(SIGNALS) {
            return Diagnostic::new(format!("`{address}` can only be read"));
        }
        if address.starts_with(SCENES) {
            let mut known: Vec<_> = self.scene_addresses().collect();
            known.sort_unstable();
            return Diagnostic::new(format!("there is no `{address}`")).with_remedy(remedy(address, known));
        }
        let scenes = scene.map_or(&self.scenes[..], |scene| &self.scenes[scene..=scene]);
        let mut known: Vec<_> =
            scenes.iter().flat_map(|scene| scene.addresses.keys()).chain(self.addresses.keys()).collect();
        known.sort_unstable();
        known.dedup();
        let place =
            scene.map_or("no scene has".into(), |scene| format!("the scene `{}` has no", self.scenes[scene].name));
        Diagnostic::new(format!("{place} `{address}`")).with_remedy(remedy(address, known))
    }
}

/// Splits `/scenes/<scene>/fx/…` into the scene and the address in it.
fn split_scene(address: &str) -> Option<(&str, &str)> {
    let rest = address.strip_prefix(SCENES)?;
    Some(rest.split_at(rest.find('/')?))
}
