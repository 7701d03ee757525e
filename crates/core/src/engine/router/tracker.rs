//! Follows a mapped knob, button or encoder, whether it speaks MIDI or OSC.

use super::holds::Pad;
use crate::{
    command::{Arg, Global, split_knob},
    engine::{
        Engine,
        show_state::{Outcome, Refusal},
    },
    param::{Kind, Range},
    setlist::{Action, Mode, Target},
};

/// A slow encoder's step, and how near a knob must come to be picked up.
const STEP: f64 = 1.0 / 127.0;
/// An encoder's speed is the count of its steps, each of which fades with this time constant.
const SPEED_SECONDS: f64 = 0.15;
/// Steps grow from about 20 a second on, up to this many times their size.
const SLOW_SPEED: f64 = 3.6;
const MAX_ACCELERATION: f64 = 6.0;

/// What a control did.
#[derive(Clone, Copy)]
pub enum Gesture {
    /// It stands at `value` of `most`.
    Level {
        value: f64,
        most: f64,
    },
    /// A note or a program, with a velocity from 0 to 1.
    Press(f64),
    /// One of a stretch of keys or programs, counted from 0 to `last`.
    Key {
        nth: u8,
        last: u8,
        velocity: f64,
    },
    Turn(i32),
}

/// What is remembered of one control for one mapping.
#[derive(Clone, Copy, Default)]
pub struct Knob {
    /// Where it stood, from 0 to 1.
    travel: Option<f64>,
    turned_at: f64,
    /// Negative while it turns down.
    speed: f64,
}

/// The stretch of a parameter that a control covers.
pub struct Reach {
    pub target: Target,
    range: Range,
    ends: [f64; 2],
}

impl Reach {
    fn value(&self, travel: f64) -> f64 {
        self.range.between(self.ends, travel)
    }

    pub fn travel(&self, value: f64) -> f64 {
        self.range.travel(self.ends, value)
    }

    /// An odd number of steps has no middle one, so around 0 each half of the travel has its own size of step.
    fn middle(&self, most: f64) -> f64 {
        if self.ends[0] == -self.ends[1] && most > 1.0 { (most + 1.0) / 2.0 } else { most / 2.0 }
    }

    fn travel_at(&self, level: f64, most: f64) -> f64 {
        let middle = self.middle(most);
        0.5 + 0.5 * (level - middle) / if level < middle { middle } else { most - middle }
    }

    /// The level, out of `most`, at which a control gives `value`.
    pub fn level(&self, value: f64, most: f64) -> f64 {
        let (middle, travel) = (self.middle(most), self.travel(value));
        middle + (2.0 * travel - 1.0) * if travel < 0.5 { middle } else { most - middle }
    }
}

impl Knob {
    /// The value at which it stands, unless that is `value`.
    pub fn stands_apart(&self, reach: &Reach, value: f64) -> Option<f64> {
        self.travel.map(|travel| reach.value(travel)).filter(|stands| *stands != value)
    }

    /// A knob that has the value stands at it, so passing over it covers both catching and keeping it.
    fn passes(&self, reach: &Reach, value: f64, travel: f64) -> bool {
        let (goal, before) = (reach.travel(value), self.travel.unwrap_or(travel));
        let is_near = (goal - travel).abs() <= STEP * 1.001;
        is_near || reach.value(before) == value || (goal - before) * (goal - travel) <= 1e-12
    }

    /// How far `steps` move it now.
    fn turn(&mut self, steps: i32, now: f64) -> f64 {
        let (steps, before) = (f64::from(steps), std::mem::replace(&mut self.turned_at, now));
        let kept = if steps * self.speed > 0.0 { (-(now - before).max(0.0) / SPEED_SECONDS).exp() } else { 0.0 };
        self.speed = self.speed * kept + steps.signum();
        let acceleration = (1.0 + (self.speed.abs() - SLOW_SPEED) / 3.0).clamp(1.0, MAX_ACCELERATION);
        // An encoder that sends several steps at once has its own acceleration.
        STEP * steps * if steps.abs() == 1.0 { acceleration } else { 1.0 }
    }
}

impl Engine {
    /// Nothing while the address is outside the current scene, or is not one number.
    pub(crate) fn reach(&self, action: &Action) -> Option<Reach> {
        let (by_position, address) = split_knob(&action.to);
        let (target, setlist) = (self.target(address)?, self.setlist());
        let range = setlist.range(target)?;
        let first = f64::from(target.global().is_some_and(Global::counts_from_one));
        let ends = match action.range {
            Some(ends) if by_position => ends.map(|end| range.value(end)),
            Some(ends) => ends.map(|end| setlist.param(target).number_for(end) - first),
            None => [range.min, range.max],
        };
        Some(Reach { target, range, ends })
    }

