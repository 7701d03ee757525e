//! A bounded, least-recently-used cache of the scenes compiled from one version of the setlist library.

use std::{
    collections::HashMap,
    sync::{Arc, OnceLock},
};

use parking_lot::Mutex;

use super::compiled::CompiledScene;
use afterimage_core::{diagnostic::Diagnostic, setlist::SceneId};

/// A show with no more scenes than this keeps them all compiled.
pub const MAX_COMPILED: usize = 64;

/// A compiled scene, or why it cannot be drawn.
pub type Outcome = Result<Arc<CompiledScene>, Diagnostic>;

#[derive(Default)]
pub struct Cache(Mutex<Entries>);

#[derive(Default)]
struct Entries {
    /// Each with the `clock` of its last use. A cell is empty while its scene is being compiled.
    scenes: HashMap<SceneId, (Arc<OnceLock<Outcome>>, u64)>,
    /// Counts uses.
    clock: u64,
}

impl Cache {
    /// Counts as a use. Never waits: `None` if the scene is absent or still being compiled.
    pub fn get(&self, scene: SceneId) -> Option<Outcome> {
        let Entries { scenes, clock } = &mut *self.0.lock();
        let (cell, last_used) = scenes.get_mut(&scene)?;
        *clock += 1;
        *last_used = *clock;
        cell.get().cloned()
    }

    /// Like `get`, without counting as a use.
    pub fn peek(&self, scene: SceneId) -> Option<Outcome> {
        self.0.lock().scenes.get(&scene)?.0.get().cloned()
    }

    /// Compiles the scene unless it is cached. Blocks if another thread is compiling it.
    pub fn get_or_insert(&self, scene: SceneId, compile: impl FnOnce() -> Outcome) -> Outcome {
        let cell = self.0.lock().scenes.entry(scene).or_default().0.clone();
        let outcome = cell.get_or_init(compile).clone();
        self.get(scene).unwrap_or(outcome)
    }

    /// Every cached scene that compiled without an error.
    pub fn compiled(&self) -> Vec<Arc<CompiledScene>> {
        self.0.lock().scenes.values().filter_map(|(cell, _)| cell.get()?.clone().ok()).collect()
    }

    /// Evicts down to `MAX_COMPILED`, but never a scene that is `wanted` or in use. Errors take no room, and stay.
    pub fn trim(&self, wanted: &[SceneId]) {
        let mut entries = self.0.lock();
        let all = entries.scenes.iter();
        let compiled = all.filter_map(|(id, (cell, last_used))| Some((*last_used, *id, cell.get()?.as_ref().ok()?)));
        let excess = compiled.clone().count().saturating_sub(MAX_COMPILED);
        let idle = compiled.filter(|(_, id, scene)| Arc::strong_count(scene) == 1 && !wanted.contains(id));
        let mut idle: Vec<_> = idle.map(|(last_used, id, _)| (last_used, id)).collect();
        idle.sort_unstable_by_key(|(last_used, _)| *last_used);
        let dropped: Vec<_> = idle.iter().take(excess).map(|(_, id)| entries.scenes.remove(id)).collect();
        // Freeing pipelines takes longer than the performance thread may wait for the lock.
        drop(entries);
        drop(dropped);
    }
}
