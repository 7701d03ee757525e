//! Carries a command to the parameter that it addresses.

use std::fmt::{self, Display};

use super::{Engine, args};
use crate::{
    command::{Arg, Command, ENVELOPES, Global, split_knob},
    diagnostic::Diagnostic,
    param::{Kind, Param, Value},
    setlist::{SceneId, Target},
    stage_state::control::Firing,
    suggest::remedy,
};

/// Why a command did nothing, or less than it said.
pub enum Refusal {
    Unknown,
    NoScene(String),
    /// What the address takes instead.
    Takes(&'static str),
    /// The command was carried out, with only that many of its arguments.
    Surplus(usize),
    /// The choices, and the name that is none of them.
    NoChoice(Vec<String>, String),
    Because(String),
}

impl From<Diagnostic> for Refusal {
    fn from(reason: Diagnostic) -> Self {
        Self::Because(reason.to_string())
    }
}

pub type Outcome = Result<(), Refusal>;

impl Engine {
    /// `seconds` is when the command came. Whatever cannot be done goes to `complain`, and changes nothing.
    /// A complaint is cheap until it is formatted.
    pub fn apply(&mut self, command: &Command, seconds: f64, complain: &mut impl FnMut(&dyn Display)) {
        self.now = seconds;
        let mut refusals = Vec::new();
        match command {
            Command::Set { address, args }
                if args.iter().any(|arg| matches!(arg, Arg::Number(number) if !number.is_finite())) =>
            {
                refusals.push((address.clone(), Refusal::Takes("only finite numbers")));
            }
            Command::Set { address, args } => refusals.extend(self.osc(address, args)),
            Command::Toggle(address) => {
                match self.target(address).filter(|target| matches!(self.setlist().param(*target).kind, Kind::Switch)) {
                    Some(target) => self.set_number(target, 1.0 - self.as_set(target)),
                    None => refusals.push((address.to_string(), Refusal::Because(format!("`{address}` is no switch")))),
                }
            }
            Command::Reset(address) => self.target(address).into_iter().for_each(|target| self.reset(target)),
            Command::Midi { port, message: message @ [0xF0..=0xFF, ..] } => self.hear_clock(port, *message),
            Command::Midi { port, message } => refusals = self.midi(port, *message),
            Command::Port { name, present } => self.plug(name, *present),
            Command::Date(date) => self.date = Some((*date, self.seconds())),
            Command::Link(grid) => {
                self.beats.tempo.follow(crate::time::Grid { seconds: seconds + grid.seconds, ..*grid })
            }
            Command::Pointer { x, y, down } => {
                self.is_touched = true;
                let focus = self.focus();
                let act = &mut self.acts[self.current.setlist];
                for stage in act.scenes[focus].iter_mut().chain(&mut act.master) {
                    for (param, value) in
                        stage.effect.rules.pointer.into_iter().flatten().zip([*x, *y, f64::from(*down)])
                    {
                        stage.controls[param].set_number(0, value);
                    }
                }
            }
            Command::Bundle(commands) => commands.iter().for_each(|command| self.apply(command, seconds, complain)),
        }
        for (address, refusal) in &refusals {
            complain(&fmt::from_fn(|f| f.write_str(&self.explain(address, refusal))));
        }
    }

    fn explain(&self, written: &str, refusal: &Refusal) -> String {
        match refusal {
            Refusal::Unknown => self.setlist().why_unknown(Some(self.focus()), split_knob(written).1).to_string(),
            Refusal::NoScene(name) => self.setlist().scene(name).err().unwrap_or_default().to_string(),
            Refusal::Takes(what) => format!("`{written}` takes {what}"),
            Refusal::Surplus(1) => format!("`{written}` takes one argument, so the others are ignored"),
            Refusal::Surplus(most) => format!("`{written}` takes {most} arguments at most, so the others are ignored"),
            Refusal::NoChoice(choices, name) => {
                format!("`{written}` cannot be `{name}`; {}", remedy(name, choices))
            }
            Refusal::Because(reason) => reason.clone(),
        }
    }

