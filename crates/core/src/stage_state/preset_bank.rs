//! The bank of a visualiser's stage: which preset plays, which may come next, and the steps that are due.

use std::sync::Arc;

use super::{inputs::TickInputs, param_state::ParamState, playback::Controls, steps::StepCounter};
use crate::{
    effect::{BankRoles, BankStep, VisualiserRoles},
    plan::VisualiserPlan,
    visualiser::{Knobs, Preset},
};

/// After dropped ticks, a visualiser takes at most this many times its usual steps. More would make the next frame later still.
const MAX_CATCH_UP: f64 = 2.0;
/// The most steps in one step of a preview.
const MAX_PREVIEW_STEPS: f64 = 4.0;
/// After this many broken presets in a row, no further one is tried.
const MAX_SKIPS: usize = 32;

#[derive(Clone)]
pub struct PresetBank {
    presets: Arc<[Arc<Preset>]>,
    /// The preset that plays, and its index while it is in the bank.
    playing: Option<(Arc<Preset>, Option<usize>)>,
    /// `VisualiserPlan::start`.
    start: u64,
    /// Whether the chosen preset starts at the next chance, even if it is the one that plays.
    is_retriggered: bool,
    /// Decides the next random step. It is drawn ahead, so that the preset can be compiled ahead.
    random_seed: u64,
    /// The way on from a broken preset.
    direction: BankStep,
    /// How many broken presets have been skipped in a row, and whether the last tick's was one.
    skips: usize,
    is_skipping: bool,
    steps: StepCounter,
}

impl PresetBank {
    pub fn new(presets: Arc<[Arc<Preset>]>) -> Self {
        let (playing, start, is_retriggered, random_seed, skips, is_skipping, steps) = Default::default();
        let direction = BankStep::Next;
        Self { presets, playing, start, is_retriggered, random_seed, direction, skips, is_skipping, steps }
    }

    /// Makes the next tick the first.
    pub fn stop(&mut self) {
        *self = Self { start: self.start, random_seed: self.random_seed, ..Self::new(self.presets.clone()) };
    }

    /// Goes on from `old`, the same stage's before a reload.
    pub fn carry_over(&mut self, old: &Self) {
        let find = |(preset, _): (Arc<Preset>, _)| {
            let index = self.presets.iter().position(|known| *known == preset);
            (preset, index)
        };
        *self = Self { presets: self.presets.clone(), playing: old.playing.clone().map(find), ..old.clone() };
    }

    /// The index of the preset that plays.
    pub fn playing(&self) -> Option<usize> {
        self.playing.as_ref()?.1
    }

    /// Chooses another preset. `seed` decides the random step after this one.
    pub fn step(&mut self, controls: &mut Controls, step: BankStep, seed: u64) {
        controls.step_bank(step, self.random_seed);
        self.direction = step;
        if step == BankStep::Random {
            self.random_seed = seed.wrapping_add(self.random_seed.rotate_left(17)).wrapping_add(1);
        }
    }

    /// Goes on from the preset that plays, which cannot be loaded, without waiting for the beat.
    pub fn skip(&mut self, controls: &mut Controls) {
        let chosen = controls.roles.bank.map(|bank| controls.params[bank.clip].unmodulated(0) as usize);
        if chosen == self.playing() && self.skips + 1 < self.presets.len().min(MAX_SKIPS) {
            (self.skips, self.is_skipping) = (self.skips + 1, true);
            self.step(controls, self.direction, self.start);
        }
    }

    /// `None` while the bank is empty.
    pub fn tick(
        &mut self,
        (bank, roles): (BankRoles, VisualiserRoles),
        params: &mut [ParamState],
        inputs: &TickInputs,
        is_active: bool,
    ) -> Option<VisualiserPlan> {
        self.is_retriggered |= !std::mem::take(&mut params[bank.clip].firings).is_empty();
        let value = |param: usize| params[param].value();
        let index = value(bank.clip) as usize;
        let chosen = self.presets.get(index)?;
        let wants_change = self.is_retriggered || self.playing.as_ref().is_none_or(|(preset, _)| preset != chosen);
        let is_skipping = std::mem::take(&mut self.is_skipping);
        if wants_change && (inputs.is_on_quantum || is_skipping || self.playing().is_none()) {
            if self.playing.is_none() {
                self.steps = StepCounter::due_at_once(inputs);
                self.random_seed ^= inputs.tick ^ (inputs.date.second as u64) << 24;
            }
            (self.playing, self.is_retriggered) = (Some((chosen.clone(), Some(index))), false);
            (self.start, self.skips) = (self.start + 1, if is_skipping { self.skips } else { 0 });
        }

        let (rate, speed) = (value(roles.rate), if is_active { value(roles.speed) } else { 0.0 });
        let due = self.steps.all_due(rate * speed, inputs.span, inputs);
        let usual = (rate * speed / inputs.tick_rate).ceil().max(1.0);
        let steps = due.min(if inputs.is_preview { MAX_PREVIEW_STEPS } else { MAX_CATCH_UP * usual });
        let stepped = |step: BankStep| step.from(index, self.presets.len(), self.random_seed);
        let [reactivity, zoom, rotation, warp, decay, feed] = roles.knobs.map(value);
        Some(VisualiserPlan {
            preset: self.playing.as_ref()?.0.clone(),
            start: self.start,
            seed: value(roles.seed) as u64,
            upcoming: [index, stepped(BankStep::Next), stepped(BankStep::Random), stepped(BankStep::Previous)]
                .map(|index| self.presets[index].clone()),
            fade: value(roles.fade),
            elapsed: inputs.elapsed.0,
            steps: steps as u32,
            rate,
            step_seconds: due.max(1.0) / steps.max(1.0) / rate,
            between_steps: (speed < 1.0 && rate * speed < inputs.tick_rate).then(|| self.steps.fraction(inputs)),
            levels: inputs.levels,
            knobs: Knobs { reactivity: reactivity * inputs.reactivity, zoom, rotation, warp, decay, feed },
        })
    }
}
