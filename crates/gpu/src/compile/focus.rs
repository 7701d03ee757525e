//! Where a show stands among its scenes, and so which of them are worth keeping compiled.

use std::sync::Arc;

use super::cache::MAX_COMPILED;
use afterimage_core::setlist::{SceneId, SetlistLibrary};

/// How many scenes are compiled on either side of the current one, and how many setlists have their first compiled. With
/// those in play they leave room in the cache for the scenes that were jumped to last.
const AHEAD: usize = 24;
const BEHIND: usize = 8;
const SETLISTS: usize = 12;

#[derive(Clone)]
pub struct Focus {
    pub library: Arc<SetlistLibrary>,
    /// The current scene, and then those that are cued, waiting or fading.
    pub scenes: Vec<SceneId>,
}

impl Focus {
    /// The same place in another version of the show.
    pub fn within(&self, library: &Arc<SetlistLibrary>) -> Self {
        let known = self.scenes.iter().filter(|scene| scene.setlist < library.setlists.len());
        let scenes = known.map(|scene| library.in_place_of(&self.library, *scene)).collect();
        Self { library: library.clone(), scenes }
    }

    /// The scenes to have compiled, the most urgent first. In a show of the usual size that is all of them.
    pub fn wanted(&self) -> Vec<SceneId> {
        let (current, setlists) = (self.scenes.first().copied().unwrap_or_default(), &self.library.setlists);
        let count = setlists[current.setlist].scenes.len();
        let beside = |step: usize| SceneId { scene: (current.scene + step) % count, ..current };
        let before = |step: usize| beside(count - step % count);
        let near = (1..=AHEAD).flat_map(|step| [Some(beside(step)), (step <= BEHIND).then(|| before(step))]).flatten();
        let firsts = (0..setlists.len().min(SETLISTS)).map(|setlist| SceneId { setlist, scene: 0 });
        let rest = self.library.scenes().nth(MAX_COMPILED).is_none().then(|| self.library.scenes());
        let mut wanted = Vec::new();
        for scene in self.scenes.iter().copied().chain(near).chain(firsts).chain(rest.into_iter().flatten()) {
            if !wanted.contains(&scene) {
                wanted.push(scene);
            }
        }
        wanted
    }
}
