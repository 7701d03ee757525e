//! Adds, copies, moves, renames and removes a scene's layers.

use anyhow::{Result, ensure};
use serde_yaml::{Mapping, Value as Yaml};

use super::{
    references, stages,
    workspace::{Workspace, check_new_name, unused_name},
};
use crate::{
    command::fit_to_address,
    diagnostic::Diagnostic,
    param::ParamValue,
    setlist::{
        ChainOwner, Scene,
        tree::{self, entry, list},
    },
};

/// What the chains of a scene without layers are called once it has some.
pub const FIRST_LAYER: &str = "base";
const LAYER_KEYS: [&str; 3] = ["source", "loop", "inject"];

pub fn layer_index(scene: &Scene, name: &str) -> Result<usize> {
    let index = scene.layers.iter().position(|layer| layer.as_deref() == Some(name));
    Ok(index.ok_or_else(|| Diagnostic::new(format!("the scene `{}` has no layer `{name}`", scene.name)))?)
}

fn is_taken(scene: &Scene, id: &str) -> bool {
    id == "inject" || scene.stages[..scene.own_stage_count()].iter().any(|stage| stage.id == id)
}

/// The name that the scene's one layer gets when another is added. `None` if it has `layers`.
pub fn name_for_first(scene: &Scene) -> Option<String> {
    scene.layers[0].is_none().then(|| unused_name(FIRST_LAYER, |id| is_taken(scene, id)))
}

/// The scene's `layers`. Each gets its name written, since a default name depends on the position.
fn named_layers<'a>(work: &'a mut Workspace) -> &'a mut Vec<Yaml> {
    let scene = work.scene();
    if let Some(name) = name_for_first(scene) {
        let map = work.scene_map();
        let chains = LAYER_KEYS.into_iter().filter_map(|key| Some((key.into(), tree::remove(map, key)?)));
        let layer: Mapping = [("name".into(), name.as_str().into())].into_iter().chain(chains).collect();
        list(map, "layers").push(layer.into());
        tree::put_in_usual_place(map, "layers");
        references::rename_in_scene(work, "/fx/inject/", &format!("/fx/{name}/inject/"));
    }
    let layers = list(work.scene_map(), "layers");
    for (layer, name) in layers.iter_mut().zip(scene.layers.iter().flatten()) {
        if tree::find_key(layer, "name").is_none() {
            tree::insert_first(layer, "name", name.as_str().into());
        }
    }
    layers
}

/// Adds an empty layer on top, or a copy just above its original. Returns its name.
pub fn add(work: &mut Workspace, name: &str, copy_of: Option<&str>) -> Result<String> {
    let (scene, first) = (work.scene(), name_for_first(work.scene()));
    let name = fit_to_address(Some(name.trim()).filter(|name| !name.is_empty()).unwrap_or("layer"));
    let name = unused_name(&name, |id| is_taken(scene, id) || first.as_deref() == Some(id));
    let original = copy_of.map(|original| layer_index(scene, original)).transpose()?;
    let layers = named_layers(work);
    let Some(original) = original else {
        layers.push(Mapping::from_iter([("name".into(), name.as_str().into())]).into());
        return Ok(name);
    };

    let mut copy = layers[original].clone();
    *entry(&mut copy, "name") = name.as_str().into();
    let mut ids = vec![[scene.layers[original].clone().unwrap_or_default(), name.clone()]];
    for (index, stage) in scene.stages.iter().enumerate() {
        if stage.owner == ChainOwner::Layer(original) && stage.is_listed() {
            let id = unused_name(&stage.id, |id| is_taken(scene, id) || ids.iter().any(|[_, new]| new == id));
            let item = &mut entry(&mut copy, stage.chain.name())[tree::index_in_chain(scene, index)];
            stages::set_id(item, &id, stage);
            ids.push([stage.id.clone(), id]);
        }
    }
    layers.insert(original + 1, copy);
    let prefixes: Vec<_> = ids.into_iter().map(|ids| ids.map(|id| format!("/fx/{id}/"))).collect();
    prefixes.iter().for_each(|[old, new]| work.carry_in_scene(old, new));
    copy_targets(work.scene_map(), &prefixes);
    Ok(name)
}

/// Lets the signals and macros that move the addresses with each old prefix move those with the new one too.
fn copy_targets(scene: &mut Yaml, prefixes: &[[String; 2]]) {
    let add_copies = |targets: &mut Yaml| {
        let originals = targets.as_sequence().cloned().unwrap_or_else(|| vec![targets.clone()]);
        let copy = |original: &Yaml| {
            let to = tree::text(original, "to")?;
            let mut copy = original.clone();
            *entry(&mut copy, "to") = prefixes.iter().find_map(|[old, new]| references::renamed(&to, old, new))?.into();
            tree::remove(&mut copy, "id");
            Some(copy)
        };
        let copies: Vec<_> = originals.iter().filter_map(copy).collect();
        if !copies.is_empty() {
            *targets = [originals, copies].concat().into();
        }
    };
    tree::get(scene, "modulate").map(add_copies);
    let macros = tree::get(scene, "macros").and_then(Yaml::as_mapping_mut);
    macros.into_iter().flat_map(Mapping::values_mut).for_each(add_copies);
}

pub fn move_to(work: &mut Workspace, name: &str, before: Option<&str>) -> Result<()> {
    let scene = work.scene();
    let from = layer_index(scene, name)?;
    let to = before.map_or(Ok(scene.layers.len()), |before| layer_index(scene, before))?;
    let layers = named_layers(work);
    let moved = layers.remove(from);
    layers.insert(to - usize::from(from < to), moved);
    Ok(())
}

/// Calls `change` with the settings and the key of each parameter that reads the layer `name`.
fn change_readers(work: &mut Workspace, name: &str, change: impl Fn(&mut Yaml, &str)) {
    let scene = work.scene();
    for (index, stage) in scene.stages.iter().enumerate() {
        let reads = |value: &ParamValue| matches!(value, ParamValue::Layer(layer) if layer == name);
        for (param, _) in stage.effect.params.iter().zip(&stage.values).filter(|(_, value)| reads(value)) {
            let Some(settings) = tree::stage_settings(&mut work.root, scene, index) else { continue };
            let key = param.name.trim_start_matches("inputs/");
            let is_input = key != param.name || tree::find_key(settings, key).is_none();
            change(if is_input { entry(settings, "inputs") } else { settings }, key);
            if stage.is_listed() {
                tree::shorten_stage(tree::stage_item(&mut work.root, scene, index));
            }
        }
    }
}

pub fn rename(work: &mut Workspace, from: &str, to: &str) -> Result<()> {
    let index = layer_index(work.scene(), from)?;
    check_new_name(to, from != to && is_taken(work.scene(), to))?;
    change_readers(work, from, |settings, key| match entry(settings, key) {
        map @ Yaml::Mapping(_) => *entry(map, "layer") = to.into(),
        name => *name = to.into(),
    });
    *entry(&mut named_layers(work)[index], "name") = to.into();
    references::rename_in_scene(work, &format!("/fx/{from}/"), &format!("/fx/{to}/"));
    Ok(())
}

pub fn remove(work: &mut Workspace, name: &str) -> Result<()> {
    let index = layer_index(work.scene(), name)?;
    ensure!(work.scene().layers.len() > 1, Diagnostic::new("a scene needs one layer at least"));
    change_readers(work, name, |settings, key| drop(tree::remove(settings, key)));
    named_layers(work).remove(index);
    Ok(())
}
