//! Changes to what a scene is made of, done to the setlist's text.

use std::{fmt, path::PathBuf};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use serde_json::json;
use serde_yaml::Value as Yaml;

use super::{
    Home, Scene, Setlist, Stage,
    scene::MASTER_CHAIN,
    tree::{self, entry, key},
};
use crate::{
    command::{MASTER_FX, depth_address, fit_to_address, split_knob},
    effect::{Chain, EffectLibrary},
    yaml::{parse_value, rewrite},
};

/// Everything goes by name, so that an edit can be done again to a file that has changed since.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Edit {
    pub scene: String,
    #[serde(flatten)]
    step: Step,
}

/// A stage goes `before` another, or else to the end of its chain. Stages go by id or address, chains as in `Scene::chains`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "do", rename_all = "lowercase")]
enum Step {
    Add {
        effect: String,
        /// The id that the stage was given, once the edit has been done.
        id: Option<String>,
        chain: String,
        before: Option<String>,
    },
    Move {
        stage: String,
        chain: String,
        before: Option<String>,
    },
    Remove {
        stage: String,
        /// The stage's effect, once the edit has been done.
        effect: Option<String>,
    },
    /// Adds a modulation, or sets its depth. Either way it gets an `id`.
    Attach {
        from: String,
        to: String,
        depth: f64,
        /// The depth that it replaced, or 0 if it added the modulation, once the edit has been done.
        replaced: Option<f64>,
    },
    Detach {
        from: String,
        to: String,
    },
}

impl Edit {
    /// Whether it changes the master chain, which belongs to every scene.
    pub fn is_shared(&self) -> bool {
        match &self.step {
            Step::Add { chain, .. } | Step::Move { chain, .. } => chain == MASTER_CHAIN,
            Step::Remove { stage, .. } => stage.starts_with(MASTER_FX),
            Step::Attach { .. } | Step::Detach { .. } => false,
        }
    }

    fn scene_in(&self, setlist: &Setlist) -> Result<usize> {
        let index = setlist.scenes.iter().position(|scene| scene.name == self.scene);
        index.or(self.is_shared().then_some(0)).with_context(|| format!("there is no scene `{}`", self.scene))
    }

    /// Whether the setlist has the stage that this added, or lacks the one that it removed.
    pub fn is_done_in(&self, setlist: &Setlist) -> bool {
        let Ok(scene) = self.scene_in(setlist).map(|index| &setlist.scenes[index]) else { return false };
        match &self.step {
            Step::Add { effect, id: Some(id), chain, .. } => destination(scene, chain, None).is_ok_and(|to| {
                let is_there = |stage: &&Stage| (stage.home, stage.chain) == (to.home, to.chain);
                scene
                    .stages
                    .iter()
                    .filter(is_there)
                    .any(|stage| stage.id == *id && stage.effect.name.eq_ignore_ascii_case(effect))
            }),
            // A stage of the same effect may be that one, under a new id.
            Step::Remove { stage, effect } => {
                let is_alike = |other: &Stage| {
                    Some(&other.effect.name) == effect.as_ref() && (other.home == Home::Master) == self.is_shared()
                };
                find(scene, stage).is_err() && !scene.stages.iter().any(is_alike)
            }
            _ => false,
        }
    }

    /// The address of the stage that it adds.
    pub fn added(&self) -> Option<String> {
        let Step::Add { id: Some(id), .. } = &self.step else { return None };
        Some(format!("{}{id}", if self.is_shared() { MASTER_FX } else { "/fx/" }))
    }

    /// Whether it removes the stage that an `earlier` edit added.
    pub fn undoes(&self, earlier: &Self) -> bool {
        let is_beside = earlier.is_shared() || self.scene == earlier.scene;
        is_beside && matches!(&self.step, Step::Remove { stage, .. } if Some(stage) == earlier.added().as_ref())
    }

    /// Follows an earlier edit, `before`, that has become `after` and so may have given its stage another id.
    pub fn follow_renaming(&mut self, before: &Self, after: &Self) {
        let Some((old, new)) =
            before.added().zip(after.added()).filter(|_| before.is_shared() || self.scene == before.scene)
        else {
            return;
        };
        let names: Vec<_> = match &mut self.step {
            Step::Add { before, .. } => before.iter_mut().collect(),
            Step::Move { stage, before, .. } => before.iter_mut().chain([stage]).collect(),
            Step::Remove { stage: name, .. } | Step::Attach { to: name, .. } | Step::Detach { to: name, .. } => {
                vec![name]
            }
        };
        for name in names {
            if let Some(rest) = name.strip_prefix(&old).filter(|rest| rest.is_empty() || rest.starts_with('/')) {
                *name = format!("{new}{rest}");
            }
        }
    }

