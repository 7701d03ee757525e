//! The live state of one parameter: its set value, the glide toward it, modulation, and the pads that hold it.

use std::sync::Arc;

use crate::{
    param::{Glide, Param, ParamKind, ParamValue, Range, blend_palettes},
    time::Seconds,
};

/// Per tick. No trigger can remember more.
const MAX_FIRINGS: usize = 64;

pub struct ParamState {
    pub param: Arc<Param>,
    /// One for a number, or one for each part of a colour or a point.
    part_states: Vec<PartState>,
    /// Text, or a list that replaces a preset.
    data: Option<ParamValue>,
    palette_glide: Option<Box<PaletteGlide>>,
    /// The value in the playing version of the setlist.
    file_value: ParamValue,
    /// Whether the performer has set it. Otherwise it follows the file.
    is_set: bool,
    /// The momentary pads that hold it, the newest last.
    holds: Vec<Hold>,
    /// A trigger's firings that no tick has consumed yet. See also `repeat`.
    pub firings: Vec<Firing>,
}

/// A value, and whether the performer set it.
#[derive(Clone)]
pub struct Setting {
    pub value: ParamValue,
    is_set: bool,
}

/// A momentary pad that is down, and what to restore when it is released.
#[derive(Clone)]
struct Hold {
    /// Identifies the press.
    press: u64,
    /// The part of a colour or a point that it holds. `None` for the whole value.
    part: Option<usize>,
    before_press: Setting,
    /// The value that the press set. If the parameter has another at the release, something else has set it, and that
    /// value stays.
    pressed: ParamValue,
}

impl Hold {
    /// The setting that `now` becomes when this pad is released.
    fn released(&self, mut now: Setting) -> Setting {
        use ParamValue::{Color, Point};
        let before = &self.before_press;
        let (number, pressed, old) = match (self.part, &mut now.value, &self.pressed, &before.value) {
            (Some(part), Color(now), Color(pressed), Color(old)) => (&mut now[part], pressed[part], old[part]),
            (Some(part), Point(now), Point(pressed), Point(old)) => (&mut now[part], pressed[part], old[part]),
            (_, value, pressed, _) => return if value == pressed { before.clone() } else { now },
        };
        if *number == pressed {
            *number = old;
        }
        if now.value == before.value { before.clone() } else { now }
    }
}

#[derive(Clone)]
struct PartState {
    range: Range,
    glide: Glide,
    /// What this tick's modulation adds to the knob position.
    offset: f64,
    /// This tick's value, with glide and modulation.
    value: f64,
}

/// A timed glide from one palette to the one that is set.
#[derive(Clone)]
struct PaletteGlide {
    from: Vec<f64>,
    /// Goes from 0 to 1.
    share: Glide,
    now: Vec<f64>,
}

/// One firing of a trigger.
#[derive(Clone, Copy)]
pub struct Firing {
    /// From 0 to 1. `None` unless a note fired it.
    pub pitch: Option<f64>,
    /// From 0 to 1.
    pub velocity: f64,
}

impl ParamState {
    /// A parameter that follows the file, where it has `value`.
    pub fn new(param: &Arc<Param>, value: &ParamValue) -> Self {
        let range = |part| param.range(part).unwrap_or(Range::UNIT);
        let state = |part| PartState { range: range(part), glide: Glide::resting(0.0), offset: 0.0, value: 0.0 };
        let part_states = (0..param.parts().len().max(1)).map(state).collect();
        let (data, palette_glide, is_set, holds, firings) = Default::default();
        let mut control = Self {
            param: param.clone(),
            part_states,
            data,
            palette_glide,
            file_value: value.clone(),
            is_set,
            holds,
            firings,
        };
        control.set(value);
        control.is_set = false;
        control.finish_glide();
        control.file_value = control.unmodulated_value();
        control
    }

