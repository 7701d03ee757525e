//! Counts the steps that a simulation takes in each tick.

use super::inputs::TickInputs;
use crate::plan::pass_work;

/// After dropped ticks, a simulation catches up with no more work than this many passes over the canvas. More steps would
/// make the next frame later still, and leave yet more to catch up.
const CATCH_UP_PASSES: f64 = 6.0;

#[derive(Clone, Copy, Default)]
pub struct StepCounter {
    /// The fraction of a step that is carried over, times the tick rate. That unit keeps whole rates exact.
    debt: f64,
    /// As of the last tick that had steps, in the unit of `pass_work`.
    work_per_step: f64,
}

impl StepCounter {
    /// A counter whose first tick has a step, however low the rate is.
    pub fn due_at_once(inputs: &TickInputs) -> Self {
        Self { debt: inputs.tick_rate - 1e-6, work_per_step: 0.0 }
    }

    /// The steps of a tick that has `span` ticks' worth of motion, at `rate` steps a second.
    pub fn all_due(&mut self, rate: f64, span: f64, inputs: &TickInputs) -> f64 {
        let due = ((self.debt + rate * span) / inputs.tick_rate + 1e-9).floor();
        self.debt += rate * span - due * inputs.tick_rate;
        due
    }

    /// How far it is from the last step to the next, from 0 to 1.
    pub fn fraction(&self, inputs: &TickInputs) -> f64 {
        (self.debt / inputs.tick_rate).clamp(0.0, 1.0)
    }

    /// As many of `all_due` as the GPU can afford.
    pub fn due(&mut self, rate: f64, span: f64, inputs: &TickInputs) -> f64 {
        let due = self.all_due(rate, span, inputs);
        if span == 1.0 {
            return due;
        }
        let affordable = CATCH_UP_PASSES * pass_work([inputs.canvas.width, inputs.canvas.height]) / self.work_per_step;
        due.min(affordable.floor().max((rate / inputs.tick_rate).ceil()))
    }

    /// Takes the `work` of all the stage's passes in a tick with so many `steps`.
    pub fn note_work(&mut self, work: f64, steps: f64) {
        self.work_per_step = work / steps;
    }
}
