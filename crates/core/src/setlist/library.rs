//! The setlist library: all the setlists that one show can play.

use std::{collections::BTreeMap, sync::Arc};

use super::{ChainOwner, MacroTarget, Modulation, ParamRef, Scene, SceneId, Setlist, SetlistId, Stage};
use crate::{command::SCENES, diagnostic::Diagnostic, suggest::remedy, visualiser::Preset};

/// The loaded setlists of a show. A method that takes a [`SetlistId`] or a [`SceneId`] panics if it is out of range.
#[derive(Clone)]
pub struct SetlistLibrary {
    /// There is at least one, and the show starts with the first. A reload keeps each at its index.
    pub setlists: Vec<Arc<Setlist>>,
    /// The setlists in the order in which `/setlist/go` numbers them. A setlist that failed to load is
    /// `None`, so the others keep their numbers.
    pub numbered: Vec<Option<SetlistId>>,
    /// The config's master bus, whose id is [`SetlistId::BUS`].
    pub bus: Arc<Setlist>,
}

impl SetlistLibrary {
    /// A library of just this setlist.
    pub fn of_one(setlist: impl Into<Arc<Setlist>>) -> Self {
        Self::of(vec![setlist.into()])
    }

    /// A library of at least one setlist, numbered in this order.
    pub fn of(setlists: Vec<Arc<Setlist>>) -> Self {
        Self {
            numbered: SetlistId::all().take(setlists.len()).map(Some).collect(),
            setlists,
            bus: Setlist::default_bus(),
        }
    }

    /// The scene that continues scene `id` of `before`, an earlier version of this library. `None` if it was removed.
    pub fn successor(&self, before: &Self, id: SceneId) -> Option<SceneId> {
        let setlist = self.setlist(id.setlist);
        if id.transition().is_some() {
            let namesake = setlist.transitions.iter().position(|transition| transition.name == before.scene(id).name);
            return namesake.map(|index| id.setlist.transition(index));
        }
        Some(SceneId { scene: setlist.successor(before.setlist(id.setlist), id.scene)?, ..id })
    }

    /// Like [`Self::successor`], but a removed scene gives way to the one that has its position, or else the last.
    pub fn successor_or_nearest(&self, before: &Self, id: SceneId) -> SceneId {
        let last = self.setlists[id.setlist].scenes.len() - 1;
        self.successor(before, id).unwrap_or(SceneId { scene: id.scene.min(last), ..id })
    }

    /// A key for a stage's parameter that stays the same across edits and reloads. A parameter of the master chain has
    /// the same key in every scene.
    pub fn param_key(&self, id: SceneId, stage: usize, param: usize) -> String {
        let scene = self.scene(id);
        let stage = &scene.stages[stage];
        let owner = if stage.owner == ChainOwner::Master { "" } else { &scene.name };
        format!("{} {owner}{}/{}", id.setlist, stage.address(), stage.effect.params[param].name)
    }

    /// The setlist with this id, or the master bus.
    pub fn setlist(&self, id: SetlistId) -> &Arc<Setlist> {
        if id == SetlistId::BUS { &self.bus } else { &self.setlists[id] }
    }

    /// The scene or the transition with this id.
    pub fn scene(&self, id: SceneId) -> &Scene {
        let setlist = self.setlist(id.setlist);
        id.transition().map_or_else(|| &setlist.scenes[id.scene], |index| &setlist.transitions[index])
    }

    /// The transitions of a setlist or of the master bus.
    pub fn transitions(&self, id: SetlistId) -> impl Iterator<Item = SceneId> + use<> {
        (0..self.setlist(id).transitions.len()).map(move |index| id.transition(index))
    }

    /// All that can be drawn: the scenes, the master bus and the transitions.
    pub fn drawables(&self) -> impl Iterator<Item = SceneId> {
        let setlists = SetlistId::all().take(self.setlists.len()).chain([SetlistId::BUS]);
        self.scenes().chain([SceneId::BUS]).chain(setlists.flat_map(|id| self.transitions(id)))
    }

    /// The presets that these `scenes` name one by one, each once. Those of folders and the embedded ones are left out.
    pub fn named_presets(&self, scenes: impl IntoIterator<Item = SceneId>) -> Vec<Arc<Preset>> {
        let banks = scenes.into_iter().flat_map(|scene| &self.scene(scene).stages).filter_map(Stage::presets);
        let is_named = |preset: &&Arc<Preset>| preset.root.is_some() && preset.contents.is_some();
        let named = banks.flat_map(|bank| bank.iter()).filter(is_named);
        named.map(|preset| (&preset.path, preset.clone())).collect::<BTreeMap<_, _>>().into_values().collect()
    }

    /// The parameter that `address` reaches while `scene` plays: its setlist's, or else that of the master bus.
    pub fn target(&self, scene: SceneId, address: &str) -> Option<ParamRef> {
        let in_bus = || self.bus.target(0, address).filter(|_| !address.starts_with(SCENES));
        self.setlist(scene.setlist).target(scene.scene, address).or_else(in_bus)
    }

    /// The setlist that declares a `target` which was looked up in `setlist`.
    pub fn owner(&self, setlist: SetlistId, target: ParamRef) -> &Setlist {
        if target.in_bus { &self.bus } else { self.setlist(setlist) }
    }

