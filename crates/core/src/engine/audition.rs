//! Plays a scene that the audience does not see, for a preview or a thumbnail.

use super::{
    Engine, Plan, StagePlan, Start, Voice, rehearsal,
    stage::{Moment, StageState},
};
use crate::{analysis::Sound, setlist::SceneId, size::Size};

#[derive(Clone, Copy, PartialEq)]
pub struct Audition {
    pub scene: SceneId,
    pub canvas: Size,
    /// How many ticks' time each tick covers.
    pub speed: f64,
}

impl Engine {
    /// A scene that is alive has no audition. Entering it starts it afresh, so an audition leaves no trace in the show.
    pub(super) fn auditioned(&self) -> Option<Audition> {
        self.audition.filter(|audition| !self.plays(audition.scene))
    }

    pub fn plays(&self, scene: SceneId) -> bool {
        self.mixer.plays(scene) || scene == self.current
    }

    pub(super) fn plan_audition(&mut self, moment: &Moment, sound: &Sound) {
        let before = self.plan.audition.take();
        let Some(Audition { scene, canvas, speed }) = self.auditioned() else { return };
        let stages = &mut self.acts[scene.setlist].scenes[scene.scene];
        let goes_on = before.filter(|plan| plan.voices[0].voice.scene == scene);
        let clear = goes_on.is_none();
        if clear {
            stages.iter_mut().for_each(StageState::enter);
        }
        let mut plan = goes_on.unwrap_or_default();
        let moment = Moment { tick_rate: moment.tick_rate / speed, canvas, clear, ..*moment };
        let (dt, voices) = (moment.tick_rate.recip() as f32, std::mem::take(&mut plan.voices));
        *plan =
            Plan { advances: true, clear, seed: moment.tick as u32, dt, sound: sound.shape, voices, ..Plan::default() };
        plan.voices.resize_with(1, Default::default);
        plan.voices[0].voice = Voice { scene, weight: 1.0, start: clear.then_some(Start::Empty), ..Voice::default() };
        let plans = &mut plan.voices[0].stages;
        if clear {
            // The setlist's `post` is in use on the canvas, so it stays off here.
            *plans = rehearsal(&self.repertoire, scene, canvas);
            plans[stages.len()..].iter_mut().for_each(StagePlan::switch_off);
        }
        StageState::tick_all(stages, &moment, plans);
        self.plan.audition = Some(plan);
    }
}
