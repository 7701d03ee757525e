//! Writes or removes one key of a stage, a scene or the top level, and renames signals and macros.

use anyhow::{Context, Result, ensure};
use serde_yaml::Value as Yaml;

use super::{
    references,
    stages::{set_id, stage_index},
    workspace::{CarriedValues, Workspace, check_new_name},
};
use crate::{
    command::{MACROS, SIGNALS},
    diagnostic::Diagnostic,
    setlist::{
        ChainOwner,
        tree::{self, entry, find_key},
    },
    yaml::merge,
};

/// What an `include` item can say of its scenes.
const INCLUDE_KEYS: [&str; 4] = ["fade", "hold", "tags", "weight"];

/// The map that a path starts from.
pub enum KeyOwner<'a> {
    Setlist,
    Scene,
    Stage(&'a str),
}

/// Writes `value` at `path`, and returns what was there. If the edit has been applied before, and then `replaced`
/// another value than is there now, the file's changes are kept.
pub fn set(
    work: &mut Workspace,
    owner: KeyOwner,
    path: &[String],
    value: &mut Yaml,
    replaced: Option<&Yaml>,
) -> Result<Yaml> {
    // An input whose name clashes is called `inputs/<name>`.
    let path: Vec<_> = path.iter().flat_map(|key| key.split('/')).collect();
    let first = path.first().context("the edit names no key")?;
    let (scene, mut listed) = (work.scene(), None);
    let map = match owner {
        KeyOwner::Setlist => &mut work.root,
        KeyOwner::Scene => {
            if !INCLUDE_KEYS.contains(first) {
                work.check_scene_is_own()?;
            }
            &mut entry(&mut work.root, "scenes")[scene.item]
        }
        KeyOwner::Stage(name) => {
            let index = stage_index(scene, name)?;
            if scene.stages[index].owner != ChainOwner::Master {
                work.check_scene_is_own()?;
            }
            listed = Some(index).filter(|index| scene.stages[*index].is_listed());
            tree::stage_settings(&mut work.root, scene, index).context("a stage has no name")?
        }
    };
    let before = write(map, &path, |now| {
        if let Some(replaced) = replaced {
            *value = merge(replaced, now, value);
        }
        value.clone()
    })?;
    if let Some(index) = listed {
        let (item, stage) = (tree::stage_item(&mut work.root, scene, index), &scene.stages[index]);
        // Another preset would bring another default id, and so other addresses.
        if stage.effect.roles.visualiser.is_some() && path == ["file"] {
            set_id(item, &stage.id, stage);
        }
        tree::shorten_stage(item);
    }
    Ok(before)
}

/// Replaces the value at `path` with what `new` makes of it. A key whose value becomes null or empty is removed.
fn write(map: &mut Yaml, path: &[&str], new: impl FnOnce(&Yaml) -> Yaml) -> Result<Yaml> {
    let [key, rest @ ..] = path else {
        let new = new(map);
        return Ok(std::mem::replace(map, new));
    };
    ensure!(map.is_mapping() || map.is_null(), Diagnostic::new(format!("there is no map to hold `{key}`")));
    let is_new = find_key(map, key).is_none();
    let before = write(entry(map, key), rest, new)?;
    let written = entry(map, key);
    if written.is_null() || !rest.is_empty() && written.as_mapping().is_some_and(|map| map.is_empty()) {
        tree::remove(map, key);
    } else if is_new {
        tree::put_in_usual_place(map, key);
    }
    Ok(before)
}

fn own_signal(root: &mut Yaml, name: &str) -> Result<String> {
    let key = tree::get(root, "signals").and_then(|signals| find_key(signals, name));
    Ok(key.ok_or_else(|| Diagnostic::new(format!("the setlist has no signal `{name}` of its own")))?)
}

pub fn rename_signal(work: &mut Workspace, from: &str, to: &str) -> Result<()> {
    let from = own_signal(&mut work.root, from)?;
    let is_taken =
        work.setlist.signals.iter().any(|signal| signal.name != from && signal.name.eq_ignore_ascii_case(to));
    check_new_name(to, is_taken)?;
    references::rename_signal(&mut work.root, &from, to);
    work.carried.push(CarriedValues::new(None, [&format!("{SIGNALS}{from}/"), &format!("{SIGNALS}{to}/")]));
    Ok(())
}

pub fn remove_signal(work: &mut Workspace, name: &str) -> Result<()> {
    let name = own_signal(&mut work.root, name)?;
    let signals = entry(&mut work.root, "signals");
    tree::remove(signals, &name);
    let reads_it = |signal: &Yaml| references::signals_named_by(signal).any(|read| read.eq_ignore_ascii_case(&name));
    if let Some((reader, _)) = signals.as_mapping().into_iter().flatten().find(|(_, signal)| reads_it(signal)) {
        let cause = format!("the signal `{}` reads `{name}`", reader.as_str().unwrap_or_default());
        return Err(Diagnostic::new(cause).with_remedy("change that one first").into());
    }
    if signals.as_mapping().is_some_and(|signals| signals.is_empty()) {
        tree::remove(&mut work.root, "signals");
    }
    Ok(())
}

pub fn rename_macro(work: &mut Workspace, from: &str, to: &str) -> Result<()> {
    let [old, new] = [from, to].map(|name| format!("{MACROS}{name}"));
    let has = |address: &str| work.setlist.addresses.contains_key(address);
    ensure!(has(&old), Diagnostic::new(format!("there is no macro `{from}`")));
    check_new_name(to, from != to && has(&new))?;
    let has_namesake = work.setlist.has_plain_signal(from);
    references::rename_everywhere(&mut work.root, &old, &new);
    tree::for_each_map(&mut work.root, &mut |map| {
        if let Some(macros) = tree::get(map, "macros") {
            tree::rename_key(macros, from, to);
        }
        // A macro may be named without its `/macro/`, if no signal has that name.
        if !has_namesake && find_key(map, "to").is_some() && tree::text(map, "from").as_deref() == Some(from) {
            *entry(map, "from") = new.clone().into();
        }
    });
    work.carried.push(CarriedValues::new(None, [&old, &new]));
    Ok(())
}

/// Removes every declaration of the macro. `prune` then removes its mappings.
pub fn remove_macro(work: &mut Workspace, name: &str) {
    let address = format!("{MACROS}{name}");
    tree::for_each_map(&mut work.root, &mut |owner| {
        tree::retain(owner, "modulate", |modulation| tree::text(modulation, "from").as_ref() != Some(&address));
        if let Some(macros) = tree::get(owner, "macros")
            && tree::remove(macros, name).is_some()
            && macros.as_mapping().is_some_and(|macros| macros.is_empty())
        {
            tree::remove(owner, "macros");
        }
    });
}
