//! Lays the signals over the values that were set.

use super::Engine;
use crate::{
    command::Global,
    setlist::{Modulation, SceneId, Target},
    stage_state::control::Firing,
};

impl Engine {
    /// The scenes whose values are in use, each with its share of the picture.
    pub(crate) fn alive(&self) -> Vec<(SceneId, f64)> {
        let mut alive: Vec<_> = self.mixer.active_scenes.iter().map(|active| (active.scene, active.weight)).collect();
        let previewed = self.previewed().map(|preview| preview.scene);
        for scene in [self.current, SceneId { scene: self.focus(), ..self.current }].into_iter().chain(previewed) {
            if alive.iter().all(|(other, _)| *other != scene) {
                alive.push((scene, 0.0));
            }
        }
        alive
    }

    /// `read` gives the value of one of the setlist's `globals`.
    fn depth(&self, setlist: usize, modulation: &Modulation, read: impl Fn(&super::Control) -> f64) -> f64 {
        let act = &self.acts[setlist];
        let knob = modulation.knob.map_or(1.0, |knob| read(act.control(Target::outside(knob))));
        let is_audio = act.setlist.signals[modulation.signal].is_audio;
        modulation.depth * knob * if is_audio { read(&self.globals[Global::Reactivity as usize]) } else { 1.0 }
    }

    /// Outside its own stages, only the current scene fires anything.
    pub(crate) fn fire_by_signals(&mut self, dt: f64) {
        let (library, current) = (self.library.clone(), self.current);
        for (scene, _) in self.alive() {
            for modulation in &library.scene(scene).modulations {
                let target = modulation.target;
                if !self.acts[scene.setlist].signals.rose(modulation.signal)
                    || !library.setlists[scene.setlist].param(target).is_trigger()
                {
                    continue;
                }
                let velocity = self.depth(scene.setlist, modulation, |control| control.smoothed(dt)).abs().min(1.0);
                let firing = Firing { pitch: None, velocity };
                match library.setlists[scene.setlist].is_shared(target) {
                    _ if velocity == 0.0 => {}
                    false => self.control_in(scene.setlist, target).fire(firing),
                    true if scene == current && self.current == current => self.fire(target, firing),
                    true => {}
                }
            }
        }
    }

    /// What lies outside the scenes' own stages goes first, since it holds depths. Each scene moves that by its share of the picture.
    pub(crate) fn modulate(&mut self, dt: f64) {
        let (library, alive) = (self.library.clone(), self.alive());
        for in_stages in [false, true] {
            for (scene, weight) in &alive {
                let modulations = library.scene(*scene).modulations.iter();
                for modulation in modulations
                    .filter(|modulation| library.setlists[scene.setlist].is_shared(modulation.target) != in_stages)
                {
                    let depth = if in_stages {
                        self.depth(scene.setlist, modulation, |control| control.value())
                    } else {
                        weight * self.depth(scene.setlist, modulation, |control| control.smoothed(dt))
                    };
                    let signal = self.acts[scene.setlist].signals.value(modulation.signal);
                    let swing = if modulation.bipolar { 2.0 * signal - 1.0 } else { signal };
                    self.control_in(scene.setlist, modulation.target).push(modulation.target.part, depth * swing);
                }
                if in_stages {
                    let stages = self.acts[scene.setlist].scenes[scene.scene].iter_mut();
                    stages.flat_map(|stage| &mut stage.controls).for_each(|control| control.update(dt));
                }
            }
            if !in_stages {
                let own = self.acts.iter_mut().flat_map(|act| {
                    act.own.iter_mut().chain(act.master.iter_mut().flat_map(|stage| &mut stage.controls))
                });
                self.globals.iter_mut().chain(own).for_each(|control| control.update(dt));
            }
        }
    }
}