    /// The text of `setlist` with this edit. The edit then names its stage exactly, so that it means the same when it
    /// is done again.
    pub fn apply(&mut self, setlist: &Setlist, shaders: &[PathBuf]) -> Result<String> {
        let (index, mut tree) = (self.scene_in(setlist)?, parse_value(&setlist.text)?);
        let (scene, prefix) = (&setlist.scenes[index], if self.is_shared() { MASTER_FX } else { "/fx/" });
        let is_taken = |id: &str| scene.stages.iter().any(|stage| stage.address().strip_prefix(prefix) == Some(id));
        match &mut self.step {
            Step::Add { effect, id, .. } => *id = Some(unused(id.as_ref().unwrap_or(effect), is_taken)),
            Step::Move { stage, .. } => *stage = find(scene, stage)?.0.address(),
            Step::Remove { stage, effect } => {
                let (found, _) = find(scene, stage)?;
                (*stage, *effect) = (found.address(), Some(found.effect.name.clone()));
            }
            Step::Attach { from, to, depth, replaced } => {
                let modulations = list(tree::holder(&mut tree, index, scene, Home::Scene), "modulate");
                let in_file = modulations.iter().find(|modulation| links(modulation, from, to));
                let in_file =
                    in_file.map(|found| tree::text(found, "depth").and_then(|depth| depth.parse().ok()).unwrap_or(1.0));
                ensure!(
                    in_file.is_some() || replaced.is_none_or(|replaced| replaced == 0.0),
                    "that modulation is gone"
                );
                // A depth that has changed in the file wins.
                *depth = in_file
                    .filter(|now| replaced.is_some_and(|was| was != *now))
                    .unwrap_or((*depth * 1e4).round() / 1e4);
                *replaced = Some(in_file.unwrap_or(0.0));
            }
            Step::Detach { .. } => {}
        }
        if let Step::Add { before: Some(before), .. } | Step::Move { before: Some(before), .. } = &mut self.step
            && !before.starts_with('/')
        {
            before.insert_str(0, prefix);
        }
        self.step.apply(setlist, index, &mut tree, shaders)?;
        Ok(rewrite(&setlist.text, &tree).map_err(|error| error.in_file(&setlist.file))?)
    }
}

impl fmt::Display for Edit {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match &self.step {
            Step::Add { effect, .. } => write!(f, "adding `{effect}`"),
            Step::Move { stage, .. } => write!(f, "moving `{stage}`"),
            Step::Remove { stage, .. } => write!(f, "removing `{stage}`"),
            Step::Attach { from, to, .. } => write!(f, "attaching `{from}` to `{to}`"),
            Step::Detach { from, to } => write!(f, "detaching `{from}` from `{to}`"),
        }?;
        if self.is_shared() { f.write_str(" in the master chain") } else { write!(f, " in the scene `{}`", self.scene) }
    }
}

impl Step {
    fn apply(&self, setlist: &Setlist, index: usize, root: &mut Yaml, shaders: &[PathBuf]) -> Result<()> {
        let scene = &setlist.scenes[index];
        match self {
            Self::Add { effect, id, chain, before } => {
                let to = destination(scene, chain, before.as_deref())?;
                to.list(root, index, scene)
                    .insert(to.place, new_stage(effect, id.as_ref().unwrap_or(effect), shaders)?);
            }
            Self::Move { stage, chain, before } => {
                let ((_, from), to) = (find(scene, stage)?, destination(scene, chain, before.as_deref())?);
                ensure!(
                    (from.home == Home::Master) == (to.home == Home::Master),
                    "a stage cannot move between a scene and the setlist's `post`"
                );
                let moved = from.list(root, index, scene).remove(from.place);
                let passes = (from.home, from.chain) == (to.home, to.chain) && from.place < to.place;
                to.list(root, index, scene).insert(to.place - usize::from(passes), moved);
            }
            Self::Remove { stage, .. } => {
                let (stage, spot) = find(scene, stage)?;
                spot.list(root, index, scene).remove(spot.place);
                let address = format!("{}/", stage.address());
                for other in (0..setlist.scenes.len()).filter(|other| *other == index || stage.home == Home::Master) {
                    forget(setlist, other, &mut entry(root, "scenes")[other], |to| {
                        to.get(..address.len()).is_some_and(|start| start.eq_ignore_ascii_case(&address))
                    });
                }
            }
            Self::Attach { from, to, depth, .. } => {
                let name = fit_to_address(&format!("{from}{}", to.trim_start_matches("/fx")));
                let id = unused(&name, |id| setlist.target(index, &depth_address(id)).is_some());
                let modulations = list(tree::holder(root, index, scene, Home::Scene), "modulate");
                let place = modulations.iter().position(|modulation| links(modulation, from, to));
                if place.is_none() {
                    modulations.push(Yaml::Mapping(
                        [("from", from), ("to", to)]
                            .map(|(key, text)| (key.into(), text.as_str().into()))
                            .into_iter()
                            .collect(),
                    ));
                }
                let place = place.unwrap_or(modulations.len() - 1);
                let modulation = &mut modulations[place];
                *entry(modulation, "depth") = (*depth).into();
                if key(modulation, "id").is_none() {
                    *entry(modulation, "id") = id.into();
                }
            }
            Self::Detach { from, to } => list(tree::holder(root, index, scene, Home::Scene), "modulate")
                .retain(|modulation| !links(modulation, from, to)),
        }
        Ok(())
    }
}

