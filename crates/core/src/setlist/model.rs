//! A setlist, checked and with every name resolved.

use std::{path::Path, sync::Arc};

use super::{
    Addresses, Home, Mapping, OscMapping, Profile, Scene, Signal, Stage, Target, Timing, modulation::MacroTarget,
};
use crate::{
    command::{BEAT, MASTER_FX, SCENES, SIGNALS, fits_address},
    diagnostic::Diagnostic,
    files::Files,
    param::{Param, Range},
    suggest::remedy,
};

pub struct Setlist {
    pub name: String,
    /// What errors call it: its path, or its name among the embedded ones.
    pub file: String,
    pub is_embedded: bool,
    pub text: String,
    /// Its effects, images, fonts and profile.
    pub files: Files,
    pub tick_rate: f64,
    pub timing: Timing,
    pub signals: Vec<Signal>,
    pub scenes: Vec<Scene>,
    /// The parameters outside scenes, each named by its address: every `Global`, then the envelopes,
    /// the macros and the depths.
    pub globals: Vec<Arc<Param>>,
    pub addresses: Addresses,
    pub midi: Vec<Mapping>,
    pub osc: Vec<OscMapping>,
    /// For the controls that nothing else maps.
    pub profile: Profile,
    pub warnings: Vec<Diagnostic>,
}

impl Setlist {
    pub fn scene_names(&self) -> Vec<String> {
        self.scenes.iter().map(|scene| scene.name.clone()).collect()
    }

    /// The scene that goes on as one of `before`, an earlier version.
    pub fn successor(&self, before: &Self, scene: usize) -> Option<usize> {
        self.scene_after(before.scenes.iter().map(|scene| &scene.name), &before.scenes[scene].name)
    }

    /// The scene that was called `name` when the scenes were called `names`: that of the same name, or else one with a
    /// new name in the same place, counted from the nearest scene before it that has kept its name.
    pub fn scene_after<'a>(&self, names: impl IntoIterator<Item = &'a String>, name: &str) -> Option<usize> {
        let named = |name: &str| self.scenes.iter().position(|scene| scene.name == name);
        named(name).or_else(|| {
            let names: Vec<_> = names.into_iter().collect();
            let was = names.iter().position(|other| *other == name)?;
            let after_kept = (0..was).rev().find_map(|kept| Some((kept + 1, named(names[kept])? + 1)));
            let (first_was, first) = after_kept.unwrap_or((0, 0));
            let place = first + was - first_was;
            self.scenes.get(first..=place)?.iter().all(|scene| !names.contains(&&scene.name)).then_some(place)
        })
    }

    /// Whether `path` leads to its file, or is its name among the embedded ones.
    pub fn is_at(&self, path: &Path) -> bool {
        let whole = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.into());
        whole(self.file.as_ref()) == whole(path)
    }

    /// The stages of its own `post`.
    pub fn master(&self) -> &[Stage] {
        &self.scenes[0].stages[self.scenes[0].own_stages()..]
    }

    pub fn signal(&self, name: &str) -> Option<usize> {
        self.signals.iter().position(|signal| signal.name == name)
    }

    /// The scene of that name, or with that number from 1.
    pub fn find_scene(&self, name: &str) -> Option<usize> {
        let numbered = || name.parse::<usize>().ok()?.checked_sub(1).filter(|index| *index < self.scenes.len());
        // The number 2 means a scene that is called `2.0`.
        let is_equal =
            |other: &str| other.contains('.') && other.parse::<f64>().is_ok_and(|other| name.parse() == Ok(other));
        let equal = || self.scenes.iter().position(|scene| is_equal(&scene.name));
        self.scenes.iter().position(|scene| scene.name == name).or_else(equal).or_else(numbered)
    }

    /// As `find_scene`, or why there is none.
    pub fn scene(&self, name: &str) -> Result<usize, Diagnostic> {
        self.find_scene(name).ok_or_else(|| {
            let remedy = crate::suggest::remedy(name, self.scenes.iter().map(|scene| &scene.name));
            Diagnostic::new(format!("there is no scene `{name}`")).with_remedy(remedy)
        })
    }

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
