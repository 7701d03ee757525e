//! Attaches signals to a scene's parameters, and detaches them.

use anyhow::{Result, ensure};
use serde_yaml::{Mapping, Value as Yaml};

use super::workspace::{Workspace, unused_name};
use crate::{
    command::{depth_address, fit_to_address, split_knob},
    diagnostic::Diagnostic,
    setlist::tree::{self, entry, find_key, list},
};

/// Whether a modulation goes `from` that signal `to` that address.
fn connects(modulation: &Yaml, from: &str, to: &str) -> bool {
    tree::text(modulation, "from").is_some_and(|name| name.eq_ignore_ascii_case(from))
        && tree::text(modulation, "to").is_some_and(|address| split_knob(&address).1.eq_ignore_ascii_case(to))
}

/// Updates `depth` and `replaced` to what was done.
pub fn attach(work: &mut Workspace, [from, to]: [&str; 2], depth: &mut f64, replaced: &mut Option<f64>) -> Result<()> {
    let (setlist, scene) = (work.setlist, work.scene);
    let modulations = list(work.scene_map(), "modulate");
    let existing = modulations.iter().position(|modulation| connects(modulation, from, to));
    let depth_of = |at: usize| tree::text(&modulations[at], "depth")?.parse().ok();
    let in_file = existing.map(|at| depth_of(at).unwrap_or(1.0));
    let is_new = replaced.is_none_or(|replaced| replaced == 0.0);
    ensure!(in_file.is_some() || is_new, Diagnostic::new("that modulation is gone"));
    // When the edit is applied again, a depth that has since changed in the file wins.
    let changed_in_file = in_file.filter(|in_file| replaced.is_some_and(|replaced| replaced != *in_file));
    *depth = changed_in_file.unwrap_or((*depth * 1e4).round() / 1e4);
    *replaced = Some(in_file.unwrap_or(0.0));

    let ends = [("from", from), ("to", to)].map(|(key, text)| (key.into(), text.into()));
    let modulation = match existing {
        Some(at) => &mut modulations[at],
        None => modulations.push_mut(Mapping::from_iter(ends).into()),
    };
    *entry(modulation, "depth") = (*depth).into();
    if find_key(modulation, "id").is_none() {
        let name = fit_to_address(&format!("{}{}", from.trim_start_matches('/'), to.trim_start_matches("/fx")));
        *entry(modulation, "id") = unused_name(&name, |id| setlist.target(scene, &depth_address(id)).is_some()).into();
    }
    Ok(())
}

pub fn detach(work: &mut Workspace, [from, to]: [&str; 2]) {
    tree::retain(work.scene_map(), "modulate", |modulation| !connects(modulation, from, to));
}
