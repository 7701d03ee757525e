//! The migration of what version 1 of the state file, and the journals of its time, remembered.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

use super::{MasterState, Memory};
use crate::engine::{SetValue, SetValues};

/// Setlists go by the names of their files, and nothing says what those files held.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct MemoryV1 {
    setlist: String,
    scene: String,
    cue: Option<String>,
    globals: BTreeMap<String, f64>,
    macros: BTreeMap<String, f64>,
    setlists: BTreeMap<String, SetlistV1>,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct SetlistV1 {
    shared: BTreeMap<String, Json>,
    scenes: BTreeMap<String, BTreeMap<String, Json>>,
}

impl MemoryV1 {
    pub fn file_names(&self) -> Vec<String> {
        self.setlists.keys().cloned().collect()
    }

    /// For a show whose setlists have these `file_names`.
    pub fn migrated(&self, file_names: &[String]) -> Memory {
        let values = |name: &String| {
            let SetlistV1 { mut shared, scenes } = self.setlists.get(name).cloned().unwrap_or_default();
            // A setlist that had been played held what the macros had turned.
            if *name == self.setlist || !scenes.is_empty() {
                shared.extend(self.macros.iter().map(|(address, position)| (address.clone(), json!([position]))));
            }
            let holders = scenes.into_iter().map(|(scene, values)| (Some(scene), values)).chain([(None, shared)]);
            let values = holders.flat_map(|(scene, values)| {
                values.into_iter().map(move |(address, args)| SetValue {
                    scene: scene.clone(),
                    address,
                    args,
                    in_file: None,
                })
            });
            SetValues { scenes: Vec::new(), values: values.collect() }
        };
        let Self { scene, cue, globals, macros, .. } = self.clone();
        let setlist = file_names.iter().position(|name| *name == self.setlist);
        Memory {
            master: MasterState { setlist, scene, cue, globals, in_files: None, macros },
            setlists: file_names.iter().map(values).collect(),
        }
    }
}
