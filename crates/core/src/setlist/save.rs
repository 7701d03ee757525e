//! Writes the values that a performer set into a setlist's text.

use std::{collections::BTreeMap, path::PathBuf};

use anyhow::Result;
use serde_yaml::{Mapping, Value as Yaml};

use super::{
    ParamRef, Setlist, Snapshot,
    bus::SAVED_KEYS,
    tree::{self, entry, find_key},
};
use crate::{
    command::depth_address,
    diagnostic::Diagnostic,
    param::ParamValue,
    yaml::{parse_value, rewrite},
};

/// A snapshot that the performer has stored or cleared.
pub struct SnapshotChange {
    /// The scene's index.
    pub scene: usize,
    /// The snapshot's number.
    pub slot: u8,
    /// `None` if it was cleared.
    pub snapshot: Option<Snapshot>,
}

/// Returns the text of `setlist` with these values and snapshots written in, and its comments kept. Each target is a
/// stage's parameter, a modulation's depth or a key of the master bus. The values of an included scene go under its
/// include's `changes`.
///
/// It writes no file, but loads the setlist several times, so keep it off the frame thread. Fails if the text cannot be
/// changed to read back as these values.
pub fn with_values(
    setlist: &Setlist,
    values: &[(ParamRef, ParamValue)],
    snapshots: &[SnapshotChange],
    shaders: &[PathBuf],
) -> Result<String> {
    let mut text = setlist.text.clone();
    let mut files = setlist.files.clone();
    let mut parse = |text: &str| setlist.with_text(text, shaders, &mut files);
    let (mut tree, mut wanted) = (parse_value(&text)?, parse(&text)?);
    let master_start = |scene: usize| setlist.scenes[scene].own_stage_count();
    for (target, value) in values {
        let (scene, address) = (&setlist.scenes[target.scene], setlist.address(*target));
        let written = || serde_yaml::to_value(setlist.param(*target).value_to_json(value));
        let is_changed = setlist.param(*target).value_to_json(value) != setlist.value_in_file(*target);
        if scene.included_from.is_some() && setlist.own_value(target.scene, &address).is_some() {
            if is_changed {
                *entry(entry(tree::scene_map(&mut tree, scene), "set"), &address) = written()?;
            }
            continue;
        }
        match target.stage {
            // Every scene has a copy of the master chain. The first scene's is the one that is written.
            Some(stage) if setlist.is_shared(*target) => {
                let stage = stage - master_start(target.scene) + master_start(0);
                wanted.scenes[0].stages[stage].values[target.param] = value.clone();
            }
            Some(stage) => wanted.scenes[target.scene].stages[stage].values[target.param] = value.clone(),
            None if is_changed => match SAVED_KEYS.iter().find(|(known, _)| *known == address) {
                Some((_, key)) => *entry(&mut tree, key) = written()?,
                None => *entry(modulation_with_depth(&mut tree, setlist, *target)?, "depth") = written()?,
            },
            None => {}
        }
    }
    for scene in 0..setlist.scenes.len() {
        write_snapshots(&mut tree, setlist, scene, values, snapshots)?;
    }

    // Writing a preset's name changes other parameters, which the next round puts back.
    for _ in 0..3 {
        let differed = write_differences(&mut tree, &parse(&text)?, &wanted)?;
        text = rewrite(&text, &tree).map_err(|error| error.in_file(&setlist.file))?;
        if !differed {
            return Ok(text);
        }
    }
    Err(Diagnostic::new("these values cannot be written so that they read back the same").in_file(&setlist.file).into())
}

fn modulation_with_depth<'a>(tree: &'a mut Yaml, setlist: &Setlist, target: ParamRef) -> Result<&'a mut Yaml> {
    let address = &setlist.param(target).name;
    let is_top_level = setlist.addresses.contains_key(address);
    let owner = if is_top_level { tree } else { tree::scene_map(tree, &setlist.scenes[target.scene]) };
    let has_the_id =
        |modulation: &&mut Yaml| tree::text(modulation, "id").is_some_and(|id| depth_address(&id) == *address);
    let modulation = entry(owner, "modulate").as_sequence_mut().into_iter().flatten().find(has_the_id);
    Ok(modulation.ok_or_else(|| Diagnostic::new(format!("`{address}` cannot be saved")))?)
}