    /// The set value with all its parts, without glide or modulation.
    pub fn unmodulated_value(&self) -> ParamValue {
        match (&self.data, &self.param.kind) {
            (Some(data), _) => data.clone(),
            (None, ParamKind::Color) => ParamValue::Color(std::array::from_fn(|part| self.unmodulated(part))),
            (None, ParamKind::Point(_)) => ParamValue::Point(std::array::from_fn(|part| self.unmodulated(part))),
            (None, _) => ParamValue::Number(self.unmodulated(0)),
        }
    }

    pub fn file_value(&self) -> &ParamValue {
        &self.file_value
    }

    pub fn is_set(&self) -> bool {
        self.is_set
    }

    pub fn setting(&self) -> Setting {
        Setting { value: self.unmodulated_value(), is_set: self.is_set }
    }

    fn restore(&mut self, setting: &Setting) {
        // Setting the same value would cut a timed glide short.
        if setting.value != self.unmodulated_value() {
            self.set(&setting.value);
        }
        self.is_set = setting.is_set;
    }

    /// What the performer has set, as it will be once every pad is released. `None` if it will follow the file.
    pub fn value_after_release(&self) -> Option<ParamValue> {
        let setting = (self.is_set || !self.holds.is_empty()).then(|| self.setting_after_release())?;
        setting.is_set.then_some(setting.value)
    }

    /// The number that it will have once every pad is released, whether from the performer or the file.
    pub fn number_after_release(&self) -> Option<f64> {
        if let ParamValue::Number(number) = self.setting_after_release().value { Some(number) } else { None }
    }

    fn setting_after_release(&self) -> Setting {
        self.holds.iter().rev().fold(self.setting(), |now, hold| hold.released(now))
    }

    /// Records that a pad's `press` has just set the value, or one `part` of it.
    pub fn hold(&mut self, press: u64, part: Option<usize>, before_press: Setting) {
        self.holds.push(Hold { press, part, before_press, pressed: self.unmodulated_value() });
    }

    /// Undoes a press. Under a later press that is still down, it changes what that one will restore.
    pub fn release(&mut self, press: u64) {
        while let Some(place) = self.holds.iter().position(|hold| hold.press == press) {
            let hold = self.holds.remove(place);
            match self.holds[place..].iter_mut().find(|later| later.part == hold.part) {
                Some(later) => later.before_press = hold.released(later.before_press.clone()),
                None => self.restore(&hold.released(self.setting())),
            }
        }
    }

    /// Carries the state over from `old`, the same parameter before a reload. A value that has changed in the file
    /// wins, unless the new version `is_saved`: a save writes an earlier value, and the performer may have changed it
    /// since.
    pub fn carry_over(&mut self, old: &Self, is_saved: bool) {
        let param = self.param.clone();
        if let (ParamKind::Clip(names), ParamKind::Clip(old_names)) = (&param.kind, &old.param.kind)
            && names != old_names
        {
            // Files have come or gone. The chosen clip stays for as long as its own file does.
            let chosen = old_names.get(old.unmodulated(0) as usize);
            let index = names.iter().position(|name| Some(name) == chosen).map(|index| index as f64);
            if let Some(index) = index.filter(|index| *index != self.unmodulated(0)) {
                self.set_number(0, index);
                self.finish_glide();
            }
            return;
        } else if param.kind.name() != old.param.kind.name() {
            return;
        }
        let (in_file, from_file) = (param.value_to_json(&self.file_value), self.setting());
        let has_changed = in_file != old.param.value_to_json(&old.file_value);
        if param.choices() != old.param.choices() {
            if let Some(value) = self.same_choice(old).filter(|_| !has_changed) {
                self.set(&value);
                self.finish_glide();
            }
            return;
        }
        let carried = |setting: &Setting| match setting {
            _ if !has_changed => setting.clone(),
            // A save rounds the value that it writes. The live value keeps its precision.
            Setting { value, is_set: true } if is_saved => {
                Setting { value: value.clone(), is_set: param.value_to_json(value) != in_file }
            }
            _ => from_file.clone(),
        };
        self.holds =
            old.holds.iter().map(|hold| Hold { before_press: carried(&hold.before_press), ..hold.clone() }).collect();
        let parts = self.part_states.iter_mut().zip(&old.part_states);
        for (state, before) in parts.filter(|(state, before)| state.range == before.range) {
            state.clone_from(before);
        }
        (self.data, self.palette_glide) = (old.data.clone(), old.palette_glide.clone());
        let now = old.setting();
        self.restore(&if old.holds.last().is_some_and(|hold| hold.pressed == now.value) { now } else { carried(&now) });
        if self.part_states.iter().zip(&old.part_states).any(|(state, before)| state.range != before.range) {
            self.finish_glide();
        }
    }

