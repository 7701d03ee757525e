//! Ticks the stages of the active scenes, and writes the results into the `Plan`.

use super::{parameters::Parameters, scene_switcher::is_on_quantum, show_state::ShowState};
use crate::{
    analysis::Sound,
    command::{Global, PALETTE, PALETTE_HUE, PALETTE_MIX, PALETTE_SHIFT},
    effect::{PROGRESS, RECOLOR_PALETTE},
    param::{ParamValue, shift_palette, turn_palette},
    plan::{ActiveScene, HistoryStart, Plan, ScenePlan, StagePlan},
    setlist::{SceneId, SetlistId},
    size::Size,
    stage_state::{StageState, TickInputs},
};

/// Overwrites `plan`, which is the last tick's.
pub fn write_plan(plan: &mut Plan, state: &mut ShowState, canvas: Size, sound: &Sound) {
    let ShowState { params, scenes, beats, clock, .. } = &*state;
    (plan.tick, plan.seconds, plan.tick_rate) = (clock.tick, clock.tick_start(), clock.tick_rate());
    plan.test_pattern = (params.value(Global::TestPattern) > 0.0).then(|| params.value(Global::TestPicture) as usize);
    plan.brightness = (params.value(Global::Brightness) * (1.0 - params.value(Global::Blackout))) as f32;
    plan.led_brightness = params.value(Global::LedBrightness) as f32;
    plan.advances = params.value(Global::Freeze) == 0.0 && !scenes.mixer.active_scenes.is_empty();
    if !plan.advances {
        return;
    }
    plan.next_scene = scenes.likely_next(params);
    let mut clips_before = Vec::new();
    if scenes.mixer.active_scenes.iter().any(|active| active.start.is_some()) {
        // The scene that arrived last comes first.
        let clips = plan.active_scenes.iter().rev().flat_map(|scene| &scene.stages).flat_map(|stage| &stage.clips);
        clips_before.extend(clips.filter(|clip| !clip.is_outgoing).cloned());
    }
    let inputs = TickInputs {
        tick: clock.tick,
        tick_rate: clock.tick_rate(),
        span: clock.span(),
        canvas,
        trails: params.value(Global::Trails),
        bpm: params.bpm(),
        beat: beats.position.0,
        steady_beat: beats.steady_position().0,
        date: clock.date(),
        onset: sound.onset && params.value(Global::Reactivity) > 0.0,
        levels: sound.relative,
        reactivity: params.value(Global::Reactivity),
        elapsed: clock.dt(),
        is_on_quantum: is_on_quantum(params, beats),
        is_preview: false,
        clips_before: &clips_before,
        clear: std::mem::take(&mut state.is_clear_pending),
    };
    (plan.clear, plan.seed, plan.sound) = (inputs.clear, inputs.tick as u32, sound.shape);
    plan.dt = (inputs.span / inputs.tick_rate) as f32;
    plan_active_scenes(&mut plan.active_scenes, state, &inputs);
    plan.transition = plan_transition(plan.transition.take(), state, &inputs);
    plan_bus(plan.bus.get_or_insert_default(), state, &inputs);
    let ShowState { params, scenes, beats, .. } = state;
    let current = plan.active_scenes.iter().find(|plan| plan.active.scene == scenes.current);
    if current.is_some_and(|plan| plan.stages.iter().any(|stage| stage.asks_for_next_scene)) {
        scenes.follow_on(scenes.stepped(1), params, beats);
    }
}

fn plan_active_scenes(plans: &mut Vec<ScenePlan>, state: &mut ShowState, inputs: &TickInputs) {
    let ShowState { params, scenes, .. } = state;
    plans.resize_with(scenes.mixer.active_scenes.len(), ScenePlan::default);
    for (active, plan) in scenes.mixer.active_scenes.iter_mut().zip(&mut *plans) {
        plan.active = ActiveScene { start: active.start.take(), ..*active };
        let (state, scene) = (&mut params.setlists[active.scene.setlist], active.scene.scene);
        plan.stages.resize_with(state.setlist.scenes[scene].stages.len(), StagePlan::default);
        StageState::tick_all(&mut state.scenes[scene], inputs, &mut plan.stages);
    }
    // A setlist's master chain ticks once, however many of its scenes play. Each of them gets a copy of the result.
    for (setlist, state) in SetlistId::all().zip(&mut params.setlists) {
        let plans = plans.iter_mut().filter(|plan| plan.active.scene.setlist == setlist);
        let mut master_plans = plans.map(|plan| &mut plan.stages[state.scenes[plan.active.scene.scene].len()..]);
        match master_plans.next() {
            Some(first) => {
                StageState::tick_all(&mut state.master, inputs, first);
                master_plans.for_each(|other| other.clone_from_slice(first));
            }
            None => state.master.iter_mut().for_each(StageState::enter),
        }
    }
}

/// Reuses the buffers of the `last` tick's plan.
fn plan_transition(last: Option<ScenePlan>, state: &mut ShowState, inputs: &TickInputs) -> Option<ScenePlan> {
    let (running, weight) = state.scenes.mixer.running_transition()?;
    let start = running.stage.is_none().then_some(HistoryStart::Empty);
    let declared = &state.scenes.library.scene(running.scene).stages[0];
    let stage = running.stage.get_or_insert_with(|| StageState::new(declared));
    let progress = &mut stage.params[declared.effect.param(PROGRESS)?];
    progress.drive(&ParamValue::Number(progress.param.range(0)?.value_at(weight)));

    let mut plan = last.unwrap_or_default();
    plan.active = ActiveScene { scene: running.scene, history_id: running.arriving, weight, start, ..plan.active };
    plan.stages.resize_with(1, StagePlan::default);
    StageState::tick_all(std::slice::from_mut(stage), inputs, &mut plan.stages);
    Some(plan)
}

/// `None` while the palette is off.
fn night_palette(params: &Parameters) -> Option<Vec<f64>> {
    let chosen = Some(params.of_bus(PALETTE).list()).filter(|colors| colors.chunks(4).any(|color| color[3] > 0.0))?;
    let [degrees, shift] = [PALETTE_HUE, PALETTE_SHIFT].map(|address| params.of_bus(address).value());
    let turned = if degrees == 0.0 { chosen.to_vec() } else { turn_palette(chosen, degrees) };
    Some(if shift == 0.0 { turned } else { shift_palette(&turned, shift) })
}

/// The first stage gives the picture the night's palette, as far as the scenes in it ask for that.
fn plan_bus(plan: &mut ScenePlan, ShowState { params, scenes, .. }: &mut ShowState, inputs: &TickInputs) {
    let colors = night_palette(params).map(ParamValue::List);
    let wanted: f64 = scenes.mixer.weights().map(|(scene, weight)| weight * scenes.library.scene(scene).recolor).sum();
    let mix = if colors.is_some() { wanted * params.of_bus(PALETTE_MIX).value() } else { 0.0 };
    let recolor = &mut params.bus.scenes[0][0];
    recolor.params[recolor.effect.roles.mix].drive(&ParamValue::Number(mix));
    if let Some((colors, param)) = colors.zip(recolor.effect.param(RECOLOR_PALETTE)) {
        recolor.params[param].drive(&colors);
    }

    plan.active = ActiveScene { scene: SceneId::BUS, weight: 1.0, ..ActiveScene::default() };
    plan.stages.resize_with(scenes.library.scene(SceneId::BUS).stages.len(), StagePlan::default);
    let (first, others) = plan.stages.split_at_mut(1);
    StageState::tick_all(&mut params.bus.scenes[0], inputs, first);
    StageState::tick_all(&mut params.bus.master, inputs, others);
}
