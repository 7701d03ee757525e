//! Which parameter each address reaches.

use std::{collections::HashMap, sync::Arc};

use super::{Scene, Setlist, Stage};
use crate::{
    command::{BEAT, Global, SIGNALS},
    param::{Kind, Param, Range},
    suggest::remedy,
};

pub const BPM: Range = Range::linear(20.0, 400.0);
pub const GAIN: Range = Range::linear(-40.0, 40.0);
pub const GATE: Range = Range::linear(-100.0, 0.0);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Target {
    /// A stage of the scene, or none for one of the setlist's `globals`.
    pub stage: Option<usize>,
    pub param: usize,
    /// One part of a colour or a point.
    pub part: Option<usize>,
}

pub type Addresses = HashMap<String, Target>;

pub fn globals(bpm: f64, scenes: &[Scene]) -> Vec<Arc<Param>> {
    let declare = |global: Global| {
        let (kind, default) = match global {
            Global::Brightness => (Kind::Number(Range::UNIT), 1.0),
            Global::Trails => (Kind::Number(Range::log(1.0 / 16.0, 16.0)), 1.0),
            Global::Reactivity => (Kind::Number(Range::linear(0.0, 2.0)), 1.0),
            Global::Blackout | Global::Freeze => (Kind::Switch, 0.0),
            Global::Clear | Global::Next | Global::Previous => (Kind::Trigger { remember: 0 }, 0.0),
            Global::Bpm => (Kind::Number(BPM), bpm),
            Global::Gain => (Kind::Number(GAIN), 0.0),
            Global::Gate => (Kind::Number(GATE), -60.0),
            Global::Go => (Kind::Choice(scenes.iter().map(|scene| scene.name.clone()).collect()), 0.0),
        };
        Arc::new(Param { smooth: global != Global::Bpm, ..Param::new(global.address(), kind, default) })
    };
    Global::ALL.map(declare).into()
}

pub fn of_globals(globals: &[Arc<Param>]) -> Addresses {
    let target = |param| Target { stage: None, param, part: None };
    globals.iter().enumerate().map(|(index, param)| (param.name.clone(), target(index))).collect()
}

pub fn of_stages(stages: &[Stage]) -> Addresses {
    let mut addresses = Addresses::new();
    for (index, stage) in stages.iter().enumerate() {
        for (param, declared) in stage.effect.params.iter().enumerate() {
            let address = format!("/fx/{}/{}", stage.id, declared.name);
            let target = Target { stage: Some(index), param, part: None };
            // Nothing from outside may name a file.
            if !matches!(declared.kind, Kind::Image | Kind::Font) {
                let part = |(part, name)| (format!("{address}/{name}"), Target { part: Some(part), ..target });
                addresses.extend(declared.parts().iter().enumerate().map(part));
                addresses.insert(address, target);
            }
        }
    }
    addresses
}

impl Setlist {
    /// What `address` reaches while `scene` plays.
    pub fn target(&self, scene: usize, address: &str) -> Option<Target> {
        let own = &self.scenes[scene].addresses;
        // An input whose name clashes with nothing answers under `inputs` too.
        let as_input = || own.get(&address.split_once("/inputs/").map(|(stage, name)| format!("{stage}/{name}"))?);
        own.get(address).or_else(|| self.addresses.get(address)).or_else(as_input).copied()
    }

    /// Whether `address` may be meant for an input of a file whose header cannot be read.
    pub fn is_in_broken_stage(&self, address: &str) -> bool {
        let mut broken =
            self.scenes.iter().flat_map(|scene| &scene.stages).filter(|stage| stage.effect.fault.is_some());
        broken.any(|stage| address.starts_with(&format!("/fx/{}/", stage.id)))
    }

    pub fn param(&self, scene: usize, target: Target) -> &Param {
        match target.stage {
            Some(stage) => &self.scenes[scene].stages[stage].effect.params[target.param],
            None => &self.globals[target.param],
        }
    }

    /// The range of a target that is one number.
    pub fn range(&self, scene: usize, target: Target) -> Option<Range> {
        let param = self.param(scene, target);
        param.range(target.part.unwrap_or(0)).filter(|_| target.part.is_none() == param.parts().is_empty())
    }

    /// Why `address` reaches nothing in `scene`, or with none in any scene.
    pub fn why_unknown(&self, scene: Option<usize>, address: &str) -> String {
        if address == BEAT || address.starts_with(SIGNALS) {
            return format!("`{address}` can only be read");
        }
        let scenes = scene.map_or(&self.scenes[..], |scene| &self.scenes[scene..=scene]);
        let mut known: Vec<_> =
            scenes.iter().flat_map(|scene| scene.addresses.keys()).chain(self.addresses.keys()).collect();
        known.sort_unstable();
        known.dedup();
        let place =
            scene.map_or("no scene has".into(), |scene| format!("the scene `{}` has no", self.scenes[scene].name));
        format!("{place} `{address}`; {}", remedy(address, known))
    }
}