    /// The choice or the palette that was set in `old`, whose choices were others. `None` if its name is gone.
    fn same_choice(&self, old: &Self) -> Option<ParamValue> {
        match (&self.param.kind, old.value_after_release()?) {
            (ParamKind::Choice(_) | ParamKind::Palette(_), ParamValue::Number(index)) => {
                let name = old.param.choices()?.get(index as usize)?;
                Some(ParamValue::Number(self.param.choices()?.iter().position(|choice| choice == name)? as f64))
            }
            (ParamKind::Palette(_), colors) => Some(colors),
            _ => None,
        }
    }

    /// Returns to the value in the file, and forgets the pads.
    pub fn reset(&mut self) {
        self.holds.clear();
        self.restore(&Setting { value: self.file_value.clone(), is_set: false });
    }

    pub fn set(&mut self, value: &ParamValue) {
        self.set_gliding(value, None);
    }

    /// Sets the value, which it reaches in the time `glide` if there is one.
    pub fn set_gliding(&mut self, value: &ParamValue, glide: Option<Seconds>) {
        let numbers = match value {
            ParamValue::Number(number) => std::slice::from_ref(number),
            ParamValue::Color(color) => color,
            ParamValue::Point(point) => point,
            ParamValue::List(_) | ParamValue::Text(_) | ParamValue::Layer(_) => {
                self.start_palette_glide(glide);
                (self.data, self.is_set) = (Some(value.clone()), true);
                return;
            }
        };
        numbers.iter().enumerate().for_each(|(part, number)| self.glide_number(part, *number, glide));
    }

    /// Sets one part to the nearest number in its range. The change is smoothed, if the parameter is smooth.
    pub fn set_number(&mut self, part: usize, number: f64) {
        self.glide_number(part, number, None);
    }

    /// Like `set_number`, in the time `length` if there is one. A whole number then goes in steps.
    pub fn glide_number(&mut self, part: usize, number: f64, length: Option<Seconds>) {
        self.start_palette_glide(length);
        let length = length.filter(|_| !matches!(self.param.kind, ParamKind::Palette(_) | ParamKind::Clip(_)));
        let PartState { range, glide, .. } = &mut self.part_states[part];
        let number = range.constrain(number);
        if length.is_some() || self.param.smooth && !range.whole {
            glide.glide_to(number, length);
        } else {
            *glide = Glide::resting(number);
        }
        (self.data, self.is_set) = (None, true);
    }

    /// Call it before the palette is set.
    fn start_palette_glide(&mut self, length: Option<Seconds>) {
        self.palette_glide = length.filter(|_| matches!(self.param.kind, ParamKind::Palette(_))).map(|length| {
            let (mut share, from) = (Glide::resting(0.0), self.list().to_vec());
            share.glide_to(1.0, Some(length));
            Box::new(PaletteGlide { now: from.clone(), from, share })
        });
    }

    /// Gives it a value that the program has worked out for this tick, and that does not count as set.
    pub fn drive(&mut self, value: &ParamValue) {
        self.set(value);
        self.finish_glide();
        self.is_set = false;
    }

    /// Whether a timed glide is under way.
    pub fn is_gliding(&self) -> bool {
        self.palette_glide.is_some() || self.part_states.iter().any(|state| state.glide.is_timed())
    }

    /// One part of the set value or, during a timed glide, how far that has come.
    pub fn glided(&self, part: usize) -> f64 {
        self.part_states[part].glide.glided()
    }

