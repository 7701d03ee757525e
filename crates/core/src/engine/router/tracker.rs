//! Turns a control's gesture into a position along a parameter: soft takeover, encoder acceleration and toggles.
//!
//! A position runs from 0 to 1 over the control's travel.

use crate::{
    command::Global,
    control::{Action, Gesture, Mode},
    engine::show_state::{ParamAddress, ShowState},
    param::{ParamKind, Range},
    setlist::{ParamRef, Setlist},
    time::Seconds,
};

/// A slow encoder's step, and how near a knob must come to the value for soft takeover.
const STEP: f64 = 1.0 / 127.0;
/// An encoder's speed is the sum of its steps, each of which decays with this time constant.
const SPEED_DECAY: Seconds = Seconds(0.15);
/// Steps grow above this speed, which is about 20 steps a second.
const SLOW_SPEED: f64 = 3.6;
const MAX_ACCELERATION: f64 = 6.0;

/// The part of a parameter's range that a control covers.
#[derive(Clone, Copy)]
pub struct ControlRange {
    target: ParamRef,
    range: Range,
    /// The values at positions 0 and 1.
    ends: [f64; 2],
}

impl ControlRange {
    /// `setlist` is the one that declares the parameter. `None` if that is not one number.
    pub fn new(action: &Action, ParamAddress { target, is_knob, .. }: ParamAddress, setlist: &Setlist) -> Option<Self> {
        let range = setlist.range(target)?;
        let first = f64::from(setlist.is_selector(target));
        let ends = match action.range {
            Some(ends) if is_knob => ends.map(|end| range.value_at(end)),
            Some(ends) => ends.map(|end| setlist.param(target).menu_index(end) - first),
            None => range.knob_ends(),
        };
        Some(Self { target, range, ends })
    }

    pub fn value(&self, position: f64) -> f64 {
        self.range.value_between(self.ends, position)
    }

    pub fn position(&self, value: f64) -> f64 {
        self.range.position_between(self.ends, value)
    }

    /// The level for position 0.5. Levels 0 to 127 have no middle one, so for a range that is symmetric about 0 it is
    /// 64, and the two halves have steps of different sizes.
    fn middle_level(&self, max: f64) -> f64 {
        if self.ends[0] == -self.ends[1] && max > 1.0 { (max + 1.0) / 2.0 } else { max / 2.0 }
    }

    fn position_at_level(&self, level: f64, max: f64) -> f64 {
        let middle = self.middle_level(max);
        0.5 + 0.5 * (level - middle) / if level < middle { middle } else { max - middle }
    }

    /// The level, from 0 to `max`, at which the control sets `value`.
    pub fn level(&self, value: f64, max: f64) -> f64 {
        let (middle, position) = (self.middle_level(max), self.position(value));
        middle + (2.0 * position - 1.0) * if position < 0.5 { middle } else { max - middle }
    }
}

/// What is remembered of one control for one mapping.
#[derive(Default)]
pub struct ControlTracker {
    position: Option<f64>,
    /// The position before the last gesture.
    previous: Option<f64>,
    turned_at: Seconds,
    /// Negative while an encoder turns down.
    speed: f64,
}

impl ControlTracker {
    /// The parameter value at which the control stands. `None` until it has moved.
    pub fn value(&self, range: &ControlRange) -> Option<f64> {
        self.position.map(|position| range.value(position))
    }

    /// Records where a knob stands. It must see every gesture, even while the mapping is idle.
    pub fn note(&mut self, gesture: Gesture) {
        self.previous = self.position;
        if let Gesture::Level { value, max } = gesture {
            self.position = Some(value / max);
        }
    }

    /// The position to which the gesture that was just noted moves the range's parameter. `None` if it leaves it alone.
    pub fn follow(&mut self, gesture: Gesture, action: &Action, range: ControlRange, state: &ShowState) -> Option<f64> {
        let (value, kind) = (state.unmodulated(range.target), &state.param_state(range.target).param.kind);
        let is_pressed = gesture.velocity() > 0.0;
        match (gesture, action.mode) {
            (Gesture::Key { .. }, _) => gesture.pitch().filter(|_| is_pressed),
            (_, Mode::Toggle) => is_pressed.then(|| f64::from(range.position(value) <= 0.5)),
            (_, Mode::Momentary) => is_pressed.then_some(1.0),
            (Gesture::Press(_), _) if matches!(kind, ParamKind::Switch) => is_pressed.then_some(1.0),
            (Gesture::Press(velocity), _) => is_pressed.then_some(velocity),
            (Gesture::Turn(0) | Gesture::Args(_), _) => None,
            (Gesture::Turn(steps), _) if range.range.whole && !matches!(kind, ParamKind::Number(_)) => {
                Some(range.position(value + f64::from(steps.signum()) * (range.ends[1] - range.ends[0]).signum()))
            }
            (Gesture::Turn(steps), _) => {
                // The position is kept between steps, since a whole number would round each of them away.
                let from = self.position.filter(|from| range.value(*from) == value).unwrap_or(range.position(value));
                self.position = Some((from + self.turn(steps, state.clock.now)).clamp(0.0, 1.0));
                self.position
            }
            (Gesture::Level { value: level, max }, _) => {
                self.position = Some(range.position_at_level(level, max));
                // The crossfader's value goes back to 0 when a fade ends, and leaves the fader behind.
                let is_crossfader = range.target.global() == Some(Global::Crossfade);
                let waits = action.pickup || is_crossfader && self.previous.is_some();
                self.position.filter(|position| !waits || self.takes_over(&range, value, *position))
            }
        }
    }

    /// Soft takeover: whether a knob that has moved to `position` had `value`, is near it, or has crossed it.
    fn takes_over(&self, range: &ControlRange, value: f64, position: f64) -> bool {
        let (goal, previous) = (range.position(value), self.previous.unwrap_or(position));
        let is_near = (goal - position).abs() <= STEP * 1.001;
        is_near || range.value(previous) == value || (goal - previous) * (goal - position) <= 1e-12
    }

    /// The change of position for an encoder's `steps`, with acceleration.
    fn turn(&mut self, steps: i32, now: Seconds) -> f64 {
        let steps = f64::from(steps);
        let Seconds(pause) = now - std::mem::replace(&mut self.turned_at, now);
        let kept = if steps * self.speed > 0.0 { (-pause.max(0.0) / SPEED_DECAY.0).exp() } else { 0.0 };
        self.speed = self.speed * kept + steps.signum();
        let acceleration = (1.0 + (self.speed.abs() - SLOW_SPEED) / 3.0).clamp(1.0, MAX_ACCELERATION);
        // An encoder that sends several steps at once has its own acceleration.
        STEP * steps * if steps.abs() == 1.0 { acceleration } else { 1.0 }
    }
}
