//! The setlist library: all the setlists that one show can play.

use std::{path::Path, sync::Arc};

use super::{ChainOwner, Scene, SceneId, Setlist, SetlistId};
use crate::{diagnostic::Diagnostic, suggest::remedy};

/// The loaded setlists of a show. A method that takes a [`SetlistId`] or a [`SceneId`] panics if it is out of range.
#[derive(Clone)]
pub struct SetlistLibrary {
    /// There is at least one, and the show starts with the first. A reload keeps each at its index.
    pub setlists: Vec<Arc<Setlist>>,
    /// The setlists in the order in which `/setlist/go` numbers them. A setlist that failed to load is
    /// `None`, so the others keep their numbers.
    pub numbered: Vec<Option<SetlistId>>,
}

impl SetlistLibrary {
    /// A library of just this setlist.
    pub fn of_one(setlist: impl Into<Arc<Setlist>>) -> Self {
        Self::of(vec![setlist.into()])
    }

    /// A library of at least one setlist, numbered in this order.
    pub fn of(setlists: Vec<Arc<Setlist>>) -> Self {
        Self { numbered: SetlistId::all().take(setlists.len()).map(Some).collect(), setlists }
    }

    /// The scene that continues scene `id` of `before`, an earlier version of this library. `None` if it was removed.
    pub fn successor(&self, before: &Self, id: SceneId) -> Option<SceneId> {
        Some(SceneId { scene: self.setlists[id.setlist].successor(&before.setlists[id.setlist], id.scene)?, ..id })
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

    /// The scene with this id.
    pub fn scene(&self, id: SceneId) -> &Scene {
        &self.setlists[id.setlist].scenes[id.scene]
    }

    /// Every scene of every setlist, in order.
    pub fn scenes(&self) -> impl Iterator<Item = SceneId> {
        let setlists = SetlistId::all().zip(&self.setlists);
        setlists.flat_map(|(setlist, loaded)| (0..loaded.scenes.len()).map(move |scene| SceneId { setlist, scene }))
    }

    /// The setlist with that `name` or file name, or else with that number, counted from 1.
    pub fn find(&self, name: &str) -> Result<SetlistId, Diagnostic> {
        let has_name = |setlist: &Arc<Setlist>| {
            let path = Path::new(&setlist.file);
            setlist.name.eq_ignore_ascii_case(name)
                || path.ends_with(name) && !name.is_empty()
                || path.file_stem().is_some_and(|stem| stem.eq_ignore_ascii_case(name))
        };
        let numbered = name.parse::<usize>().ok().and_then(|number| self.numbered.get(number.checked_sub(1)?));
        match (self.setlists.iter().position(has_name).map(SetlistId), numbered) {
            (Some(setlist), _) | (None, Some(&Some(setlist))) => Ok(setlist),
            (None, Some(None)) => {
                Err(Diagnostic::new(format!("setlist {name} did not load"))
                    .with_remedy("the start of the log says why"))
            }
            (None, None) => Err(Diagnostic::new(format!("config.yaml lists no setlist `{name}`"))
                .with_remedy(remedy(name, self.setlists.iter().map(|setlist| &setlist.name)))),
        }
    }

    /// The loaded setlist that is `step` numbers after this one, wrapping at the ends.
    pub(crate) fn neighbour(&self, setlist: SetlistId, step: isize) -> SetlistId {
        let loaded: Vec<_> = self.numbered.iter().flatten().copied().collect();
        let position = loaded.iter().position(|other| *other == setlist).unwrap_or(0);
        loaded[(position as isize + step).rem_euclid(loaded.len() as isize) as usize]
    }
}