/// The list under `name`, which is made if there is none.
fn list<'a>(map: &'a mut Yaml, name: &str) -> &'a mut Vec<Yaml> {
    let written = entry(map, name);
    if written.is_null() {
        *written = Yaml::Sequence(Vec::new());
    }
    written.as_sequence_mut().expect("a setlist that loads has a list there")
}

/// Whether a modulation goes `from` that signal `to` that address.
fn links(modulation: &Yaml, from: &str, to: &str) -> bool {
    tree::text(modulation, "from").is_some_and(|name| name.eq_ignore_ascii_case(from))
        && aim(modulation).eq_ignore_ascii_case(to)
}

/// The address that a modulation or a macro's target moves.
fn aim(target: &Yaml) -> String {
    split_knob(&tree::text(target, "to").unwrap_or_default()).1.into()
}

/// Removes the scene's modulations and macro targets whose address `is_gone`.
fn forget(setlist: &Setlist, scene: usize, written: &mut Yaml, is_gone: impl Fn(&str) -> bool) {
    if !setlist.scenes[scene].macros.is_empty() {
        for targets in entry(written, "macros").as_mapping_mut().into_iter().flat_map(|macros| macros.values_mut()) {
            match targets {
                Yaml::Sequence(several) => several.retain(|target| !is_gone(&aim(target))),
                only if is_gone(&aim(only)) => *only = Yaml::Sequence(Vec::new()),
                _ => {}
            }
        }
    }
    if key(written, "modulate").is_some() {
        list(written, "modulate").retain(|modulation| !is_gone(&aim(modulation)));
    }
}

/// A place in a chain.
struct Spot {
    home: Home,
    chain: Chain,
    place: usize,
}

impl Spot {
    fn list<'a>(&self, root: &'a mut Yaml, index: usize, scene: &Scene) -> &'a mut Vec<Yaml> {
        list(tree::holder(root, index, scene, self.home), self.chain.name())
    }
}

fn is_called(stage: &Stage, name: &str) -> bool {
    stage.id == name || stage.address() == name
}

fn find<'a>(scene: &'a Scene, name: &str) -> Result<(&'a Stage, Spot)> {
    let index = scene.stages.iter().position(|stage| is_called(stage, name) && stage.is_listed());
    let index = index.with_context(|| format!("the scene `{}` has no stage `{name}`", scene.name))?;
    let stage = &scene.stages[index];
    Ok((stage, Spot { home: stage.home, chain: stage.chain, place: tree::place(scene, index) }))
}

fn destination(scene: &Scene, name: &str, before: Option<&str>) -> Result<Spot> {
    let found = scene.chains().into_iter().find(|(known, ..)| known == name);
    let (_, home, chain) = found.with_context(|| format!("there is no chain `{name}`"))?;
    let stages = scene.stages.iter().filter(|stage| (stage.home, stage.chain) == (home, chain) && stage.is_listed());
    Ok(Spot {
        home,
        chain,
        place: stages.take_while(|stage| before.is_none_or(|before| !is_called(stage, before))).count(),
    })
}

/// `name`, with a number after it if it `is_taken`.
fn unused(name: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let numbered = (2..).map(|number| format!("{name}{number}"));
    [name.to_owned()].into_iter().chain(numbered).find(|name| !is_taken(name)).unwrap_or_default()
}

/// Only a listed effect can be added, so that no request names a file.
fn new_stage(effect: &str, id: &str, shaders: &[PathBuf]) -> Result<Yaml> {
    let mut library = EffectLibrary::with_folders(shaders);
    ensure!(library.catalogue().iter().any(|(name, _)| name == effect), "there is no effect `{effect}` to add");
    let mut settings = serde_json::Map::from_iter((id != effect).then(|| ("id".into(), json!(id))));
    // It should not paint until it is touched.
    if let Some(Ok(effect)) = library.embedded(effect) {
        settings.extend(effect.rules.pointer.map(|[.., down]| (effect.params[down].name.clone(), json!(false))));
    }
    Ok(serde_yaml::to_value(if settings.is_empty() { json!(effect) } else { json!({ effect: settings }) })?)
}
