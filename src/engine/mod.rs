//! The instrument without its devices: commands and sound go in, and each tick a `Plan` comes out.

mod control;
mod midi;
mod plan;
mod reading;
mod route;
mod signals;
mod stage;
#[cfg(test)]
mod tests;
mod uniforms;

use std::sync::Arc;

use control::{Control, Firing};
pub use plan::{Plan, StagePlan};
use signals::Signals;
use stage::{Moment, StageState};

use crate::{
    analysis::{Band, Sound, Trim},
    command::Global,
    setlist::{Follows, Mapping, Setlist, Target},
    size::Size,
    time::Tempo,
};

pub struct Engine {
    setlist: Arc<Setlist>,
    canvas: Size,
    /// Those of config.yaml, which the setlist's own come before.
    rig_mappings: Vec<Mapping>,
    globals: Vec<Control>,
    /// For each of `globals`, whether it has been set. An untouched macro leaves scenes as written.
    touched: Vec<bool>,
    scenes: Vec<Vec<StageState>>,
    scene: usize,
    ticks: u64,
    tempo: Tempo,
    signals: Signals,
    /// A clear waits while the picture is held.
    clear: bool,
    plan: Plan,
    /// The year, the month, the day and the seconds since midnight. It stands still unless it is set.
    pub date: [f64; 4],
}

impl Engine {
    pub fn new(setlist: Arc<Setlist>, rig_mappings: Vec<Mapping>, canvas: Size) -> Self {
        let globals: Vec<_> = setlist.globals.iter().map(|param| Control::new(param, &param.default)).collect();
        Self {
            canvas,
            rig_mappings,
            touched: vec![false; globals.len()],
            scenes: setlist.scenes.iter().map(|scene| scene.stages.iter().map(StageState::new).collect()).collect(),
            scene: 0,
            ticks: 0,
            tempo: Tempo::new(globals[Global::Bpm as usize].value(), setlist.tick_rate),
            signals: Signals::new(&setlist.signals),
            clear: false,
            plan: Plan::default(),
            date: [2000.0, 1.0, 1.0, 0.0],
            globals,
            setlist,
        }
    }

    pub fn scene(&self) -> usize {
        self.scene
    }

    /// The bands that a tick's `Sound` must hold.
    pub fn bands(&self) -> Vec<Band> {
        let band = |follows| if let Follows::Band(band) = follows { Some(band) } else { None };
        self.setlist.signals.iter().filter_map(|signal| band(signal.follows)).collect()
    }

    pub fn trim(&self) -> Trim {
        Trim { gain: self.global(Global::Gain), gate: self.global(Global::Gate) }
    }

    /// Gives a global its value from the start, without a glide.
    pub fn preset(&mut self, global: Global, value: f64) {
        let control = &mut self.globals[global as usize];
        control.set_number(0, value);
        control.arrive();
    }

    /// Cuts to a scene. The history stays, and the scene's phases and simulations start again.
    pub fn go(&mut self, scene: usize) {
        if scene != self.scene {
            self.scene = scene;
            (Global::ALL.len()..self.globals.len()).for_each(|global| self.turn_macro(global));
            self.scenes[scene].iter_mut().for_each(StageState::enter);
        }
    }

    /// Keeps the tempo true over ticks that were never run.
    pub fn skip(&mut self, ticks: u64) {
        self.tempo.advance(ticks);
        self.ticks += ticks;
    }

    /// Runs one tick. Unless `drawable` says so of the current scene, the picture holds, as it does when frozen.
    pub fn tick(&mut self, sound: &Sound, drawable: impl FnOnce(usize) -> bool) -> &Plan {
        let setlist = self.setlist.clone();
        let dt = setlist.tick_rate.recip();
        let beat = self.tempo.beat();
        self.signals.update(&setlist.signals, sound, self.ticks as f64 * dt, beat, dt);
        self.modulate(&setlist, dt);
        self.tempo.set_bpm(self.global(Global::Bpm));

        self.plan.advances = self.global(Global::Freeze) == 0.0 && drawable(self.scene);
        self.plan.brightness = (self.global(Global::Brightness) * (1.0 - self.global(Global::Blackout))) as f32;
        if self.plan.advances {
            let moment = Moment {
                tick: self.ticks,
                tick_rate: setlist.tick_rate,
                canvas: self.canvas,
                trails: self.global(Global::Trails),
                bpm: self.global(Global::Bpm),
                beat,
                date: self.date,
                onset: sound.onset && self.global(Global::Reactivity) > 0.0,
                looped: setlist.scenes[self.scene].looped,
                clear: std::mem::take(&mut self.clear),
            };
            self.plan_picture(&moment, sound);
        }
        self.globals.iter_mut().for_each(|control| control.firings.clear());
        self.skip(1);
        &self.plan
    }

    fn plan_picture(&mut self, moment: &Moment, sound: &Sound) {
        let (plan, stages) = (&mut self.plan, &mut self.scenes[self.scene]);
        (plan.scene, plan.clear, plan.seed) = (self.scene, moment.clear, moment.tick as u32);
        (plan.dt, plan.sound) = (moment.tick_rate.recip() as f32, sound.shape);
        plan.stages.resize_with(stages.len(), StagePlan::default);
        // `inject` follows every decay in the loop, so it learns what they kept.
        let mut kept = None;
        for (stage, stage_plan) in stages.iter_mut().zip(&mut plan.stages) {
            stage.tick(moment, &mut kept, stage_plan);
        }
    }

    /// Smooths every value in play and lays the signals over it.
    fn modulate(&mut self, setlist: &Setlist, dt: f64) {
        let reactivity = self.globals[Global::Reactivity as usize].smoothed(dt);
        let depth =
            |signal: usize, depth: f64| if setlist.signals[signal].is_audio() { depth * reactivity } else { depth };

        // Triggers go first, because one of them may change the scene.
        let scene = self.scene;
        for modulation in &setlist.scenes[scene].modulations {
            let velocity = depth(modulation.signal, modulation.depth).abs().min(1.0);
            let fires = self.signals.rose(modulation.signal) && velocity > 0.0;
            if fires && self.scene == scene && setlist.param(scene, modulation.target).is_trigger() {
                self.fire(modulation.target, Firing { pitch: None, velocity });
            }
        }
        for modulation in &setlist.scenes[self.scene].modulations {
            let signal = self.signals.value(modulation.signal);
            let swing = if modulation.bipolar { 2.0 * signal - 1.0 } else { signal };
            self.control(modulation.target)
                .push(modulation.target.part, depth(modulation.signal, modulation.depth) * swing);
        }
        let stages = self.scenes[self.scene].iter_mut().flat_map(|stage| &mut stage.controls);
        self.globals.iter_mut().chain(stages).for_each(|control| control.update(dt));
    }

    fn global(&self, global: Global) -> f64 {
        self.globals[global as usize].value()
    }

    fn control(&mut self, target: Target) -> &mut Control {
        match target.stage {
            Some(stage) => &mut self.scenes[self.scene][stage].controls[target.param],
            None => &mut self.globals[target.param],
        }
    }

    /// Sets whatever a macro turns in the current scene.
    fn turn_macro(&mut self, global: usize) {
        let (setlist, position) = (self.setlist.clone(), self.globals[global].set_value(0));
        for turned in &setlist.scenes[self.scene].macros {
            if turned.global == global && self.touched[global] {
                self.set_number(turned.target, turned.range.between(turned.ends, position));
            }
        }
    }
}
