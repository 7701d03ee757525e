//! What a setlist's text says, as JSON, for an editor that shows and changes it.

use serde_json::Value as Json;
use serde_yaml::Value as Yaml;

use super::{
    Setlist,
    tree::{self, entry, find_key},
};
use crate::yaml::{parse_value, scalar_text};

/// The parts of a setlist's text that bear on one scene. Merge keys and aliases are expanded.
#[derive(Default)]
pub struct Written {
    /// The top level, without `scenes`.
    pub top: Json,
    /// The scene's map or, for an included scene, its `include` item.
    pub scene: Json,
    /// The settings of each of the scene's stages. They are null for an included scene's own stages.
    pub stages: Vec<Json>,
}

/// JSON's keys are text, so a key that is a number becomes text.
fn to_json(value: &Yaml) -> Json {
    match value {
        Yaml::Sequence(items) => items.iter().map(to_json).collect(),
        Yaml::Mapping(map) => {
            Json::Object(map.iter().filter_map(|(key, value)| Some((scalar_text(key)?, to_json(value)))).collect())
        }
        Yaml::Tagged(tagged) => to_json(&tagged.value),
        scalar => serde_json::to_value(scalar).unwrap_or_default(),
    }
}

impl Written {
    /// It parses the text again, so keep it off the frame thread.
    pub fn new(setlist: &Setlist, scene: usize) -> Self {
        let Ok(mut root) = parse_value(&setlist.text) else { return Self::default() };
        let scene = &setlist.scenes[scene];
        let item = to_json(&entry(&mut root, "scenes")[scene.item]);
        let mut top = to_json(&root);
        if let Some((map, key)) = top.as_object_mut().zip(find_key(&root, "scenes")) {
            map.shift_remove(&key);
        }
        let first = if scene.included_from.is_some() { scene.own_stage_count() } else { 0 };
        let mut settings = |index| Some(to_json(tree::stage_settings(&mut root, scene, index)?));
        let stages = (0..scene.stages.len()).map(|index| (index >= first).then(|| settings(index)).flatten());
        Self { top, scene: item, stages: stages.map(Option::unwrap_or_default).collect() }
    }
}
