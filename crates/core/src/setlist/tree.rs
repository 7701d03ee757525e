//! Finds a scene's parts in the setlist's YAML value, so that a save or an edit can change them. Keys match in any
//! letter case.

use serde_yaml::Value as Yaml;

use super::{ChainOwner, Scene, Stage};
use crate::yaml::scalar_text;

/// The index of one of a scene's stages within its chain.
pub fn index_in_chain(scene: &Scene, stage: usize) -> usize {
    let Stage { owner, chain, .. } = scene.stages[stage];
    scene.stages[..stage].iter().filter(|earlier| (earlier.owner, earlier.chain) == (owner, chain)).count()
}

/// The scene's own map or, for an included scene, the map of its `changes`, which is added if it is missing.
pub fn scene_map<'a>(setlist: &'a mut Yaml, scene: &Scene) -> &'a mut Yaml {
    let item = &mut entry(setlist, "scenes")[scene.item];
    if scene.included_from.is_none() {
        return item;
    }
    let changes = entry(item, "changes");
    let keys = changes.as_mapping().into_iter().flat_map(|map| map.keys());
    let written = keys.into_iter().find(|key| scalar_text(key).as_ref() == Some(&scene.name)).cloned();
    &mut changes[written.unwrap_or_else(|| scene.name.as_str().into())]
}

/// The map that holds the chains of `owner`. Unless that is the master chain, the scene must not be an included one.
pub fn chain_owner<'a>(setlist: &'a mut Yaml, scene: &Scene, owner: ChainOwner) -> &'a mut Yaml {
    let is_named = |layer: usize| scene.layers[layer].is_some();
    match owner {
        ChainOwner::Master => setlist,
        ChainOwner::Layer(layer) if is_named(layer) => &mut entry(scene_map(setlist, scene), "layers")[layer],
        _ => scene_map(setlist, scene),
    }
}

/// The text under `name` in a map.
pub fn text(map: &Yaml, name: &str) -> Option<String> {
    scalar_text(&map[find_key(map, name)?])
}

/// The key `name` as the map spells it.
pub fn find_key(map: &Yaml, name: &str) -> Option<String> {
    let keys = || map.as_mapping().into_iter().flat_map(|map| map.keys()).filter_map(Yaml::as_str);
    keys().find(|key| *key == name).or_else(|| keys().find(|key| key.eq_ignore_ascii_case(name))).map(String::from)
}

/// The value under `name`, which is added as null if it is missing.
pub fn entry<'a>(map: &'a mut Yaml, name: &str) -> &'a mut Yaml {
    let key = find_key(map, name).unwrap_or_else(|| name.into());
    &mut map[key]
}

/// A stage's settings. A stage that is a bare name first becomes a map.
pub fn settings(stage: &mut Yaml) -> Option<&mut Yaml> {
    if !stage.is_mapping() {
        *stage = Yaml::Mapping([(stage.clone(), Yaml::Null)].into_iter().collect());
    }
    stage.as_mapping_mut()?.values_mut().next()
}
