//! Takes new versions of the setlists while they play.

use std::sync::Arc;

use super::{Engine, Mappings};
use crate::{
    command::Global,
    plan::Start,
    setlist::{SceneId, SetlistLibrary},
    stage_state::state::StageState,
};

impl Engine {
    /// Scenes go on by their names and stages by their ids. In place of a scene that is gone, its neighbour plays.
    /// A value that has changed in its file wins over one that was set.
    pub fn revise(&mut self, library: Arc<SetlistLibrary>) {
        self.take_version(library, false);
    }

    /// The same for the version that a save has written, which takes back nothing that has been set since.
    pub fn revise_after_save(&mut self, library: Arc<SetlistLibrary>) {
        self.take_version(library, true);
    }

    fn take_version(&mut self, library: Arc<SetlistLibrary>, is_saved: bool) {
        self.osc.forget_matches();
        let before = std::mem::replace(&mut self.library, library.clone());

        self.acts.iter_mut().zip(&library.setlists).for_each(|(act, setlist)| act.revise(setlist, is_saved));
        self.acts.extend(library.setlists[self.acts.len()..].iter().map(super::SetlistState::new));
        let successor = |scene: SceneId| library.successor(&before, scene);
        let was = self.current;
        self.current = library.in_place_of(&before, was);
        self.changes.waiting = self.changes.waiting.and_then(successor);
        self.changes.cue = self.changes.cue.and_then(|scene| successor(SceneId { scene, ..was })).map(|cue| cue.scene);
        if self.changes.cue.is_none() {
            self.set_at_once(Global::Crossfade, 0.0);
        }
        self.mixer.renumber(successor, self.current);
        for active in self.mixer.active_scenes.iter().filter(|active| active.start == Some(Start::Kept)) {
            self.acts[active.scene.setlist].scenes[active.scene.scene].iter_mut().for_each(StageState::enter);
        }
        (self.plan.preview, self.preview) = (None, None);
        self.take_timing(Some(&before.setlists[was.setlist].timing));
    }

    /// Takes the mappings of another config. Those that were learned stay.
    pub fn remap(&mut self, mappings: Mappings) {
        self.osc.forget_matches();
        self.mappings = Mappings { learned: std::mem::take(&mut self.mappings.learned), ..mappings };
    }
}
