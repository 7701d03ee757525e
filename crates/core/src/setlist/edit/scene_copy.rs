//! Makes a setlist of one scene, which an edit then adds. The edit keeps that text, so that it adds the same scene
//! whatever later becomes of the original.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_yaml::{Mapping, Value as Yaml};

use super::{operation::SceneOrigin, references, scenes::scene_index};
use crate::{
    command::{ENVELOPES, MASTER_FX, SIGNALS, plain_address},
    setlist::{
        ParamRef, Setlist, embedded_text,
        tree::{self, entry, list},
        with_values,
    },
    yaml::{parse_value, rewrite, scalar_text},
};

/// What a new scene starts as.
pub const STARTER: &str = include_str!("starter.yaml");

/// The text of a setlist whose one scene, `name`, is a copy of `origin` or else the starter.
pub fn copy(setlist: &Setlist, origin: Option<&SceneOrigin>, name: &str, shaders: &[PathBuf]) -> Result<String> {
    let embedded = |name: &str| {
        let text = embedded_text(name).with_context(|| format!("there is no embedded setlist `{name}`"))?;
        Setlist::parse(name, text, Path::new(""), shaders)
    };
    let (source, scene) = match origin {
        None => return extract(&Setlist::parse("starter", STARTER, Path::new(""), shaders)?, 0, name, true),
        Some(SceneOrigin { setlist: Some(file), scene }) => (embedded(file)?, scene),
        Some(SceneOrigin { setlist: None, scene }) => {
            let index = scene_index(setlist, scene)?;
            let Some(file) = &setlist.scenes[index].included_from else { return extract(setlist, index, name, false) };
            let mut files = setlist.files.clone();
            let source = match files.has(file.as_ref()) {
                true => Setlist::parse_at(file, &files.text(file.as_ref())?, shaders, &mut files)?,
                false => embedded(file)?,
            };
            let text = with_changes(&source, scene_index(&source, scene)?, (setlist, index), shaders)?;
            (source.with_text(&text, shaders, &mut files)?, scene)
        }
    };
    extract(&source, scene_index(&source, scene)?, name, true)
}

/// The text of `source`, with the values that its `scene` has where it is included.
fn with_changes(
    source: &Setlist,
    scene: usize,
    (setlist, index): (&Setlist, usize),
    shaders: &[PathBuf],
) -> Result<String> {
    let included = &setlist.scenes[index];
    let stages = included.stages[..included.own_stage_count()].iter().enumerate();
    let values = stages.flat_map(|(stage, included)| {
        let changed = included
            .values
            .iter()
            .enumerate()
            .filter(move |(param, value)| source.scenes[scene].stages[stage].values[*param] != **value);
        changed.map(move |(param, value)| (ParamRef::in_stage(scene, stage, param), value.clone()))
    });
    with_values(source, &values.collect::<Vec<_>>(), &[], shaders)
}

/// A scene that goes to another setlist `brings` its signals and what the top level does to it, and leaves its `hold`,
/// which would switch the autopilot on.
fn extract(source: &Setlist, index: usize, name: &str, brings: bool) -> Result<String> {
    let mut root = parse_value(&source.text)?;
    let mut scene = tree::scene_map(&mut root, &source.scenes[index]).clone();
    let mut wanted = Mapping::new();
    if brings {
        tree::remove(&mut scene, "hold");
        take_top_level(&mut scene, &mut root, |to| {
            source.target(index, to).is_some_and(|target| target.scene == index)
        });
        let signals = needed_signals(&mut scene, tree::get(&mut root, "signals").and_then(|all| all.as_mapping()));
        wanted.extend((!signals.is_empty()).then(|| ("signals".into(), signals.into())));
    }
    wanted.insert("scenes".into(), vec![scene].into());
    let mut wanted = Yaml::Mapping(wanted);
    // Renaming comes second, so that the scene is recognised by its name and keeps its layout.
    let text = rewrite(&source.text, &wanted)?;
    *entry(&mut wanted["scenes"][0], "name") = name.into();
    Ok(rewrite(&text, &wanted)?)
}

/// Adds the top level's modulations and macro targets that `reach` the scene to it. The master chain stays behind, so
/// whatever moves that is left out.
fn take_top_level(scene: &mut Yaml, root: &mut Yaml, reaches: impl Fn(&str) -> bool) {
    let address = |item: &Yaml| plain_address(&tree::text(item, "to").unwrap_or_default()).to_owned();
    let stays = |item: &Yaml| !address(item).starts_with(MASTER_FX);
    let items = |value: &Yaml| value.as_sequence().cloned().unwrap_or_else(|| vec![value.clone()]);
    let taken = |value: &Yaml| items(value).into_iter().filter(|item| reaches(&address(item))).collect::<Vec<_>>();
    for modulation in tree::get(root, "modulate").map_or(Vec::new(), |all| taken(all)) {
        list(scene, "modulate").push(modulation);
    }
    for (name, targets) in tree::get(root, "macros").and_then(|all| all.as_mapping()).into_iter().flatten() {
        let own = &mut entry(scene, "macros")[name];
        *own = items(own).into_iter().filter(|item| !item.is_null()).chain(taken(targets)).collect();
    }
    tree::retain(scene, "modulate", stays);
    for targets in tree::get(scene, "macros").and_then(Yaml::as_mapping_mut).into_iter().flat_map(Mapping::values_mut) {
        if !items(targets).iter().all(stays) {
            *targets = items(targets).into_iter().filter(stays).collect();
        }
    }
}

/// Those of `all` signals that the scene uses, directly or through another.
fn needed_signals(scene: &mut Yaml, all: Option<&Mapping>) -> Mapping {
    let mut names = Vec::new();
    tree::for_each_map(scene, &mut |map| {
        let Some(to) = tree::text(map, "to") else { return };
        let moved = [SIGNALS, ENVELOPES].into_iter().find_map(|prefix| plain_address(&to).strip_prefix(prefix));
        names
            .extend(tree::text(map, "from").into_iter().chain(moved.map(|rest| rest.trim_end_matches("/rate").into())));
    });
    let mut needed = Mapping::new();
    loop {
        let is_named =
            |key: &Yaml| scalar_text(key).is_some_and(|key| names.iter().any(|name| name.eq_ignore_ascii_case(&key)));
        let found: Mapping = all
            .into_iter()
            .flatten()
            .filter(|(key, _)| is_named(key))
            .map(|(key, signal)| (key.clone(), signal.clone()))
            .collect();
        if found.len() == needed.len() {
            return needed;
        }
        names.extend(found.values().flat_map(references::signals_named_by));
        needed = found;
    }
}