/// Writes a scene's snapshots, if any would change. A snapshot lists only what differs from the scene, so each one
/// gains the old value of whatever the `saved` values change.
fn write_snapshots(
    tree: &mut Yaml,
    setlist: &Setlist,
    scene: usize,
    saved: &[(ParamRef, ParamValue)],
    changes: &[SnapshotChange],
) -> Result<()> {
    let in_file = &setlist.scenes[scene].snapshots;
    let mut snapshots: BTreeMap<_, _> = in_file.iter().map(|(slot, snapshot)| (*slot, snapshot)).collect();
    for SnapshotChange { slot, snapshot, .. } in changes.iter().filter(|change| change.scene == scene) {
        snapshots.remove(slot);
        snapshots.extend(snapshot.as_ref().map(|snapshot| (*slot, snapshot)));
    }
    if snapshots.is_empty() && in_file.is_empty() {
        return Ok(());
    }
    let as_json = |values: &[(ParamRef, ParamValue)]| {
        let own =
            values.iter().filter(|(target, _)| setlist.own_value(scene, &setlist.address(*target)) == Some(*target));
        own.map(|(target, value)| (*target, setlist.param(*target).value_to_json(value))).collect::<BTreeMap<_, _>>()
    };
    let saved = as_json(saved);
    let differences = |snapshot: &Snapshot| {
        let mut values: BTreeMap<_, _> = saved.keys().map(|target| (*target, setlist.value_in_file(*target))).collect();
        values.extend(as_json(snapshot));
        values.retain(|target, value| {
            *value != saved.get(target).cloned().unwrap_or_else(|| setlist.value_in_file(*target))
        });
        values
    };
    let wanted: BTreeMap<_, _> = snapshots.into_iter().map(|(slot, snapshot)| (slot, differences(snapshot))).collect();
    if wanted != in_file.iter().map(|(slot, snapshot)| (*slot, as_json(snapshot))).collect() {
        let mut written = Mapping::new();
        for (slot, values) in wanted {
            let values = values
                .iter()
                .map(|(target, value)| Ok((setlist.address(*target).into(), serde_yaml::to_value(value)?)));
            written.insert(slot.into(), Yaml::Mapping(values.collect::<Result<_>>()?));
        }
        *entry(tree::scene_map(tree, &setlist.scenes[scene]), "snapshots") = written.into();
    }
    Ok(())
}

/// Writes each value of `wanted` that differs in `found` into `tree`, and returns whether there were any.
fn write_differences(tree: &mut Yaml, found: &Setlist, wanted: &Setlist) -> Result<bool> {
    let mut differed = false;
    for (scene, (found, wanted)) in found.scenes.iter().zip(&wanted.scenes).enumerate() {
        // Every scene has a copy of the master chain. The first scene's is the one that is written.
        let count = if scene == 0 { wanted.stages.len() } else { wanted.own_stage_count() };
        for (index, (found, stage)) in found.stages.iter().zip(&wanted.stages).enumerate().take(count) {
            if wanted.included_from.is_some() && index < wanted.own_stage_count() {
                continue;
            }
            for ((param, found), value) in stage.effect.params.iter().zip(&found.values).zip(&stage.values) {
                if param.value_to_json(found) == param.value_to_json(value) {
                    continue;
                }
                let settings =
                    tree::stage_settings(tree, wanted, index).ok_or_else(|| Diagnostic::new("a stage has no name"))?;
                let name = param.name.trim_start_matches("inputs/");
                // A file's input goes under `inputs` if its name clashes, or if the user has put it there.
                let clashes_with_input = stage.effect.param(&format!("inputs/{name}")).is_some();
                let is_in_inputs =
                    find_key(settings, "inputs").is_some_and(|inputs| find_key(&settings[inputs], name).is_some());
                let under_inputs = stage.has_file_keys
                    && (name != param.name || name == "file" || is_in_inputs && !clashes_with_input);
                let settings = if under_inputs { entry(settings, "inputs") } else { settings };
                *entry(settings, name) = serde_yaml::to_value(param.value_to_json(value))?;
                differed = true;
            }
        }
    }
    Ok(differed)
}