    pub fn fire(&mut self, firing: Firing) {
        if self.firings.len() < MAX_FIRINGS {
            self.firings.push(firing);
        }
    }

    /// Records that a command has set a clip or a position, which starts it again even if the value is the same.
    pub fn repeat(&mut self) {
        self.firings = vec![Firing { pitch: None, velocity: 1.0 }];
    }

    /// Jumps to an arbitrary different value.
    pub(super) fn perturb(&mut self) {
        for part in 0..self.part_states.len() {
            let (range, value) = (self.part_states[part].range, self.unmodulated(part));
            let mut others = [0.237, 0.763].map(|position| range.value_at(position)).into_iter();
            self.set_number(part, others.find(|other| *other != value).unwrap_or(value));
        }
        self.finish_glide();
    }

    /// Drops any modulation, and jumps to the set value unless a timed glide is under way.
    pub fn settle(&mut self) {
        if self.is_gliding() {
            self.part_states.iter_mut().for_each(|state| state.offset = 0.0);
        } else {
            self.finish_glide();
        }
    }

    /// Jumps to the set value, and drops any modulation.
    pub fn finish_glide(&mut self) {
        self.palette_glide = None;
        for state in &mut self.part_states {
            state.value = state.glide.target();
            state.glide = Glide::resting(state.value);
            state.offset = 0.0;
        }
    }

    /// Adds `offset` to the knob position for the next tick only.
    pub fn add_modulation(&mut self, part: Option<usize>, offset: f64) {
        self.part_states[part.unwrap_or(0)].offset += offset;
    }

    /// The next tick's value before modulation.
    pub fn smoothed(&self, dt: f64) -> f64 {
        let mut glide = self.part_states[0].glide;
        glide.advance(dt, self.part_states[0].range)
    }

    /// Advances the glide by `dt` seconds and applies the modulation, which gives this tick's value.
    pub fn update(&mut self, dt: f64) {
        for state in &mut self.part_states {
            let smoothed = state.glide.advance(dt, state.range);
            state.value = match std::mem::take(&mut state.offset) {
                _ if self.param.is_trigger() => f64::from(!self.firings.is_empty()),
                0.0 => smoothed,
                offset => state.range.modulated(smoothed, offset),
            };
        }
        if let Some(mut glide) = self.palette_glide.take() {
            glide.now = blend_palettes(&glide.from, self.list(), glide.share.advance(dt, Range::UNIT));
            self.palette_glide = Some(glide).filter(|glide| glide.share.is_timed());
        }
    }

    /// One part of the set value, without glide or modulation.
    pub fn unmodulated(&self, part: usize) -> f64 {
        self.part_states[part].glide.target()
    }

    /// This tick's value, with glide and modulation.
    pub fn value(&self) -> f64 {
        self.part(0)
    }

    /// One part of this tick's value.
    pub fn part(&self, part: usize) -> f64 {
        self.part_states[part].value
    }

    /// All parts of this tick's value, padded with zeros.
    pub fn parts(&self) -> [f64; 4] {
        std::array::from_fn(|part| self.part_states.get(part).map_or(0.0, |state| state.value))
    }

    /// The name of the choice or preset in use.
    pub fn choice(&self) -> Option<&str> {
        self.param.choices()?.get(self.choice_index()?).map(String::as_str)
    }

    /// The index of the choice or preset in use. `None` while a list replaces the preset.
    pub fn choice_index(&self) -> Option<usize> {
        self.data.is_none().then(|| self.value() as usize)
    }

    /// The numbers of a palette or a list: its own, or those of its preset.
    pub fn list(&self) -> &[f64] {
        match (&self.palette_glide, &self.data) {
            (Some(glide), _) => &glide.now,
            (None, Some(value)) => self.param.list_of(value),
            (None, None) => self.param.preset_list(self.value()),
        }
    }

    pub fn text(&self) -> &str {
        if let Some(ParamValue::Text(text)) = &self.data { text } else { "" }
    }
}
