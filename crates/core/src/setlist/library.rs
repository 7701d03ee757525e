//! The setlists that one show can play.

use std::{path::Path, sync::Arc};

use super::{Home, Scene, Setlist};
use crate::{diagnostic::Diagnostic, suggest::remedy};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct SceneId {
    pub setlist: usize,
    pub scene: usize,
}

#[derive(Clone)]
pub struct SetlistLibrary {
    /// The show starts with the first.
    pub setlists: Vec<Arc<Setlist>>,
    /// Those in the order of their numbers. One that failed to load keeps its place.
    pub numbered: Vec<Option<usize>>,
    /// That of the first when the show began.
    pub tick_rate: f64,
}

impl SetlistLibrary {
    pub fn of_one(setlist: impl Into<Arc<Setlist>>) -> Self {
        let setlist = setlist.into();
        Self { tick_rate: setlist.tick_rate, setlists: vec![setlist], numbered: vec![Some(0)] }
    }

    /// The scene that goes on as one of `before`, an earlier version.
    pub fn successor(&self, before: &Self, id: SceneId) -> Option<SceneId> {
        Some(SceneId { scene: self.setlists[id.setlist].successor(&before.setlists[id.setlist], id.scene)?, ..id })
    }

    /// Its successor, or else the scene that now has its place.
    pub fn in_place_of(&self, before: &Self, id: SceneId) -> SceneId {
        let last = self.setlists[id.setlist].scenes.len() - 1;
        self.successor(before, id).unwrap_or(SceneId { scene: id.scene.min(last), ..id })
    }

    /// Names one of a stage's parameters in a way that outlasts edits. Those of the setlist's `post` are one in all scenes.
    pub fn key(&self, id: SceneId, stage: usize, param: usize) -> String {
        let scene = self.scene(id);
        let stage = &scene.stages[stage];
        let owner = if stage.home == Home::Master { "" } else { &scene.name };
        format!("{} {owner}{}/{}", id.setlist, stage.address(), stage.effect.params[param].name)
    }

    pub fn scene(&self, id: SceneId) -> &Scene {
        &self.setlists[id.setlist].scenes[id.scene]
    }

    pub fn scenes(&self) -> impl Iterator<Item = SceneId> {
        let setlists = self.setlists.iter().enumerate();
        setlists.flat_map(|(setlist, of)| (0..of.scenes.len()).map(move |scene| SceneId { setlist, scene }))
    }

    /// The setlist with that `name`, that file name, or that number from 1.
    pub fn find(&self, name: &str) -> Result<usize, Diagnostic> {
        let is_it = |setlist: &Arc<Setlist>| {
            let path = Path::new(&setlist.file);
            setlist.name.eq_ignore_ascii_case(name)
                || path.ends_with(name) && !name.is_empty()
                || path.file_stem().is_some_and(|stem| stem.eq_ignore_ascii_case(name))
        };
        let numbered = name.parse::<usize>().ok().and_then(|number| self.numbered.get(number.checked_sub(1)?));
        match (self.setlists.iter().position(is_it), numbered) {
            (Some(setlist), _) | (None, Some(&Some(setlist))) => Ok(setlist),
            (None, Some(None)) => {
                Err(Diagnostic::new(format!("setlist {name} did not load"))
                    .with_remedy("the start of the log says why"))
            }
            (None, None) => Err(Diagnostic::new(format!("config.yaml lists no setlist `{name}`"))
                .with_remedy(remedy(name, self.setlists.iter().map(|setlist| &setlist.name)))),
        }
    }

    /// The setlist that is numbered `step` places from this one, wrapping at the ends.
    pub fn beside(&self, setlist: usize, step: isize) -> usize {
        let loaded: Vec<_> = self.numbered.iter().flatten().copied().collect();
        let place = loaded.iter().position(|other| *other == setlist).unwrap_or(0);
        loaded[(place as isize + step).rem_euclid(loaded.len() as isize) as usize]
    }
}
