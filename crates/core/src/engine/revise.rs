//! Takes new versions of the setlists while they play.

use std::sync::Arc;

use super::{Engine, Mappings, Start, stage::StageState};
use crate::{
    command::Global,
    setlist::{Repertoire, SceneId},
};

impl Engine {
    /// Scenes go on by their names and stages by their ids. In place of a scene that is gone, its neighbour plays.
    /// A value that has changed in its file wins over one that was set.
    pub fn revise(&mut self, repertoire: Arc<Repertoire>) {
        self.take_version(repertoire, false);
    }

    /// The same for the version that a save has written, which takes back nothing that has been set since.
    pub fn revise_after_save(&mut self, repertoire: Arc<Repertoire>) {
        self.take_version(repertoire, true);
    }

    fn take_version(&mut self, repertoire: Arc<Repertoire>, is_saved: bool) {
        self.osc.forget_matches();
        let before = std::mem::replace(&mut self.repertoire, repertoire.clone());

        self.acts.iter_mut().zip(&repertoire.setlists).for_each(|(act, setlist)| act.revise(setlist, is_saved));
        self.acts.extend(repertoire.setlists[self.acts.len()..].iter().map(super::Act::new));
        let successor = |scene: SceneId| repertoire.successor(&before, scene);
        let was = self.current;
        self.current = repertoire.in_place_of(&before, was);
        self.changes.waiting = self.changes.waiting.and_then(successor);
        self.changes.cue = self.changes.cue.and_then(|scene| successor(SceneId { scene, ..was })).map(|cue| cue.scene);
        if self.changes.cue.is_none() {
            self.set_at_once(Global::Crossfade, 0.0);
        }
        self.mixer.renumber(successor, self.current);
        for voice in self.mixer.voices.iter().filter(|voice| voice.start == Some(Start::Kept)) {
            self.acts[voice.scene.setlist].scenes[voice.scene.scene].iter_mut().for_each(StageState::enter);
        }
        (self.plan.audition, self.audition) = (None, None);
        self.take_timing(Some(&before.setlists[was.setlist].timing));
    }

    /// Takes the mappings of another config. Those that were learned stay.
    pub fn remap(&mut self, mappings: Mappings) {
        self.osc.forget_matches();
        self.mappings = Mappings { learned: std::mem::take(&mut self.mappings.learned), ..mappings };
    }
}
