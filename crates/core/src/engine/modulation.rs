//! Works out each tick's parameter values: the set value glides, and signals are added to its knob position.

use super::{parameters::Parameters, scene_switcher::SceneSwitcher};
use crate::{
    command::Global,
    setlist::{Modulation, ParamRef, SceneId},
    stage_state::{Firing, ParamState},
    time::Seconds,
};

/// The shared parameters go first, since they include the depths. Each scene modulates those in proportion to its
/// share of the picture.
pub fn update_values(params: &mut Parameters, scenes: &SceneSwitcher, Seconds(dt): Seconds) {
    let (library, in_use) = (&scenes.library, scenes.in_use(params));
    let modulations = |scene: SceneId, is_shared: bool| {
        let setlist = library.setlist(scene.setlist);
        library.modulations(scene).filter(move |by| setlist.is_shared(by.target) == is_shared)
    };
    for &(scene, weight) in in_use.iter().chain([&(SceneId::BUS, 1.0)]) {
        for modulation in modulations(scene, true) {
            add(params, scene, &modulation, weight * depth(params, scene, &modulation, |control| control.smoothed(dt)));
        }
    }
    params.outside_stages_mut().for_each(|control| control.update(dt));
    let master_stages = params.setlists_mut().flat_map(|state| &mut state.master);
    master_stages.flat_map(|stage| &mut stage.params).for_each(|control| control.update(dt));

    for &(scene, _) in &in_use {
        for modulation in modulations(scene, false) {
            add(params, scene, &modulation, depth(params, scene, &modulation, ParamState::value));
        }
        let stages = &mut params.setlists[scene.setlist].scenes[scene.scene];
        stages.iter_mut().flat_map(|stage| &mut stage.params).for_each(|control| control.update(dt));
    }

    if params.longest_glide.0 > 0.0 {
        params.longest_glide.0 -= dt;
        for scene in library.scenes().filter(|scene| in_use.iter().all(|(used, _)| used != scene)) {
            let controls =
                params.setlists[scene.setlist].scenes[scene.scene].iter_mut().flat_map(|stage| &mut stage.params);
            // A last step that was a rounding error short would stall there.
            let dt = if params.longest_glide.0 > 0.0 { dt } else { f64::INFINITY };
            controls.filter(|control| control.is_gliding()).for_each(|control| control.update(dt));
        }
    }
}

/// How one of a scene's modulations fires its target in this tick. `None` unless that is a trigger and the signal rose.
pub fn firing(params: &Parameters, scene: SceneId, modulation: &Modulation, dt: Seconds) -> Option<Firing> {
    let is_trigger = || params.param_state(scene.setlist, modulation.target).param.is_trigger();
    if !params.setlist(scene.setlist).signals.rose(modulation.signal) || !is_trigger() {
        return None;
    }
    let velocity = depth(params, scene, modulation, |control| control.smoothed(dt.0)).abs().min(1.0);
    (velocity != 0.0).then_some(Firing { pitch: None, velocity })
}

/// What one of a scene's modulations added, or would have added, to its target's knob position in the last tick.
pub fn offset(params: &Parameters, scene: SceneId, modulation: &Modulation) -> f64 {
    depth(params, scene, modulation, ParamState::value) * swing(params, scene, modulation)
}

fn swing(params: &Parameters, scene: SceneId, modulation: &Modulation) -> f64 {
    let signal = params.setlist(scene.setlist).signals.value(modulation.signal);
    if modulation.bipolar { 2.0 * signal - 1.0 } else { signal }
}

fn add(params: &mut Parameters, scene: SceneId, modulation: &Modulation, depth: f64) {
    let offset = depth * swing(params, scene, modulation);
    params.param_state_mut(scene.setlist, modulation.target).add_modulation(modulation.target.part, offset);
}

/// A modulation's depth, times its `/mod` parameter and, for audio signals, the reactivity. `read` gets their values.
fn depth(params: &Parameters, scene: SceneId, modulation: &Modulation, read: impl Fn(&ParamState) -> f64) -> f64 {
    let state = params.setlist(scene.setlist);
    let knob = modulation.depth_param.map_or(1.0, |knob| read(state.param_state(ParamRef::stageless(knob))));
    let is_audio = state.setlist.signals[modulation.signal].is_audio;
    modulation.depth * knob * if is_audio { read(params.global(Global::Reactivity)) } else { 1.0 }
}
