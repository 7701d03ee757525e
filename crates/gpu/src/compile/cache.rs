//! The compiled scenes of one version of a show. They are bounded: the one that has gone unused for longest makes room.

use std::{
    collections::HashMap,
    sync::{Arc, OnceLock},
};

use parking_lot::Mutex;

use super::compiled::CompiledScene;
use afterimage_core::setlist::SceneId;

/// A show with no more scenes than this keeps them all compiled.
pub const MAX_COMPILED: usize = 64;

/// A compiled scene, or why it cannot be drawn.
pub type Outcome = Result<Arc<CompiledScene>, String>;

#[derive(Default)]
pub struct Cache(Mutex<Entries>);

#[derive(Default)]
struct Entries {
    /// Each with the count of `uses` at its last one. An empty cell is being compiled.
    scenes: HashMap<SceneId, (Arc<OnceLock<Outcome>>, u64)>,
    uses: u64,
}

impl Cache {
    /// Never waits, and counts as a use.
    pub fn get(&self, scene: SceneId) -> Option<Outcome> {
        let Entries { scenes, uses } = &mut *self.0.lock();
        let (cell, used) = scenes.get_mut(&scene)?;
        *uses += 1;
        *used = *uses;
        cell.get().cloned()
    }

    /// The same without counting as a use.
    pub fn peek(&self, scene: SceneId) -> Option<Outcome> {
        self.0.lock().scenes.get(&scene)?.0.get().cloned()
    }

    /// If another thread is compiling the scene, this waits for that one.
    pub fn get_or_insert(&self, scene: SceneId, compile: impl FnOnce() -> Outcome) -> Outcome {
        let cell = self.0.lock().scenes.entry(scene).or_default().0.clone();
        let outcome = cell.get_or_init(compile).clone();
        self.get(scene).unwrap_or(outcome)
    }

    pub fn compiled(&self) -> Vec<Arc<CompiledScene>> {
        self.0.lock().scenes.values().filter_map(|(cell, _)| cell.get()?.clone().ok()).collect()
    }

    /// Drops what is beyond the bound, but never a scene that is `wanted` or that a deck plays. Errors cost nothing, and stay.
    pub fn trim(&self, wanted: &[SceneId]) {
        let mut entries = self.0.lock();
        let compiled =
            entries.scenes.iter().filter_map(|(id, (cell, used))| Some((*used, *id, cell.get()?.as_ref().ok()?)));
        let excess = compiled.clone().count().saturating_sub(MAX_COMPILED);
        let idle = compiled.filter(|(_, id, scene)| Arc::strong_count(scene) == 1 && !wanted.contains(id));
        let mut idle: Vec<_> = idle.map(|(used, id, _)| (used, id)).collect();
        idle.sort_unstable_by_key(|(used, _)| *used);
        let dropped: Vec<_> = idle.iter().take(excess).map(|(_, id)| entries.scenes.remove(id)).collect();
        // Freeing pipelines takes longer than the performance's thread may wait for the lock.
        drop(entries);
        drop(dropped);
    }
}
