//! One parameter in play: the value that was set, its glide, and the modulation laid over it.

use std::sync::Arc;

use crate::param::{Glide, Kind, Param, Range, Value};

/// More firings than this in one tick could not be told apart.
const MAX_FIRINGS: usize = 64;

pub struct Control {
    pub param: Arc<Param>,
    /// One for a number, or one for each of its parts.
    lanes: Vec<Lane>,
    /// Text, or a list that stands in for a preset.
    data: Option<Value>,
    /// What the setlist says, in the version that plays.
    written: Value,
    /// Otherwise it follows the file.
    is_set: bool,
    /// The pads that hold it, the newest last.
    holds: Vec<Hold>,
    /// Those of a trigger that no tick has used yet.
    pub firings: Vec<Firing>,
}

/// A value, and whether the performer set it.
#[derive(Clone)]
pub struct Setting {
    pub value: Value,
    is_set: bool,
}

#[derive(Clone)]
struct Hold {
    press: u64,
    /// The one part of a colour or a point that it holds.
    part: Option<usize>,
    found: Setting,
    /// If the control has another value by the release, something else has set it, and that stays.
    pressed: Value,
}

impl Hold {
    /// What the release makes of a setting.
    fn undo(&self, mut now: Setting) -> Setting {
        let (numbers, pressed, found): (&mut [f64], &[f64], &[f64]) =
            match (&mut now.value, &self.pressed, &self.found.value) {
                (Value::Color(now), Value::Color(pressed), Value::Color(found)) if self.part.is_some() => {
                    (now, pressed, found)
                }
                (Value::Point(now), Value::Point(pressed), Value::Point(found)) if self.part.is_some() => {
                    (now, pressed, found)
                }
                (value, pressed, _) => return if value == pressed { self.found.clone() } else { now },
            };
        if let Some(part) = self.part.filter(|part| numbers[*part] == pressed[*part]) {
            numbers[part] = found[part];
        }
        if now.value == self.found.value { self.found.clone() } else { now }
    }
}

#[derive(Clone)]
struct Lane {
    range: Range,
    glide: Glide,
    /// What this tick's modulation adds to the knob position.
    offset: f64,
    value: f64,
}

#[derive(Clone, Copy)]
pub struct Firing {
    /// From 0 to 1, if a note fired it.
    pub pitch: Option<f64>,
    pub velocity: f64,
}

impl Control {
    pub fn new(param: &Arc<Param>, value: &Value) -> Self {
        let lane = |part| Lane {
            range: param.range(part).unwrap_or(Range::UNIT),
            glide: Glide::resting(0.0),
            offset: 0.0,
            value: 0.0,
        };
        let lanes = (0..param.parts().len().max(1)).map(lane).collect();
        let (data, is_set, holds, firings) = Default::default();
        let mut control = Self { param: param.clone(), lanes, data, written: value.clone(), is_set, holds, firings };
        control.reset();
        control.arrive();
        control.written = control.whole_value();
        control
    }

    /// All that was set.
    pub fn whole_value(&self) -> Value {
        match (&self.data, &self.param.kind) {
            (Some(data), _) => data.clone(),
            (None, Kind::Color) => Value::Color(std::array::from_fn(|part| self.as_set(part))),
            (None, Kind::Point(_)) => Value::Point(std::array::from_fn(|part| self.as_set(part))),
            (None, _) => Value::Number(self.as_set(0)),
        }
    }

    pub fn is_set(&self) -> bool {
        self.is_set
    }

    pub fn setting(&self) -> Setting {
        Setting { value: self.whole_value(), is_set: self.is_set }
    }

    fn restore(&mut self, setting: &Setting) {
        self.set(&setting.value);
        self.is_set = setting.is_set;
    }

    /// What the performer has set, once every pad is released. Nothing while it follows the file.
    pub fn lasting_value(&self) -> Option<Value> {
        (self.is_set || !self.holds.is_empty())
            .then(|| self.lasting())
            .filter(|lasting| lasting.is_set)
            .map(|lasting| lasting.value)
    }

    /// The number that it has once every pad is released, whoever set that.
    pub fn lasting_number(&self) -> Option<f64> {
        if let Value::Number(number) = self.lasting().value { Some(number) } else { None }
    }

    fn lasting(&self) -> Setting {
        self.holds.iter().rev().fold(self.setting(), |now, hold| hold.undo(now))
    }

    /// Notes that the `press` of a pad has given it, or one `part` of it, its value, and what that `found`.
    pub fn hold(&mut self, press: u64, part: Option<usize>, found: Setting) {
        self.holds.push(Hold { press, part, found, pressed: self.whole_value() });
    }

    pub fn release(&mut self, press: u64) {
        while let Some(place) = self.holds.iter().position(|hold| hold.press == press) {
            let hold = self.holds.remove(place);
            match self.holds[place..].iter_mut().find(|later| later.part == hold.part) {
                Some(later) => later.found = hold.undo(later.found.clone()),
                None => self.restore(&hold.undo(self.setting())),
            }
        }
    }

