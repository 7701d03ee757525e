//! `Operation`: what an edit does. Its field names are part of the page's requests and of the state file.

use std::fmt;

use serde::{Deserialize, Serialize};
use serde_yaml::{Mapping, Value as Yaml};

/// Whatever goes `before` another goes to the end without one. Stages are named by id or address, and chains as in
/// `Scene::chains`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "do", rename_all = "snake_case")]
pub enum Operation {
    /// Once applied, `id` is the id that the stage was given.
    Add {
        effect: String,
        id: Option<String>,
        chain: String,
        before: Option<String>,
        #[serde(default, skip_serializing_if = "Mapping::is_empty")]
        settings: Mapping,
    },
    /// Moves a stage within its scene, or within the master chain.
    Move {
        stage: String,
        chain: String,
        before: Option<String>,
    },
    /// Once applied, `effect` is the removed stage's.
    Remove {
        stage: String,
        effect: Option<String>,
    },
    /// Makes a stage play this WGSL file in place of its embedded effect.
    UseShader {
        stage: String,
        file: String,
    },
    /// Adds a modulation, or sets its depth. Either way it gets an `id`. Once applied, `replaced` is the depth that it
    /// replaced, or 0 if it added the modulation.
    Attach {
        from: String,
        to: String,
        depth: f64,
        replaced: Option<f64>,
    },
    /// Removes every modulation between the two.
    Detach {
        from: String,
        to: String,
    },
    /// Writes one key of a stage, of the scene or of the top level. Null removes it. Once applied, `replaced` is a list
    /// of the one value that it replaced.
    Set {
        stage: Option<String>,
        path: Vec<String>,
        value: Yaml,
        replaced: Option<[Yaml; 1]>,
    },
    /// Changes a name, and every use of it.
    Rename {
        what: Named,
        from: String,
        to: String,
    },
    /// Once applied, `name` is the name that the scene was given, and `text` a setlist of that one scene.
    AddScene {
        name: String,
        from: Option<SceneOrigin>,
        before: Option<String>,
        text: Option<String>,
    },
    /// Adds an `include` item to the end of the scenes. Without `scenes`, it leaves out those whose names are taken.
    Include {
        setlist: String,
        scenes: Option<Vec<String>>,
    },
    MoveScene {
        before: Option<String>,
    },
    RemoveScene,
    /// Once applied, `name` is the name that the layer was given.
    AddLayer {
        name: String,
        copy_of: Option<String>,
    },
    MoveLayer {
        layer: String,
        before: Option<String>,
    },
    RemoveLayer {
        layer: String,
    },
    RemoveSignal {
        name: String,
    },
    RemoveMacro {
        name: String,
    },
    /// Makes the changes that lead from one text of the setlist to another. It undoes an edit that has been saved.
    Merge {
        from: String,
        to: String,
    },
}

/// What can be renamed.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Named {
    Scene,
    Stage,
    Layer,
    Signal,
    Macro,
}

/// The scene that a new one is a copy of.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SceneOrigin {
    /// The name of an embedded setlist. `None` for the setlist that is edited.
    pub setlist: Option<String>,
    pub scene: String,
}

impl fmt::Display for Operation {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Add { effect, .. } => write!(f, "adding `{effect}`"),
            Self::Move { stage, .. } => write!(f, "moving `{stage}`"),
            Self::Remove { stage, .. } => write!(f, "removing `{stage}`"),
            Self::UseShader { stage, .. } => write!(f, "copying the effect of `{stage}`"),
            Self::Attach { from, to, .. } => write!(f, "attaching `{from}` to `{to}`"),
            Self::Detach { from, to } => write!(f, "detaching `{from}` from `{to}`"),
            Self::Set { stage: Some(stage), path, .. } => write!(f, "changing `{}` of `{stage}`", path.join(" ")),
            Self::Set { path, .. } => write!(f, "changing `{}`", path.join(" ")),
            Self::Rename { from, to, .. } => write!(f, "renaming `{from}` to `{to}`"),
            Self::AddScene { name, .. } => write!(f, "adding the scene `{name}`"),
            Self::Include { setlist, .. } => write!(f, "including `{setlist}`"),
            Self::MoveScene { .. } => f.write_str("moving"),
            Self::RemoveScene => f.write_str("removing"),
            Self::AddLayer { name, .. } => write!(f, "adding the layer `{name}`"),
            Self::MoveLayer { layer, .. } => write!(f, "moving the layer `{layer}`"),
            Self::RemoveLayer { layer } => write!(f, "removing the layer `{layer}`"),
            Self::RemoveSignal { name } => write!(f, "removing the signal `{name}`"),
            Self::RemoveMacro { name } => write!(f, "removing the macro `{name}`"),
            Self::Merge { .. } => f.write_str("undoing or redoing a saved edit"),
        }
    }
}
