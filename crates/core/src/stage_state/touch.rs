//! Follows whether a stage's position is a place on the screen, and whether the stage is painting.

use super::param_state::ParamState;
use crate::effect::Effect;

/// What the stages that follow the pointer are doing in one tick.
#[derive(Clone, Copy, Default)]
pub struct Painting {
    /// Whether one of them has its button down.
    pub is_down: bool,
    /// Whether one of those has `on_screen` on, as under a finger or the mouse.
    pub is_touched: bool,
}

#[derive(Clone, Copy, Default)]
pub struct TouchState {
    was_switched_on: bool,
    /// The set position of a pointer, while that is a place on the screen.
    place: Option<[f64; 2]>,
}

impl TouchState {
    /// Returns whether the position is a place on the screen. A pointer's stays one after the finger has lifted, until
    /// something else sets it, so that what the stage draws there does not jump.
    pub fn tick(&mut self, effect: &Effect, params: &[ParamState]) -> bool {
        let Some(roles) = effect.roles.position else { return false };
        let is_switched_on = params[roles.on_screen].value() > 0.0;
        let place = Some(roles.xy.map(|param| params[param].unmodulated(0)));
        let stays = std::mem::replace(&mut self.was_switched_on, is_switched_on) || self.place == place;
        self.place = place.filter(|_| effect.rules.pointer.is_some() && (is_switched_on || stays));
        is_switched_on || self.place.is_some()
    }
}

impl Painting {
    /// Takes account of one more active stage.
    pub fn add(&mut self, effect: &Effect, params: &[ParamState]) {
        if let Some(([.., button], roles)) = effect.rules.pointer.zip(effect.roles.position)
            && params[button].value() > 0.0
        {
            self.is_down = true;
            self.is_touched |= params[roles.on_screen].value() > 0.0;
        }
    }
}