    /// Goes on from `old`, the same control in an earlier version of the setlist. A value that has changed in the file
    /// wins, unless that version `is_saved`: a save only catches up with the performer, who may have moved on.
    pub fn succeed(&mut self, old: &Self, is_saved: bool) {
        let param = self.param.clone();
        if param.kind.name() != old.param.kind.name() || param.choices() != old.param.choices() {
            return;
        }
        let (in_file, from_file) = (param.written(&self.written), self.setting());
        let has_changed = in_file != old.param.written(&old.written);
        let carried = |setting: &Setting| match setting {
            _ if !has_changed => setting.clone(),
            // A save rounds what it writes, and the picture need not follow that.
            Setting { value, is_set: true } if is_saved => {
                Setting { value: value.clone(), is_set: param.written(value) != in_file }
            }
            _ => from_file.clone(),
        };
        self.holds = old.holds.iter().map(|hold| Hold { found: carried(&hold.found), ..hold.clone() }).collect();
        for (lane, before) in self.lanes.iter_mut().zip(&old.lanes).filter(|(lane, before)| lane.range == before.range)
        {
            lane.clone_from(before);
        }
        let now = old.setting();
        self.restore(&if old.holds.last().is_some_and(|hold| hold.pressed == now.value) { now } else { carried(&now) });
        if self.lanes.iter().zip(&old.lanes).any(|(lane, before)| lane.range != before.range) {
            self.arrive();
        }
    }

    /// Has it follow the file again.
    pub fn reset(&mut self) {
        self.holds.clear();
        self.restore(&Setting { value: self.written.clone(), is_set: false });
    }

    pub fn set(&mut self, value: &Value) {
        match value {
            Value::Number(number) => self.set_number(0, *number),
            Value::Color(color) => color.iter().enumerate().for_each(|(part, number)| self.set_number(part, *number)),
            Value::Point(point) => point.iter().enumerate().for_each(|(part, number)| self.set_number(part, *number)),
            Value::List(_) | Value::Text(_) => (self.data, self.is_set) = (Some(value.clone()), true),
        }
    }

    pub fn set_number(&mut self, part: usize, number: f64) {
        let Lane { range, glide, .. } = &mut self.lanes[part];
        let number = range.fit(number);
        if self.param.smooth && !range.whole {
            glide.glide_to(number);
        } else {
            *glide = Glide::resting(number);
        }
        (self.data, self.is_set) = (None, true);
    }

    pub fn fire(&mut self, firing: Firing) {
        if self.firings.len() < MAX_FIRINGS {
            self.firings.push(firing);
        }
    }

    /// Gives it some other value, at once.
    pub fn disturb(&mut self) {
        for part in 0..self.lanes.len() {
            let (range, value) = (self.lanes[part].range, self.as_set(part));
            let mut others = [0.237, 0.763].map(|position| range.value(position)).into_iter();
            self.set_number(part, others.find(|other| *other != value).unwrap_or(value));
        }
        self.arrive();
    }

    /// Ends any glide.
    pub fn arrive(&mut self) {
        for lane in &mut self.lanes {
            *lane =
                Lane { glide: Glide::resting(lane.glide.target()), offset: 0.0, value: lane.glide.target(), ..*lane };
        }
    }

    /// Adds to the knob position for the coming tick.
    pub fn push(&mut self, part: Option<usize>, offset: f64) {
        self.lanes[part.unwrap_or(0)].offset += offset;
    }

    /// What the coming tick's value will be before modulation.
    pub fn smoothed(&self, dt: f64) -> f64 {
        let mut glide = self.lanes[0].glide;
        glide.advance(dt, self.lanes[0].range)
    }

    /// Works out this tick's value.
    pub fn update(&mut self, dt: f64) {
        for lane in &mut self.lanes {
            let smoothed = lane.glide.advance(dt, lane.range);
            lane.value = match std::mem::take(&mut lane.offset) {
                _ if self.param.is_trigger() => f64::from(!self.firings.is_empty()),
                0.0 => smoothed,
                offset => lane.range.value(lane.range.position(smoothed) + offset),
            };
        }
    }

    /// The value that was set, without glide or modulation.
    pub fn as_set(&self, part: usize) -> f64 {
        self.lanes[part].glide.target()
    }

    /// The value as the picture uses it.
    pub fn value(&self) -> f64 {
        self.part(0)
    }

    pub fn part(&self, part: usize) -> f64 {
        self.lanes[part].value
    }

    /// A colour's parts, or a point's and then zeros.
    pub fn parts(&self) -> [f64; 4] {
        std::array::from_fn(|part| self.lanes.get(part).map_or(0.0, |lane| lane.value))
    }

    /// The name of the choice or preset in use.
    pub fn choice(&self) -> Option<&str> {
        self.param.choices()?.get(self.choice_index()?).map(String::as_str)
    }

    /// The index of the choice or preset in use. `None` while a list replaces the preset.
    pub fn choice_index(&self) -> Option<usize> {
        self.data.is_none().then(|| self.value() as usize)
    }

    pub fn list(&self) -> &[f64] {
        match (&self.data, &self.param.kind) {
            (Some(Value::List(list)), _) => list,
            (_, Kind::Palette(presets) | Kind::Numbers { presets, .. }) => {
                presets.lists.get(self.value() as usize).map_or(&[], Vec::as_slice)
            }
            _ => &[],
        }
    }

    pub fn text(&self) -> &str {
        if let Some(Value::Text(text)) = &self.data { text } else { "" }
    }
}
