//! Plays a scene that the audience does not see, for a preview or a thumbnail.

use super::Engine;
use crate::{
    analysis::Sound,
    plan::{ActiveScene, Plan, StagePlan, Start},
    setlist::SceneId,
    size::Size,
    stage_state::{
        state::{Moment, StageState},
        warm_up_plan,
    },
};

#[derive(Clone, Copy, PartialEq)]
pub struct ScenePreview {
    pub scene: SceneId,
    pub canvas: Size,
    /// How many ticks' time each tick covers.
    pub speed: f64,
}

impl Engine {
    /// A scene that is alive has no audition. Entering it starts it afresh, so an audition leaves no trace in the show.
    pub(crate) fn previewed(&self) -> Option<ScenePreview> {
        self.preview.filter(|preview| !self.plays(preview.scene))
    }

    pub fn plays(&self, scene: SceneId) -> bool {
        self.mixer.plays(scene) || scene == self.current
    }

    pub(crate) fn plan_preview(&mut self, moment: &Moment, sound: &Sound) {
        let before = self.plan.preview.take();
        let Some(ScenePreview { scene, canvas, speed }) = self.previewed() else { return };
        let stages = &mut self.acts[scene.setlist].scenes[scene.scene];
        let goes_on = before.filter(|plan| plan.active_scenes[0].active.scene == scene);
        let clear = goes_on.is_none();
        if clear {
            stages.iter_mut().for_each(StageState::enter);
        }
        let mut plan = goes_on.unwrap_or_default();
        let moment = Moment { tick_rate: moment.tick_rate / speed, canvas, clear, ..*moment };
        let (dt, active_scenes) = (moment.tick_rate.recip() as f32, std::mem::take(&mut plan.active_scenes));
        *plan = Plan {
            advances: true,
            clear,
            seed: moment.tick as u32,
            dt,
            sound: sound.shape,
            active_scenes,
            ..Plan::default()
        };
        plan.active_scenes.resize_with(1, Default::default);
        plan.active_scenes[0].active =
            ActiveScene { scene, weight: 1.0, start: clear.then_some(Start::Empty), ..ActiveScene::default() };
        let plans = &mut plan.active_scenes[0].stages;
        if clear {
            // The setlist's `post` is in use on the canvas, so it stays off here.
            *plans = warm_up_plan(&self.library, scene, canvas);
            plans[stages.len()..].iter_mut().for_each(StagePlan::switch_off);
        }
        StageState::tick_all(stages, &moment, plans);
        self.plan.preview = Some(plan);
    }
}
