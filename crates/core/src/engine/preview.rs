//! `ScenePreview`: a scene that plays unseen by the audience. It has its own copy of every stage and only reads the
//! `ShowState`, so nothing that a page watches can change the show.

use std::sync::Arc;

use super::{modulation, show_state::ShowState};
use crate::{
    analysis::Sound,
    command::Global,
    effect::Chain,
    param::{ParamKind, ParamValue},
    plan::{ActiveScene, ClipPlan, HistoryStart, Plan, ScenePlan, StagePlan},
    setlist::{Modulation, ParamRef, SceneId, SetlistLibrary},
    size::Size,
    stage_state::{ParamState, StageState, TickInputs},
    time::Seconds,
};

/// One scene with its master chain, or one of its variations. It follows the show's set values and signals, whether or
/// not the scene plays and the picture is frozen, and moves in steps that may be longer than a tick.
pub struct ScenePreview {
    library: Arc<SetlistLibrary>,
    scene: SceneId,
    variation: Option<usize>,
    stages: Vec<StageState>,
    /// Whether a hit in the audio has begun since the last step.
    onset: bool,
    /// For each stage, the most that signals have added to its `mix` in any tick since the last step.
    mix_peaks: Vec<Option<f64>>,
    plan: Plan,
}

impl ScenePreview {
    /// A `variation` counts from 0.
    pub fn new(library: Arc<SetlistLibrary>, scene: SceneId, variation: Option<usize>) -> Self {
        let stages: Vec<_> = library.scene(scene).stages.iter().map(StageState::new).collect();
        Self {
            library,
            scene,
            variation,
            mix_peaks: vec![None; stages.len()],
            stages,
            onset: false,
            plan: Plan::default(),
        }
    }

    /// The scene that it plays.
    pub fn scene(&self) -> SceneId {
        self.scene
    }

    /// The plan of the last step. It `advances` from the first step on. After a reload it has no scene until the next.
    pub fn plan(&self) -> &Plan {
        &self.plan
    }

    /// Goes on in a new version of the setlists. Returns false, and must be dropped, if its scene is gone.
    pub fn reload(&mut self, library: &Arc<SetlistLibrary>) -> bool {
        let Some(scene) = library.successor(&self.library, self.scene) else { return false };
        let mut old = std::mem::replace(self, Self::new(library.clone(), scene, self.variation));
        for (state, stage) in self.stages.iter_mut().zip(&library.scene(scene).stages) {
            let mut olds = old.stages.iter_mut().zip(&old.library.scene(old.scene).stages);
            if let Some((old, _)) = olds.find(|(_, was)| stage.continues(was)) {
                state.carry_over(old, false);
            }
        }
        self.plan.advances = old.plan.advances;
        true
    }

    /// Reports the length in seconds of a `clip` that the last plan has in a stage.
    pub fn set_clip_length(&mut self, stage: usize, clip: &ClipPlan, seconds: f64) {
        self.stages[stage].set_clip_length(clip.param, clip.is_outgoing, seconds);
    }

    /// Keeps the firings, the onset and the pulses of the show's last tick for the next step.
    pub(super) fn listen(&mut self, state: &ShowState, sound: &Sound) {
        self.onset |= sound.onset && state.params.value(Global::Reactivity) > 0.0;
        let mut offsets = vec![0.0; self.stages.len()];
        for by in self.library.modulations(self.scene) {
            if let Some(stage) = self.gated_stage(by.target) {
                offsets[stage] += modulation::offset(&state.params, self.scene, &by);
            }
        }
        for (peak, offset) in self.mix_peaks.iter_mut().zip(offsets) {
            *peak = Some(peak.map_or(offset, |peak| peak.max(offset)));
        }
        let by_signal =
            |by: Modulation| Some((by.target, modulation::firing(&state.params, self.scene, &by, Seconds(0.0))?));
        let by_signals = self.library.modulations(self.scene).filter_map(by_signal);
        let by_hand = state.last_firings.iter().filter(|(scene, ..)| *scene == self.scene);
        for (target, firing) in by_signals.chain(by_hand.map(|(_, target, firing)| (*target, *firing))) {
            if let Some(control) = control_at(&mut self.stages, target) {
                control.fire(firing);
            }
        }
    }

