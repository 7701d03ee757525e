//! Carries a command to the parameter that it addresses.

use std::fmt::{self, Display};

use super::{Engine, control::Firing};
use crate::{
    command::{Arg, Command, Global, split_knob},
    param::{Color, Kind, PALETTE_STOPS, Param, Value, parse_color},
    setlist::Target,
    suggest::remedy,
};

const LONGEST_TEXT: usize = 512;

/// Why a command did nothing.
pub(super) enum Refusal {
    Unknown,
    NoScene(String),
    /// What the address takes instead.
    Takes(&'static str),
    NoChoice(Target, String),
}

impl Engine {
    /// Whatever cannot be done goes to `complain`, and changes nothing. A complaint is cheap until it is formatted.
    pub fn apply(&mut self, command: &Command, complain: &mut impl FnMut(&dyn Display)) {
        match command {
            Command::Set { address, args } => {
                if let Err(refusal) = self.set(address, args) {
                    complain(&fmt::from_fn(|f| f.write_str(&self.explain(address, &refusal))));
                }
            }
            Command::Toggle(address) => {
                if let Some(target) = self.setlist.target(self.scene, address) {
                    let flipped = 1.0 - self.control(target).set_value(0);
                    self.set_number(target, flipped);
                }
            }
            Command::Midi(message) => self.midi(*message).iter().for_each(|command| self.apply(command, complain)),
            Command::Pointer { x, y, down } => {
                for stage in &mut self.scenes[self.scene] {
                    for (param, value) in
                        stage.effect.rules.pointer.into_iter().flatten().zip([*x, *y, f64::from(*down)])
                    {
                        stage.controls[param].set_number(0, value);
                    }
                }
            }
            Command::Bundle(commands) => commands.iter().for_each(|command| self.apply(command, complain)),
        }
    }

    fn explain(&self, written: &str, refusal: &Refusal) -> String {
        match refusal {
            Refusal::Unknown => self.setlist.why_unknown(Some(self.scene), split_knob(written).1),
            Refusal::NoScene(name) => self.setlist.scene(name).err().unwrap_or_default(),
            Refusal::Takes(what) => format!("`{written}` takes {what}"),
            Refusal::NoChoice(target, name) => {
                let choices = self.setlist.param(self.scene, *target).choices().unwrap_or_default();
                format!("`{written}` cannot be `{name}`; {}", remedy(name, choices))
            }
        }
    }

    fn set(&mut self, written: &str, args: &[Arg]) -> Result<(), Refusal> {
        let (knob, address) = split_knob(written);
        let target = self.setlist.target(self.scene, address).ok_or(Refusal::Unknown)?;
        if args.iter().any(|arg| matches!(arg, Arg::Number(number) if !number.is_finite())) {
            return Err(Refusal::Takes("only finite numbers"));
        }
        let param = self.control(target).param.clone();
        match args {
            _ if param.is_trigger() => firing(args)?.into_iter().for_each(|firing| self.fire(target, firing)),
            [Arg::Number(position), ..] if knob => {
                let range =
                    self.setlist.range(self.scene, target).ok_or(Refusal::Takes("no knob position; name a number"))?;
                self.set_number(target, range.value(*position));
            }
            _ if knob => return Err(Refusal::Takes("a number from 0 to 1")),
            _ if address == Global::Go.address() => {
                let name = match args {
                    [Arg::Text(name), ..] => name.clone(),
                    // A button's release.
                    [Arg::Number(0.0), ..] => return Ok(()),
                    [Arg::Number(number), ..] if (1.0..=self.scenes.len() as f64).contains(&number.round()) => {
                        self.setlist.scenes[number.round() as usize - 1].name.clone()
                    }
                    [Arg::Number(number), ..] => number.to_string(),
                    _ => return Err(Refusal::Takes("a scene's name, or its number from 1")),
                };
                self.go(self.setlist.scene(&name).map_err(|_| Refusal::NoScene(name))?);
            }
            _ => match value(&param, target, args)? {
                Value::Number(number) => self.set_number(target, number),
                other => self.control(target).set(&other),
            },
        }
        Ok(())
    }

    pub(super) fn set_number(&mut self, target: Target, number: f64) {
        let control = self.control(target);
        control.set_number(target.part.unwrap_or(0), number);
        let choice = control.set_value(0) as usize;
        match target.stage {
            Some(stage) => {
                let stage = &mut self.scenes[self.scene][stage];
                stage
                    .effect
                    .preset(target.param, choice)
                    .iter()
                    .for_each(|(param, value)| stage.controls[*param].set(value));
            }
            None if target.param == Global::Go as usize => self.go(choice),
            None => {
                self.touched[target.param] = true;
                self.turn_macro(target.param);
            }
        }
    }

