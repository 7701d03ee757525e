//! Chooses which scenes to keep compiled, from the show's position in its setlist.

use std::sync::Arc;

use super::cache::MAX_COMPILED;
use afterimage_core::setlist::{SceneId, SetlistId, SetlistLibrary};

/// How many scenes are compiled after and before the current one, and how many setlists have their first scene
/// compiled. Together with the active scenes, these leave room in the cache for the targets of recent jumps.
const SCENES_AHEAD: usize = 24;
const SCENES_BEHIND: usize = 8;
const MAX_SETLISTS: usize = 12;
/// How many transitions of the current setlist, and of the master bus, are compiled ahead.
const MAX_TRANSITIONS: usize = 6;

/// The show's position.
#[derive(Clone)]
pub struct Focus {
    /// The library that `scenes` refer to.
    pub library: Arc<SetlistLibrary>,
    /// The current scene, and then those that are cued, waiting or fading.
    pub scenes: Vec<SceneId>,
}

impl Focus {
    /// The same position in another version of the library.
    pub fn in_library(&self, library: &Arc<SetlistLibrary>) -> Self {
        let known = self.scenes.iter().filter(|scene| scene.setlist.0 < library.setlists.len());
        let scenes = known.map(|scene| library.successor_or_nearest(&self.library, *scene)).collect();
        Self { library: library.clone(), scenes }
    }

    /// The scenes to keep compiled, the most urgent first. If all scenes fit in the cache, all are listed.
    pub fn wanted(&self) -> Vec<SceneId> {
        let (current, setlists) = (self.scenes.first().copied().unwrap_or_default(), &self.library.setlists);
        let count = setlists[current.setlist].scenes.len();
        let ahead = |step: usize| SceneId { scene: (current.scene + step) % count, ..current };
        let behind = |step: usize| ahead(count - step % count);
        let near = (1..=SCENES_AHEAD)
            .flat_map(|step| [Some(ahead(step)), (step <= SCENES_BEHIND).then(|| behind(step))])
            .flatten();
        let firsts = SetlistId::all().take(setlists.len().min(MAX_SETLISTS)).map(|setlist| setlist.scene(0));
        let rest = self.library.drawables().nth(MAX_COMPILED).is_none().then(|| self.library.drawables());
        let transitions =
            [current.setlist, SetlistId::BUS].map(|of| self.library.transitions(of).take(MAX_TRANSITIONS));
        let urgent =
            self.scenes.iter().copied().chain([SceneId::BUS, ahead(1)]).chain(transitions.into_iter().flatten());
        let mut wanted = Vec::new();
        for scene in urgent.chain(near).chain(firsts).chain(rest.into_iter().flatten()) {
            if !wanted.contains(&scene) {
                wanted.push(scene);
            }
        }
        wanted
    }
}
