//! Reads addresses back, for traces and for controllers.

use std::{
    collections::{BTreeMap, HashSet},
    fmt,
};

use super::Engine;
use crate::{
    command::{Arg, BEAT, Global, SIGNALS},
    param::{Kind, Param, Value, to_hex},
    setlist::{OscMapping, Target},
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reading<'a> {
    Number(f64),
    Name(&'a str),
}

impl fmt::Display for Reading<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            // Nine places hide the last bits of the arithmetic. Adding zero turns -0 into 0.
            Self::Number(number) => write!(f, "{}", (number * 1e9).round() / 1e9 + 0.0),
            Self::Name(name) => f.write_str(name),
        }
    }
}

impl Engine {
    /// Every address that holds one number or name, in the order of the setlists.
    pub fn readable(&self) -> Vec<String> {
        let globals = Global::ALL.iter().filter(|global| **global != Global::Follow).map(|global| global.address());
        let globals = globals.filter(|address| address.starts_with("/master/") || address.starts_with("/tempo/"));
        let mut addresses: Vec<_> =
            [Global::Go.address()].into_iter().chain(globals).chain([BEAT]).map(String::from).collect();
        for setlist in &self.library.setlists {
            addresses.extend(setlist.signals.iter().map(|signal| format!("{SIGNALS}{}", signal.name)));
            for (index, scene) in setlist.scenes.iter().enumerate() {
                let targets =
                    scene.addresses.iter().map(|(address, target)| (Target { scene: index, ..*target }, address));
                let mut numbers: Vec<_> = targets.filter(|(target, _)| setlist.range(*target).is_some()).collect();
                numbers.sort_unstable();
                addresses.extend(numbers.into_iter().map(|(_, address)| address.clone()));
            }
        }
        let mut seen = HashSet::new();
        addresses.retain(|address| seen.insert(address.clone()));
        addresses
    }

    /// An address as the last tick's picture used it. Nothing for one outside the current scene.
    pub fn read(&self, address: &str) -> Option<Reading<'_>> {
        if let Some(name) = address.strip_prefix(SIGNALS) {
            return Some(Reading::Number(self.acts[self.current.setlist].signals.value(self.setlist().signal(name)?)));
        } else if address == BEAT {
            return Some(Reading::Number(self.beats.beat.max(0.0)));
        } else if address == Global::Go.address() {
            return Some(Reading::Name(&self.library.scene(self.current).name));
        }
        let target = self.target(address)?;
        let control = self.control(target);
        match (&control.param.kind, control.param.choices()) {
            (Kind::Menu { .. }, _) | (_, None) => {
                Some(Reading::Number(control.param.meaning(control.part(target.part.unwrap_or(0)))))
            }
            (_, Some(_)) => control.choice().map(Reading::Name),
        }
    }

    /// What OSC controllers are told: the values that were set and their knob positions, the signals and the beat.
    pub fn report(&self) -> Vec<(String, Vec<Arg>)> {
        let (setlist, focus, act) = (self.setlist(), self.focus(), &self.acts[self.current.setlist]);
        let number = |number: f64| vec![Arg::Number(number)];
        let mut report = vec![(BEAT.to_owned(), number(self.beats.beat.max(0.0)))];
        let signals = setlist.signals.iter().enumerate();
        report.extend(
            signals.map(|(index, signal)| (format!("{SIGNALS}{}", signal.name), number(act.signals.value(index)))),
        );
        for (address, target) in setlist.addresses.iter().chain(&setlist.scenes[focus].addresses) {
            let target = Target { scene: focus, ..*target };
            report.extend(self.told(target).map(|args| (address.clone(), args)));
            if let Kind::Number(range) = setlist.param(target).kind {
                report.push((format!("/knob{address}"), number(range.position(self.as_set(target)))));
            }
        }
        let mut mapped = BTreeMap::<_, Vec<Arg>>::new();
        for OscMapping { address, arg, action } in self.osc_mappings() {
            let travel = match &action.value {
                Some(value) => self.holds(action, value).map(f64::from),
                None => self
                    .reach(action)
                    .filter(|reach| !setlist.param(reach.target).is_trigger())
                    .map(|reach| reach.travel(self.as_set(reach.target))),
            };
            if let Some(travel) = travel {
                let args = mapped.entry(address.clone()).or_default();
                args.resize(args.len().max(arg + 1), Arg::Number(0.0));
                args[*arg] = Arg::Number(travel);
            }
        }
        report.retain(|(address, _)| !mapped.contains_key(address));
        report.extend(mapped);
        report
    }

    fn told(&self, target: Target) -> Option<Vec<Arg>> {
        let (setlist, text) = (self.setlist(), |text: &str| Some(vec![Arg::Text(text.into())]));
        match (target.global(), self.control(target).whole_value()) {
            (Some(Global::Learn | Global::Forget), _) => None,
            (Some(Global::GoToSetlist), _) => text(&setlist.name),
            (Some(Global::Cue), _) if self.changes.cue.is_none() => text(""),
            (_, Value::Number(_)) => as_args(setlist.param(target), None, Value::Number(self.as_set(target))),
            (_, value) => as_args(setlist.param(target), target.part, value),
        }
    }
}

/// The arguments that would set a parameter, or one `part` of it, to `value`. A trigger has none.
pub fn as_args(param: &Param, part: Option<usize>, value: Value) -> Option<Vec<Arg>> {
    let numbers =
        |numbers: &[f64]| part.map_or(numbers, |part| &numbers[part..=part]).iter().copied().map(Arg::Number).collect();
    Some(match (value, &param.kind, param.choices()) {
        _ if param.is_trigger() => return None,
        (Value::Number(number), Kind::Menu { .. }, _) | (Value::Number(number), _, None) => {
            numbers(&[param.meaning(number)])
        }
        (Value::Number(index), _, Some(choices)) => vec![Arg::Text(choices.get(index as usize)?.clone())],
        (Value::Color(color), ..) => numbers(&color),
        (Value::Point(point), ..) => numbers(&point),
        (Value::List(colors), Kind::Palette(_), _) => colors.chunks(4).map(|color| Arg::Text(to_hex(color))).collect(),
        (Value::List(list), ..) => numbers(&list),
        (Value::Text(text), ..) => vec![Arg::Text(text)],
    })
}