    pub(super) fn fire(&mut self, target: Target, firing: Firing) {
        self.control(target).fire(firing);
        let count = self.scenes.len();
        match Global::ALL.get(target.param).filter(|_| target.stage.is_none()) {
            Some(Global::Next) => self.go((self.scene + 1) % count),
            Some(Global::Previous) => self.go((self.scene + count - 1) % count),
            Some(Global::Clear) => self.clear = true,
            _ => {}
        }
    }
}

/// Nothing for a button's release.
fn firing(args: &[Arg]) -> Result<Option<Firing>, Refusal> {
    let (pitch, velocity) = match *args {
        [] => (None, 1.0),
        [Arg::Number(velocity)] => (None, velocity),
        [Arg::Number(pitch), Arg::Number(velocity), ..] => (Some(pitch.clamp(0.0, 1.0)), velocity),
        _ => return Err(Refusal::Takes("no argument, a number, or a pitch and a velocity from 0 to 1")),
    };
    Ok((velocity != 0.0).then_some(Firing { pitch, velocity: velocity.abs().min(1.0) }))
}

fn value(param: &Param, target: Target, args: &[Arg]) -> Result<Value, Refusal> {
    let numbers = || {
        args.iter()
            .map(|arg| if let Arg::Number(number) = arg { Some(*number) } else { None })
            .collect::<Option<Vec<_>>>()
    };
    let named = |name: &str| param.choices()?.iter().position(|choice| choice.eq_ignore_ascii_case(name));
    let index = |index: usize| Value::Number(index as f64);
    match (&param.kind, args) {
        (Kind::Color, _) if target.part.is_none() => match (args, numbers().as_deref()) {
            (_, Some(&[red, green, blue])) => Some([red, green, blue, 1.0]),
            (_, Some(&[red, green, blue, alpha])) => Some([red, green, blue, alpha]),
            ([one], _) => color(one),
            _ => None,
        }
        .map(Value::Color)
        .ok_or(Refusal::Takes("\"#rrggbb\", an OSC colour, or 3 or 4 numbers from 0 to 1")),
        (Kind::Point(_), _) if target.part.is_none() => {
            numbers().and_then(|point| point.try_into().ok()).map(Value::Point).ok_or(Refusal::Takes("two numbers"))
        }
        (Kind::Text | Kind::Letters { .. }, _) => {
            // Some senders split text at its spaces.
            let word = |arg: &Arg| match arg {
                Arg::Text(text) => Ok(text.clone()),
                Arg::Number(number) => Ok((*number as f32).to_string()),
                Arg::Color(_) => Err(Refusal::Takes("text")),
            };
            let words = args.iter().map(word).collect::<Result<Vec<_>, _>>()?;
            Ok(Value::Text(words.join(" ").chars().take(LONGEST_TEXT).collect()))
        }
        (Kind::Palette(_), [_, _, ..]) => {
            let colors =
                args.iter().map(color).collect::<Option<Vec<_>>>().filter(|colors| colors.len() <= PALETTE_STOPS);
            colors
                .map(|colors| Value::List(colors.concat()))
                .ok_or(Refusal::Takes("a palette's name, or 2 to 16 colours"))
        }
        (Kind::Numbers { count, presets }, _) if args.len() > 1 || presets.names.is_empty() => {
            let list = numbers().filter(|list| list.len() == *count && list.iter().all(|number| number.abs() <= 1e6));
            list.map(Value::List).ok_or(Refusal::Takes("a preset's name, or all of its numbers"))
        }
        (_, [Arg::Text(name), ..]) if param.choices().is_some() => {
            named(name).map(index).ok_or(Refusal::NoChoice(target, name.clone()))
        }
        (Kind::Choice(_), [Arg::Number(number), ..]) => {
            Ok(named(&number.to_string()).map_or(Value::Number(*number), index))
        }
        (Kind::Switch, [Arg::Number(number), ..]) => Ok(Value::Number((*number != 0.0).into())),
        (_, [Arg::Number(number), ..]) => Ok(Value::Number(param.number_for(*number))),
        _ => Err(Refusal::Takes("a number")),
    }
}

fn color(arg: &Arg) -> Option<Color> {
    match arg {
        Arg::Color(color) => Some(*color),
        Arg::Text(text) => parse_color(text),
        Arg::Number(_) => None,
    }
}
