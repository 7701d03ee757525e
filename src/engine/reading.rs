//! Reads addresses back, as the last tick's picture used them.

use std::{collections::HashSet, fmt};

use super::Engine;
use crate::{
    command::{BEAT, Global, SIGNALS},
    param::Kind,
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
    /// Every address that holds one number or name, in the order of the setlist.
    pub fn readable(&self) -> Vec<String> {
        let setlist = &self.setlist;
        let globals = setlist.globals.iter().map(|param| param.name.as_str());
        let globals = globals.filter(|address| address.starts_with("/master/") || address.starts_with("/tempo/"));
        let mut addresses: Vec<_> =
            [Global::Go.address()].into_iter().chain(globals).chain([BEAT]).map(String::from).collect();
        addresses.extend(setlist.signals.iter().map(|signal| format!("{SIGNALS}{}", signal.name)));
        let mut seen = HashSet::new();
        for (index, scene) in setlist.scenes.iter().enumerate() {
            let mut numbers: Vec<_> =
                scene.addresses.iter().filter(|(_, target)| setlist.range(index, **target).is_some()).collect();
            numbers.sort_by_key(|(_, target)| **target);
            addresses.extend(
                numbers.into_iter().map(|(address, _)| address).filter(|address| seen.insert(*address)).cloned(),
            );
        }
        addresses
    }

    /// Nothing for an address outside the current scene.
    pub fn read(&self, address: &str) -> Option<Reading<'_>> {
        if let Some(name) = address.strip_prefix(SIGNALS) {
            let signal = self.setlist.signals.iter().position(|signal| signal.name == name)?;
            return Some(Reading::Number(self.signals.value(signal)));
        } else if address == BEAT {
            return Some(Reading::Number(self.signals.beat));
        } else if address == Global::Go.address() {
            return Some(Reading::Name(&self.setlist.scenes[self.scene].name));
        }
        let target = self.setlist.target(self.scene, address)?;
        let controls = target.stage.map_or(&self.globals, |stage| &self.scenes[self.scene][stage].controls);
        let control = &controls[target.param];
        match (&control.param.kind, control.param.choices()) {
            (Kind::Menu { .. }, _) | (_, None) => {
                Some(Reading::Number(control.param.meaning(control.part(target.part.unwrap_or(0)))))
            }
            (_, Some(_)) => control.choice().map(Reading::Name),
        }
    }
}
