//! Writes the values that a performer set into a setlist's text.

use std::path::PathBuf;

use anyhow::Result;
use serde_yaml::Value as Yaml;

use super::{
    ParamRef, Setlist,
    tree::{self, entry, find_key, settings},
};
use crate::{
    command::depth_address,
    diagnostic::Diagnostic,
    param::ParamValue,
    yaml::{parse_value, rewrite},
};

/// Returns the text of `setlist` with these values written in, and its comments kept. Each target is a stage's
/// parameter or a modulation's depth. It writes no file, but loads the setlist several times, so keep it off the frame
/// thread. Fails if the text cannot be changed to read back as these values.
pub fn with_values(setlist: &Setlist, values: &[(ParamRef, ParamValue)], shaders: &[PathBuf]) -> Result<String> {
    let mut text = setlist.text.clone();
    let mut files = setlist.files.clone();
    let mut parse = |text: &str| setlist.with_text(text, shaders, &mut files);
    let (mut tree, mut wanted) = (parse_value(&text)?, parse(&text)?);
    let master_start = |scene: usize| setlist.scenes[scene].own_stage_count();
    for (target, value) in values {
        match target.stage {
            // Every scene has a copy of the master chain. The first scene's is the one that is written.
            Some(stage) if setlist.is_shared(*target) => {
                let stage = stage - master_start(target.scene) + master_start(0);
                wanted.scenes[0].stages[stage].values[target.param] = value.clone();
            }
            Some(stage) => wanted.scenes[target.scene].stages[stage].values[target.param] = value.clone(),
            None => write_depth(&mut tree, setlist, *target, value)?,
        }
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

fn write_depth(tree: &mut Yaml, setlist: &Setlist, target: ParamRef, value: &ParamValue) -> Result<()> {
    let param = setlist.param(target);
    if param.value_to_json(value) == setlist.value_in_file(target) {
        return Ok(());
    }
    let is_top_level = setlist.addresses.contains_key(&param.name);
    let owner = if is_top_level { tree } else { tree::scene_map(tree, target.scene) };
    let has_the_id =
        |modulation: &&mut Yaml| tree::text(modulation, "id").is_some_and(|id| depth_address(&id) == param.name);
    let modulation = entry(owner, "modulate").as_sequence_mut().into_iter().flatten().find(has_the_id);
    let modulation = modulation.ok_or_else(|| Diagnostic::new(format!("`{}` cannot be saved", param.name)))?;
    *entry(modulation, "depth") = serde_yaml::to_value(param.value_to_json(value))?;
    Ok(())
}

/// Writes each value of `wanted` that differs in `found` into `tree`, and returns whether there were any.
fn write_differences(tree: &mut Yaml, found: &Setlist, wanted: &Setlist) -> Result<bool> {
    let mut differed = false;
    for (scene, (found, wanted)) in found.scenes.iter().zip(&wanted.scenes).enumerate() {
        // Every scene has a copy of the master chain. The first scene's is the one that is written.
        let count = if scene == 0 { wanted.stages.len() } else { wanted.own_stage_count() };
        for (index, (found, stage)) in found.stages.iter().zip(&wanted.stages).enumerate().take(count) {
            for ((param, found), value) in stage.effect.params.iter().zip(&found.values).zip(&stage.values) {
                if param.value_to_json(found) == param.value_to_json(value) {
                    continue;
                }
                let owner = tree::chain_owner(tree, scene, wanted, stage.owner);
                let settings = if stage.is_layer() {
                    owner
                } else if !stage.is_listed() {
                    entry(owner, "inject")
                } else {
                    settings(&mut entry(owner, stage.chain.name())[tree::index_in_chain(wanted, index)])
                        .ok_or_else(|| Diagnostic::new("a stage has no name"))?
                };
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