    /// Every address that reaches a parameter while `scene` plays, except those under `/scenes/`, in no order.
    pub fn addresses(&self, scene: SceneId) -> impl Iterator<Item = (&String, ParamRef)> {
        let tables = [&self.setlist(scene.setlist).addresses, &self.scene(scene).addresses];
        let own =
            tables.into_iter().flatten().map(move |(address, to)| (address, ParamRef { scene: scene.scene, ..*to }));
        let in_bus = self.bus.addresses.iter().chain(&self.bus.scenes[0].addresses);
        let in_bus = in_bus.filter(move |(address, _)| tables.iter().all(|own| !own.contains_key(*address)));
        own.chain(in_bus.map(|(address, to)| (address, ParamRef { in_bus: true, ..*to })))
    }

    /// Each name under `/signal/` while `setlist` plays, with the setlist or bus that has the signal and its index there.
    /// The setlist's hides the bus's, except that a feature yields to a signal of the bus's own.
    pub fn signals(&self, setlist: SetlistId) -> impl Iterator<Item = (&str, SetlistId, usize)> {
        let of = move |id| {
            let signals = self.setlist(id).signals.iter().enumerate().filter(|(_, signal)| signal.has_address());
            signals.map(move |(index, signal)| (signal.name.as_str(), id, index))
        };
        let is_of_bus = move |name: &str| match self.setlist(setlist).signal(name) {
            Some(index) => self.setlist(setlist).signals[index].is_feature() && self.bus.has_plain_signal(name),
            None => self.bus.has_plain_signal(name),
        };
        let own = of(setlist).filter(move |(name, ..)| !is_of_bus(name));
        own.chain(of(SetlistId::BUS).filter(move |(name, ..)| is_of_bus(name)))
    }

    /// A scene's modulations, with those that reach something in the master bus.
    pub fn modulations(&self, id: SceneId) -> impl Iterator<Item = Modulation> {
        let (scene, setlist) = (self.scene(id), self.setlist(id.setlist));
        let direct = scene.bus_modulations.iter().filter_map(|(address, modulation)| {
            let target = self.bus.target(0, address).filter(|target| self.bus.range(*target).is_some())?;
            Some(Modulation { target, ..*modulation })
        });
        let of_macros = scene.modulations.iter().filter(move |by| by.target.stage.is_none() && id != SceneId::BUS);
        let forwarded = of_macros.flat_map(move |by| {
            self.bus_macro_targets(id, &setlist.param(by.target).name).map(move |moved| moved.forward(*by))
        });
        scene.modulations.iter().copied().chain(direct).chain(forwarded)
    }

    /// What the macro with this address moves in the master bus while `scene` plays: by the config, and then by the scene.
    pub(crate) fn bus_macro_targets<'a>(
        &'a self,
        scene: SceneId,
        address: &'a str,
    ) -> impl Iterator<Item = MacroTarget> {
        let (bus, params) = (&*self.bus, &self.setlist(scene.setlist).stageless_params);
        let own = bus.scenes[0].macros.iter().filter(move |moved| bus.stageless_params[moved.global].name == address);
        let of_scene = self.scene(scene).bus_macros.iter().filter(move |moved| params[moved.global].name == address);
        own.copied().chain(
            of_scene.filter_map(|moved| bus.macro_target(moved.global, bus.target(0, &moved.address)?, moved.ends)),
        )
    }

    /// Every scene of every setlist, in order.
    pub fn scenes(&self) -> impl Iterator<Item = SceneId> {
        let setlists = SetlistId::all().zip(&self.setlists);
        setlists.flat_map(|(setlist, loaded)| (0..loaded.scenes.len()).map(move |scene| SceneId { setlist, scene }))
    }

    /// The listed setlist with exactly that file, or else with that `name` or file name, or else with that number, counted from 1.
    pub fn find(&self, name: &str) -> Result<SetlistId, Diagnostic> {
        let numbered = name.parse::<usize>().ok().and_then(|number| self.numbered.get(number.checked_sub(1)?));
        let listed = || self.numbered.iter().flatten().copied();
        let named = listed().find(|id| self.setlists[*id].file == name);
        match (named.or_else(|| listed().find(|id| self.setlists[*id].is_called(name))), numbered) {
            (Some(setlist), _) | (None, Some(&Some(setlist))) => Ok(setlist),
            (None, Some(None)) => {
                Err(Diagnostic::new(format!("setlist {name} did not load"))
                    .with_remedy("the start of the log says why"))
            }
            (None, None) => Err(Diagnostic::new(format!("config.yaml lists no setlist `{name}`"))
                .with_remedy(remedy(name, listed().map(|id| &self.setlists[id].name)))),
        }
    }

    /// The loaded setlist that is `step` numbers after this one, wrapping at the ends.
    pub(crate) fn neighbour(&self, setlist: SetlistId, step: isize) -> SetlistId {
        let loaded: Vec<_> = self.numbered.iter().flatten().copied().collect();
        let position = loaded.iter().position(|other| *other == setlist).unwrap_or(0);
        loaded[(position as isize + step).rem_euclid(loaded.len() as isize) as usize]
    }
}