    /// An address outside the current scene is idle. A control that will be released is a `pad`, and the caller has
    /// released what it held before.
    pub(crate) fn follow(&mut self, action: &Action, gesture: Gesture, knob: &mut Knob, pad: Option<&Pad>) -> Outcome {
        let (pitch, velocity) = match gesture {
            Gesture::Level { value, most } => (None, value / most),
            Gesture::Press(velocity) => (None, velocity),
            Gesture::Key { nth, last, velocity } => {
                (Some(Range::linear(0.0, last.into()).position(nth.into())), velocity)
            }
            Gesture::Turn(steps) => (None, f64::from(steps > 0)),
        };
        let before = *knob;
        if let Gesture::Level { .. } = gesture {
            knob.travel = Some(velocity);
        }
        let Some(target) = self.target(split_knob(&action.to).1) else { return Ok(()) };
        let param = self.control(target).param.clone();
        let counts = target.global().is_some_and(Global::counts_from_one) && action.range.is_none();
        let sent = match (&action.value, gesture) {
            (Some(value), _) => Some(value.clone()),
            (None, Gesture::Key { nth, .. }) if counts => Some(Arg::Number(f64::from(nth) + 1.0)),
            _ => None,
        };
        let (pressed, momentary) = (velocity > 0.0, pad.filter(|_| action.mode == Mode::Momentary));
        if let Some(sent) = sent {
            let send = |engine: &mut Self| engine.set(&action.to, &[sent]);
            return match pressed.then(|| self.while_held(momentary.filter(|_| !param.is_trigger()), target, send)) {
                // A profile has pads for more scenes than most setlists have.
                None | Some(Err(Refusal::NoScene(_))) => Ok(()),
                Some(outcome) => outcome,
            };
        } else if param.is_trigger() {
            if let Some(pad) = pad.filter(|_| pressed) {
                self.hold_envelope(pad, target, pitch);
            }
            return self.set(&action.to, &pitch.into_iter().chain([velocity]).map(Arg::Number).collect::<Vec<_>>());
        }

        let Some(reach) = self.reach(action) else { return Ok(()) };
        let value = self.as_set(target);
        let travel = match (gesture, action.mode) {
            (Gesture::Key { .. }, _) => pitch.filter(|_| pressed),
            (_, Mode::Toggle) => pressed.then(|| f64::from(reach.travel(value) <= 0.5)),
            (_, Mode::Momentary) => pressed.then_some(1.0),
            (Gesture::Press(_), _) => {
                pressed.then_some(if matches!(param.kind, Kind::Switch) { 1.0 } else { velocity })
            }
            (Gesture::Turn(0), _) => None,
            (Gesture::Turn(steps), _) if reach.range.whole && !matches!(param.kind, Kind::Number(_)) => {
                Some(reach.travel(value + f64::from(steps.signum()) * (reach.ends[1] - reach.ends[0]).signum()))
            }
            (Gesture::Turn(steps), _) => {
                // A whole number would round every step away, were the travel not kept.
                let from = knob.travel.filter(|travel| reach.value(*travel) == value).unwrap_or(reach.travel(value));
                knob.travel = Some((from + knob.turn(steps, self.now)).clamp(0.0, 1.0));
                knob.travel
            }
            (Gesture::Level { value: level, most }, _) => {
                knob.travel = Some(reach.travel_at(level, most));
                // The crossfader's value goes back to 0 when a fade ends, and leaves the fader behind.
                let waits = action.pickup || target.global() == Some(Global::Crossfade) && before.travel.is_some();
                knob.travel.filter(|travel| !waits || before.passes(&reach, value, *travel))
            }
        };
        let Some(travel) = travel else { return Ok(()) };
        // A plain note ends at the low end of its range, and not at the value that it found.
        let is_plain = matches!((gesture, action.mode), (Gesture::Press(_), Mode::Absolute));
        let note = pad.filter(|_| is_plain && !target.global().is_some_and(Global::counts_from_one));
        if note.is_some() {
            self.set_number(target, reach.value(0.0));
        }
        self.while_held(momentary.or(note), target, |engine| {
            engine.set_number(target, reach.value(travel));
            Ok(())
        })
    }
}
