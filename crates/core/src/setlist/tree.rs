//! Finds places in a setlist's YAML, in order to change them.

use serde_yaml::Value as Yaml;

use super::{Home, Scene, Stage};
use crate::yaml::scalar_text;

/// Where one of a scene's stages stands in its chain.
pub fn place(scene: &Scene, stage: usize) -> usize {
    let Stage { home, chain, .. } = scene.stages[stage];
    scene.stages[..stage].iter().filter(|earlier| (earlier.home, earlier.chain) == (home, chain)).count()
}

/// The map that has the chains of `home`, for the scene at `index`.
pub fn holder<'a>(setlist: &'a mut Yaml, index: usize, scene: &Scene, home: Home) -> &'a mut Yaml {
    match home {
        Home::Master => setlist,
        Home::Layer(layer) if scene.layers[layer].is_some() => {
            &mut entry(&mut entry(setlist, "scenes")[index], "layers")[layer]
        }
        _ => &mut entry(setlist, "scenes")[index],
    }
}

/// The text under `name` in a map.
pub fn text(map: &Yaml, name: &str) -> Option<String> {
    scalar_text(&map[key(map, name)?])
}

/// The key of a map that is `name` in some letter case.
pub fn key(map: &Yaml, name: &str) -> Option<String> {
    let keys = || map.as_mapping().into_iter().flat_map(|map| map.keys()).filter_map(Yaml::as_str);
    keys().find(|key| *key == name).or_else(|| keys().find(|key| key.eq_ignore_ascii_case(name))).map(String::from)
}

/// What stands under `name`, which is added if it is missing.
pub fn entry<'a>(map: &'a mut Yaml, name: &str) -> &'a mut Yaml {
    let key = key(map, name).unwrap_or_else(|| name.into());
    &mut map[key]
}

/// What stands under a stage's effect, which a bare name first has to be given.
pub fn settings(stage: &mut Yaml) -> Option<&mut Yaml> {
    if !stage.is_mapping() {
        *stage = Yaml::Mapping([(stage.clone(), Yaml::Null)].into_iter().collect());
    }
    stage.as_mapping_mut()?.values_mut().next()
}