    /// The stage whose `mix` is `target`, if that stage leaves a trace in the history. A pulse of it between two steps
    /// must not be missed.
    fn gated_stage(&self, target: ParamRef) -> Option<usize> {
        let index = target.stage.filter(|_| !target.in_bus)?;
        let stage = &self.library.scene(self.scene).stages[index];
        (target.param == stage.effect.roles.mix && stage.chain != Chain::Post).then_some(index)
    }

    pub(super) fn step(&mut self, state: &ShowState, sound: &Sound, canvas: Size, length: Seconds) {
        self.update_values(state, length);
        let ShowState { params, beats, clock, .. } = state;
        let inputs = TickInputs {
            tick: clock.tick,
            tick_rate: length.0.recip(),
            span: 1.0,
            canvas,
            trails: params.value(Global::Trails),
            bpm: params.bpm(),
            beat: beats.position.0,
            steady_beat: beats.steady_position().0,
            date: clock.date(),
            onset: std::mem::take(&mut self.onset),
            levels: sound.relative,
            reactivity: params.value(Global::Reactivity),
            elapsed: length,
            is_on_quantum: true,
            is_preview: true,
            clips_before: &[],
            clear: false,
        };
        let plan = &mut self.plan;
        let start = (!std::mem::replace(&mut plan.advances, true)).then_some(HistoryStart::Empty);
        (plan.seed, plan.dt, plan.sound) = (clock.tick as u32, length.0 as f32, sound.shape);
        plan.active_scenes.resize_with(1, ScenePlan::default);
        let ScenePlan { active, stages } = &mut plan.active_scenes[0];
        *active = ActiveScene { scene: self.scene, weight: 1.0, start, ..ActiveScene::default() };
        stages.resize_with(self.stages.len(), StagePlan::default);
        StageState::tick_all(&mut self.stages, &inputs, stages);
    }

    fn update_values(&mut self, state: &ShowState, length: Seconds) {
        let (SceneId { setlist, scene }, params) = (self.scene, &state.params);
        let shown = &params.setlists[setlist];
        let varied = self.variation.map(|index| state.variation(index).values(shown, scene)).unwrap_or_default();
        for (stage, (own, of_show)) in
            self.stages.iter_mut().zip(shown.scenes[scene].iter().chain(&shown.master)).enumerate()
        {
            for (param, (control, of_show)) in own.params.iter_mut().zip(&of_show.params).enumerate() {
                match varied.iter().find(|(target, _)| *target == ParamRef::in_stage(scene, stage, param)) {
                    Some((_, value)) => control.set(value),
                    None => follow(control, of_show),
                }
                if !self.plan.advances {
                    control.finish_glide();
                }
            }
        }
        for by in self.library.modulations(self.scene) {
            if self.gated_stage(by.target).is_none()
                && let Some(control) = control_at(&mut self.stages, by.target)
            {
                control.add_modulation(by.target.part, modulation::offset(params, self.scene, &by));
            }
        }
        for (stage, peak) in self.stages.iter_mut().zip(&mut self.mix_peaks) {
            stage.params[stage.effect.roles.mix].add_modulation(None, peak.take().unwrap_or(0.0));
        }
        self.stages.iter_mut().flat_map(|stage| &mut stage.params).for_each(|control| control.update(length.0));
    }
}

/// `None` for a target in no stage, or in the master bus.
fn control_at(stages: &mut [StageState], target: ParamRef) -> Option<&mut ParamState> {
    stages.get_mut(target.stage.filter(|_| !target.in_bus)?)?.params.get_mut(target.param)
}

/// Takes the show's set value, or as much of it as a timed glide has reached.
fn follow(control: &mut ParamState, of_show: &ParamState) {
    match of_show.param.kind {
        _ if !of_show.is_gliding() => control.set(&of_show.unmodulated_value()),
        ParamKind::Palette(_) => control.set(&ParamValue::List(of_show.list().into())),
        _ => (0..of_show.param.parts().len().max(1)).for_each(|part| control.set_number(part, of_show.glided(part))),
    }
}