    pub(crate) fn target(&self, address: &str) -> Option<Target> {
        self.setlist().target(self.focus(), address)
    }

    pub(crate) fn set(&mut self, written: &str, args: &[Arg]) -> Outcome {
        let (knob, address) = split_knob(written);
        let target = self.target(address).ok_or(Refusal::Unknown)?;
        let param = self.control(target).param.clone();
        self.is_touched = true;
        match (args, target.global()) {
            _ if param.is_trigger() => self.fire(target, args::firing(args)?),
            ([Arg::Number(position), ..], _) if knob => {
                let range = self.setlist().range(target).ok_or(Refusal::Takes("no knob position; name a number"))?;
                self.set_number(target, range.value(*position));
            }
            _ if knob => return Err(Refusal::Takes("a number from 0 to 1")),
            (_, Some(Global::Go | Global::Cue)) => {
                let Some(name) = args::name(args)? else { return Ok(()) };
                self.set_number(target, self.setlist().find_scene(&name).ok_or(Refusal::NoScene(name))? as f64);
            }
            (_, Some(Global::GoToSetlist)) => {
                let Some(name) = args::name(args)? else { return Ok(()) };
                self.go_to_setlist(self.library.find(&name)?);
            }
            (_, Some(Global::Learn)) => self.learn(args)?,
            (_, Some(Global::Forget)) => self.forget(args)?,
            _ => match args::value(&param, target, args)? {
                Value::Number(number) => self.set_number(target, number),
                other => self.control_in(self.current.setlist, target).set(&other),
            },
        }
        let most = if knob && !param.is_trigger() { 1 } else { args::most(&param, target) };
        if args.len() > most { Err(Refusal::Surplus(most)) } else { Ok(()) }
    }

    fn reset(&mut self, target: Target) {
        self.is_touched = true;
        match (target.global(), self.setlist().param(target).clone()) {
            (Some(global), Param { kind: Kind::Number(_), default: Value::Number(default), .. }) => {
                self.set_global(global, default)
            }
            (Some(_), _) => {}
            (None, _) => self.acts[self.current.setlist].reset_one(target),
        }
    }

    /// The number that was set, which is what controllers are told.
    pub(crate) fn as_set(&self, target: Target) -> f64 {
        let set = || self.control(target).as_set(target.part.unwrap_or(0));
        match target.global() {
            Some(Global::Go) => self.current.scene as f64,
            Some(Global::Cue) => self.changes.cue.map_or(-1.0, |cue| cue as f64),
            Some(_) => set(),
            None => self.acts[self.current.setlist].resting_position(target).unwrap_or_else(set),
        }
    }

    pub(crate) fn set_number(&mut self, target: Target, number: f64) {
        self.is_touched = true;
        match target.global() {
            Some(global) => self.set_global(global, number),
            None => self.acts[self.current.setlist].set_number(target, number),
        }
    }

    /// A firing without velocity is a button's release, which only an envelope heeds.
    pub(crate) fn fire(&mut self, target: Target, firing: Firing) {
        let scene = SceneId { scene: target.scene, ..self.current };
        let envelope = self.control(target).param.name.strip_prefix(ENVELOPES);
        if let Some(signal) = envelope.and_then(|name| self.setlist().signal(name)) {
            let envelope = self.acts[scene.setlist].signals.envelope(signal);
            if firing.velocity > 0.0 { envelope.fire(firing) } else { envelope.let_go(firing.pitch) }
        } else if firing.velocity > 0.0
            && (target.stage.is_none() || self.alive().iter().any(|(alive, _)| *alive == scene))
        {
            self.control_in(scene.setlist, target).fire(firing);
            target.global().into_iter().for_each(|global| self.fire_global(global));
        }
    }
}
