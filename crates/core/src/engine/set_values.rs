//! The values that were set in one setlist, in a form that can be laid over a later version of its file.

use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

use super::{args, readback::as_args, setlist_state::SetlistState};
use crate::{
    command::{Arg, MACROS},
    param::Value,
    setlist::{Addresses, Setlist, Target},
    stage_state::control::Control,
};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SetValues {
    /// The names of the setlist's scenes at the time, by which one that has been renamed is followed.
    pub scenes: Vec<String>,
    pub values: Vec<SetValue>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SetValue {
    /// None for the master chain, the macros and the depths at the top level.
    pub scene: Option<String>,
    pub address: String,
    /// The arguments that would set it.
    pub args: Json,
    /// What the file said at the time, if that is known.
    pub in_file: Option<Json>,
}

/// How values fare in a version of their setlist.
#[derive(Default)]
pub struct Fit<'a> {
    pub fitting: Vec<(Target, Value)>,
    /// The file has been given another value since, which wins.
    pub overruled: Vec<&'a SetValue>,
    /// Their scene, stage or choice is gone.
    pub misfits: Vec<&'a SetValue>,
}

impl SetValues {
    pub fn fit(&self, setlist: &Setlist) -> Fit<'_> {
        let mut fit = Fit::default();
        for set in &self.values {
            match self.resolve(set, setlist) {
                // The macro's position lives on among those for other setlists.
                None if set.is_macro() => {}
                None => fit.misfits.push(set),
                Some((target, _)) if set.in_file.as_ref().is_some_and(|was| *was != setlist.written(target)) => {
                    fit.overruled.push(set)
                }
                Some(fitting) => fit.fitting.push(fitting),
            }
        }
        fit
    }

    /// Has the `chosen` count as set over this version of their setlist, so that it overrules none of them.
    pub fn rebase(&mut self, setlist: &Setlist, chosen: impl Fn(&SetValue) -> bool) {
        for place in 0..self.values.len() {
            if let Some((target, _)) =
                self.resolve(&self.values[place], setlist).filter(|_| chosen(&self.values[place]))
            {
                self.values[place].in_file = Some(setlist.written(target));
            }
        }
    }

    fn resolve(&self, set: &SetValue, setlist: &Setlist) -> Option<(Target, Value)> {
        let scene = set.scene.as_ref().map_or(Some(0), |name| setlist.scene_after(&self.scenes, name))?;
        let target = setlist.target(scene, &set.address)?;
        let param = Some(setlist.param(target)).filter(|param| target.global().is_none() && !param.is_trigger())?;
        let value = args::value(param, target, &Arg::all_in(set.args.clone())?).ok()?;
        target.part.is_none().then_some((target, value))
    }
}

impl SetValue {
    /// A macro's position is no part of a file.
    pub fn is_macro(&self) -> bool {
        self.address.starts_with(MACROS)
    }

    /// Names the first few, for a message.
    pub fn list(values: &[&Self]) -> String {
        const NAMED: usize = 4;
        let named: Vec<_> = values.iter().take(NAMED).map(ToString::to_string).collect();
        match values.len().saturating_sub(NAMED) {
            0 => named.join(", "),
            more => format!("{} and {more} more", named.join(", ")),
        }
    }
}

impl fmt::Display for SetValue {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "`{}`", self.address)?;
        self.scene.iter().try_for_each(|scene| write!(f, " in the scene `{scene}`"))
    }
}

impl SetlistState {
    /// What was set in every scene or in `only` one, and in what all scenes share.
    pub fn set_values(&self, only: Option<usize>) -> SetValues {
        let (setlist, mut values) = (&*self.setlist, Vec::new());
        let mut add = |target: Target, control: &Control, is_shared: bool| {
            let Some(args) = control.lasting_value().and_then(|value| as_args(&control.param, None, value)) else {
                return;
            };
            let arg = |arg: Arg| if let Arg::Text(text) = arg { json!(text) } else { json!(arg.number()) };
            values.push(SetValue {
                scene: (!is_shared).then(|| setlist.scenes[target.scene].name.clone()),
                address: setlist.address(target),
                args: args.into_iter().map(arg).collect(),
                in_file: Some(setlist.written(target)),
            });
        };
        let scenes = only.map_or(0..setlist.scenes.len(), |scene| scene..scene + 1);
        let holders = scenes.map(|scene| (scene, 0, &self.scenes[scene], &setlist.scenes[scene].addresses, false));
        for (scene, first, stages, addresses, is_shared) in
            holders.chain([(0, self.scenes[0].len(), &self.master, &setlist.addresses, true)])
        {
            for (stage, state) in (first..).zip(stages) {
                for (param, control) in state.controls.iter().enumerate() {
                    add(Target { scene, stage: Some(stage), param, part: None }, control, is_shared);
                }
            }
            for target in outside_stages(addresses) {
                add(Target { scene, ..target }, self.control(target), is_shared);
            }
        }
        SetValues { scenes: setlist.scene_names(), values }
    }
}

/// The macros, envelopes and depths among the `addresses`, in the order in which they were declared.
fn outside_stages(addresses: &Addresses) -> Vec<Target> {
    let mut targets: Vec<_> =
        addresses.values().copied().filter(|target| target.stage.is_none() && target.global().is_none()).collect();
    targets.sort_unstable();
    targets
}
