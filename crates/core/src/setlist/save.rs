//! Writes what a performer set into a setlist's text.

use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use serde_yaml::Value as Yaml;

use super::{
    Setlist, Target,
    tree::{self, entry, key, settings},
};
use crate::{
    command::depth_address,
    param::Value,
    yaml::{parse_value, rewrite},
};

/// The text of `setlist`, with these values for its stages' parameters and its modulations' depths.
pub fn with_values(setlist: &Setlist, values: &[(Target, Value)], shaders: &[PathBuf]) -> Result<String> {
    let (file, mut text, mut files) = (&setlist.file, setlist.text.clone(), setlist.files.clone());
    let mut parse = |text: &str| setlist.with_text(text, shaders, &mut files);
    let (mut tree, mut wanted) = (parse_value(&text)?, parse(&text)?);
    for (target, value) in values {
        match target.stage {
            // The setlist's `post` goes with the first scene.
            Some(stage) if setlist.is_shared(*target) => {
                let stage = stage - setlist.scenes[target.scene].own_stages() + setlist.scenes[0].own_stages();
                wanted.scenes[0].stages[stage].values[target.param] = value.clone();
            }
            Some(stage) => wanted.scenes[target.scene].stages[stage].values[target.param] = value.clone(),
            None => write_depth(&mut tree, setlist, *target, value)?,
        }
    }

    // Naming a preset changes other parameters, which a second round puts back.
    for _ in 0..3 {
        let differed = write_differences(&mut tree, &parse(&text)?, &wanted)?;
        text = rewrite(&text, &tree).map_err(|error| error.in_file(file))?;
        if !differed {
            return Ok(text);
        }
    }
    bail!("{file}: these values cannot be written so that they read back the same")
}

fn write_depth(tree: &mut Yaml, setlist: &Setlist, target: Target, value: &Value) -> Result<()> {
    let param = setlist.param(target);
    if param.written(value) == setlist.written(target) {
        return Ok(());
    }
    let is_top = setlist.addresses.contains_key(&param.name);
    let holder = if is_top { tree } else { &mut entry(tree, "scenes")[target.scene] };
    let is_it =
        |modulation: &&mut Yaml| tree::text(modulation, "id").is_some_and(|id| depth_address(&id) == param.name);
    let modulation = entry(holder, "modulate").as_sequence_mut().into_iter().flatten().find(is_it);
    let modulation = modulation.with_context(|| format!("`{}` cannot be saved", param.name))?;
    *entry(modulation, "depth") = serde_yaml::to_value(param.written(value))?;
    Ok(())
}

/// Says whether there were any.
fn write_differences(tree: &mut Yaml, found: &Setlist, wanted: &Setlist) -> Result<bool> {
    let mut differed = false;
    for (scene, (found, wanted)) in found.scenes.iter().zip(&wanted.scenes).enumerate() {
        // The setlist's `post` goes with the first scene.
        let count = if scene == 0 { wanted.stages.len() } else { wanted.own_stages() };
        for (index, (found, stage)) in found.stages.iter().zip(&wanted.stages).enumerate().take(count) {
            for ((param, found), value) in stage.effect.params.iter().zip(&found.values).zip(&stage.values) {
                if param.written(found) == param.written(value) {
                    continue;
                }
                let holder = tree::holder(tree, scene, wanted, stage.home);
                let settings = if stage.is_layer() {
                    holder
                } else if !stage.is_listed() {
                    entry(holder, "inject")
                } else {
                    settings(&mut entry(holder, stage.chain.name())[tree::place(wanted, index)])
                        .context("a stage has no name")?
                };
                let name = param.name.trim_start_matches("inputs/");
                let is_ours = stage.effect.param(&format!("inputs/{name}")).is_some();
                let stands_there = key(settings, "inputs").is_some_and(|inputs| key(&settings[inputs], name).is_some());
                let under_inputs =
                    stage.has_file_keys && (name != param.name || name == "file" || stands_there && !is_ours);
                let settings = if under_inputs { entry(settings, "inputs") } else { settings };
                *entry(settings, name) = serde_yaml::to_value(param.written(value))?;
                differed = true;
            }
        }
    }
    Ok(differed)
}
