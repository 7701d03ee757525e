//! A scene: its layers and chains of stages, and how they are read.

use std::{collections::BTreeMap, path::Path};

use anyhow::Result;

use super::{
    Addresses, ChainOwner, Modulation, ParamRef, Stage,
    address::read_address_part,
    modulation::{self, BusMacroTarget, MacroTarget},
    snapshot::{self, Snapshot},
    stage::StageLoader,
    timing::{self, Fade},
};
use crate::{
    analysis::ShapeParts,
    command::{MASTER_FX, fit_to_address},
    effect::Chain,
    files::digest,
    param::ParamValue,
    time::TimeSpan,
    yaml::{
        Fields, Node, read_all,
        schema::{Key, defined, key, list, names_of, number, one_or_more, text},
    },
};

const CHAINS: [Key; 4] = [
    key("source", "Stages that draw afresh in every tick.", || defined("chain")),
    key("loop", "Stages that act on all that was drawn before.", || defined("chain")),
    key("inject", "How the source is laid into the history.", || defined("inject")),
    key("post", "Stages that act on what is shown, and are not fed back.", || defined("chain")),
];
pub const TAGS: Key =
    key("tags", "Words by which the autopilot can be limited to some scenes.", || one_or_more(text()));
pub const WEIGHT: Key = key("weight", "How often the shuffle plays it. At 0 the autopilot never does.", number);
/// The transition that needs no stage.
pub const DISSOLVE: &str = "dissolve";
const KEYS: [Key; 11] = [
    key("name", "What `/scene/go` calls it.", text),
    modulation::KEY,
    modulation::MACROS,
    key("sampling", "How the loop's warps read between pixels.", || names_of(&SAMPLINGS)),
    timing::FADE,
    timing::HOLD,
    TAGS,
    WEIGHT,
    key("recolor", "How far it takes /master/palette, from 0 to 1.", number),
    snapshot::KEY,
    key("layers", "Several histories in place of one, bottom first.", || list(defined("layer"))),
];
const SAMPLINGS: [(&str, Sampling); 2] = [("bilinear", Sampling::Bilinear), ("catmull_rom", Sampling::CatmullRom)];
/// What `Scene::chains` calls the master chain.
pub const MASTER_CHAIN: &str = "master";
const MAX_STAGES: usize = 128;
const MAX_LAYERS: usize = 16;

/// A loaded scene. It includes a copy of the setlist's master chain.
#[derive(Default)]
pub struct Scene {
    /// Unique in its setlist.
    pub name: String,
    /// The name as it is written in `/scenes/<scene>/…`.
    pub(super) address_part: String,
    /// In the order in which they act. Each layer has its `source`, its `loop` with `inject` last and, if it is named,
    /// its `post` and its layer stage. Then come the scene's `post` and the master chain.
    pub stages: Vec<Stage>,
    /// The layers' names, bottom first. A scene without `layers` has one layer, with no name. The master bus and a
    /// transition have none, since they are given their pictures.
    pub layers: Vec<Option<String>>,
    /// How the loop's warps interpolate the history.
    pub sampling: Sampling,
    /// Whether any stage reads the sound's spectrum, its waveform and its raw bins.
    pub sound_parts: ShapeParts,
    /// The transition into it: its own `fade`, or else the setlist's.
    pub fade: Fade,
    /// The index of that fade's transition among the setlist's. `None` for a dissolve.
    pub transition: Option<usize>,
    /// How long the autopilot stays: its own `hold`, or else the setlist's.
    pub hold: Option<TimeSpan>,
    /// The addresses of its stages' parameters, and of its own modulations' depths.
    pub addresses: Addresses,
    /// Its own, and those of the setlist that reach something while it plays.
    pub modulations: Vec<Modulation>,
    /// What the macros move in this scene.
    pub macros: Vec<MacroTarget>,
    /// Its modulations of the master bus, each with its address there in place of a `target`.
    pub(crate) bus_modulations: Vec<(String, Modulation)>,
    /// What the macros move in the master bus while it plays.
    pub(crate) bus_macros: Vec<BusMacroTarget>,
    /// In lower case.
    pub tags: Vec<String>,
    /// How often the autopilot's shuffle plays it, against a scene of weight 1.
    pub weight: f64,
    /// How far it takes the night's palette, from 0 to 1.
    pub recolor: f64,
    /// The snapshots that its file has, by number.
    pub snapshots: BTreeMap<u8, Snapshot>,
    /// The index of the item of the setlist's `scenes` that is this scene, or that includes it.
    pub(super) item: usize,
    /// The file that it is written in, unless that is the setlist's own.
    pub included_from: Option<String>,
}

/// All that the files say about one scene. Each map comes with the folder that its paths are relative to.
pub struct SceneNodes<'a> {
    pub fields: Fields<'a>,
    pub folder: &'a Path,
    /// The `include` items that bring it, innermost first.
    pub includes: Vec<(Fields<'a>, &'a Path)>,
    /// The top level of the setlist, and then of each file down to the scene's own.
    pub tops: Vec<(&'a Fields<'a>, &'a Path)>,
    /// `Scene::item`, and that item.
    pub item: (usize, Node<'a>),
    pub included_from: Option<String>,
}

impl<'a> SceneNodes<'a> {
    /// The maps that may give a key, strongest first: the includes, the scene, and then this many top levels.
    fn maps(&self, tops: usize) -> impl Iterator<Item = (&Fields<'a>, &'a Path)> {
        let includes = self.includes.iter().rev().map(|(item, folder)| (item, *folder));
        includes.chain([(&self.fields, self.folder)]).chain(self.tops.iter().copied().take(tops))
    }

    fn get(&self, key: &str, tops: usize) -> Option<(&Node<'a>, &'a Path)> {
        self.maps(tops).find_map(|(fields, folder)| Some((fields.get(key)?, folder)))
    }
}

/// Collects a setlist's transitions. All scenes that take their `fade` from one place share one.
#[derive(Default)]
pub struct Transitions<'a>(Vec<(Node<'a>, Scene)>);

impl<'a> Transitions<'a> {
    /// The index of the transition that a `fade` names.
    pub fn of_fade(&mut self, fade: &Node<'a>, loader: &mut StageLoader) -> Result<Option<usize>> {
        let is_dissolve =
            |node: &Node| !node.is_map() && node.text().is_ok_and(|name| name.eq_ignore_ascii_case(DISSOLVE));
        let Some(node) = fade.find("transition").filter(|node| !is_dissolve(node)) else { return Ok(None) };
        if !self.0.iter().any(|(known, _)| known.is(&node)) {
            let stage = Stage::read(&node, (ChainOwner::Transition, Chain::Post), loader)?;
            let name = format!("transition {}: {}", self.0.len() + 1, stage.id);
            self.0.push((node.clone(), Scene::of_given_pictures(name, vec![stage])));
        }
        Ok(self.0.iter().position(|(known, _)| known.is(&node)))
    }

    pub fn into_scenes(self) -> Vec<Scene> {
        self.0.into_iter().map(|(_, scene)| scene).collect()
    }
}

/// How the loop's warps interpolate between the history's pixels.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Sampling {
    /// Softens the picture a little in every tick.
    #[default]
    Bilinear,
    /// Bicubic, which keeps detail sharp.
    CatmullRom,
}

pub fn keys() -> Vec<Key> {
    [&KEYS[..1], &CHAINS, &KEYS[1..]].concat()
}

/// A layer also takes the parameters of its layer stage.
pub fn layer_keys() -> Vec<Key> {
    [&[key("name", "The layer's name in addresses.", text)][..], &CHAINS].concat()
}

/// Checks a scene's keys.
pub fn fields<'a>(node: &Node<'a>) -> Result<Fields<'a>> {
    node.fields("a scene", &keys())
}

impl Scene {
    pub(super) fn read<'a>(
        nodes: &SceneNodes<'a>,
        master: &[Stage],
        transitions: &mut Transitions<'a>,
        loader: &mut StageLoader,
    ) -> Result<Self> {
        let fields = &nodes.fields;
        let name = fields.required("name")?.text()?;
        loader.layers.clear();
        loader.assets.folder = nodes.folder.into();
        let mut reader = ChainReader { stages: Vec::new(), loader };
        let layers = match fields.get("layers") {
            Some(layers) => reader.read_layers(layers, fields)?,
            None => reader.read_feedback(fields, 0, "inject".into()).map(|()| vec![None])?,
        };
        reader.read_chain(fields, ChainOwner::Scene, Chain::Post)?;
        let mut scene = Self { layers, ..Self::with_stages(name, [&reader.stages, master].concat()) };
        if let Some((fade, folder)) = nodes.get("fade", usize::MAX) {
            loader.assets.folder = folder.into();
            (scene.fade, scene.transition) = (Fade::read(fade)?, transitions.of_fade(fade, loader)?);
        }
        for (fields, _) in nodes.maps(0) {
            scene.tags.extend(fields.each("tags", read_address_part)?.iter().map(|tag| tag.to_lowercase()));
        }
        let weight = nodes.get("weight", 0).map(|(weight, _)| weight.number_in(0.0..=100.0));
        Ok(Self {
            sampling: fields.optional("sampling", |node| node.one_of(&SAMPLINGS))?.unwrap_or_default(),
            // An included file's top-level `hold` would switch this setlist's autopilot on.
            hold: nodes.get("hold", 1).map(|(hold, _)| timing::read_span(hold, 0.01)).transpose()?,
            weight: weight.transpose()?.unwrap_or(1.0),
            recolor: fields.optional("recolor", |node| node.number_in(0.0..=1.0))?.unwrap_or(1.0),
            item: nodes.item.0,
            included_from: nodes.included_from.clone(),
            ..scene
        })
    }

    fn with_stages(name: String, stages: Vec<Stage>) -> Self {
        Self {
            address_part: fit_to_address(&name),
            name,
            sound_parts: stages.iter().fold(ShapeParts::default(), |all, stage| all.union(stage.effect.sound_parts())),
            addresses: stage_addresses(&stages),
            stages,
            ..Self::default()
        }
    }

    /// The master bus or a transition. Only its master stages have addresses.
    pub(super) fn of_given_pictures(name: String, stages: Vec<Stage>) -> Self {
        let mut scene = Self::with_stages(name, stages);
        scene.addresses.retain(|address, _| address.starts_with(MASTER_FX));
        scene
    }

    /// Whether it is the master bus or a transition, which work on finished pictures and keep no history.
    pub fn takes_pictures(&self) -> bool {
        self.layers.is_empty()
    }

    /// Whether it is one of a setlist's `transitions`.
    pub fn is_transition(&self) -> bool {
        self.stages[0].owner == ChainOwner::Transition
    }

    /// How many of `stages` come before the master chain.
    pub fn own_stage_count(&self) -> usize {
        self.stages.partition_point(|stage| stage.owner != ChainOwner::Master)
    }

    /// Its chains in the order in which they act, with names like `loop`, `<layer>/loop` and `master`. Edits use these
    /// names.
    pub fn chains(&self) -> Vec<(String, ChainOwner, Chain)> {
        let mut chains = Vec::new();
        for (layer, name) in self.layers.iter().enumerate() {
            let prefix = name.as_ref().map_or(String::new(), |name| format!("{name}/"));
            let own = Chain::NAMED.into_iter().filter(|(_, chain)| name.is_some() || *chain != Chain::Post);
            chains.extend(own.map(|(key, chain)| (format!("{prefix}{key}"), ChainOwner::Layer(layer), chain)));
        }
        chains.push(("post".into(), ChainOwner::Scene, Chain::Post));
        chains.push((MASTER_CHAIN.into(), ChainOwner::Master, Chain::Post));
        chains
    }

    /// For each layer, the layer of `before` whose history it inherits: the one of the same name, or else the lowest
    /// that is unclaimed. `None` if none is left.
    pub fn inherited_layers(&self, before: &Self) -> Vec<Option<usize>> {
        let mut unclaimed = (0..before.layers.len()).filter(|layer| !self.layers.contains(&before.layers[*layer]));
        let namesake = |name| before.layers.iter().position(|other| other == name);
        self.layers.iter().map(|name| namesake(name).or_else(|| unclaimed.next())).collect()
    }

    /// A hash of all that compiling depends on. Scenes with the same one differ at most in their parameters' numbers.
    pub fn structure_digest(&self) -> u64 {
        let shape = |stage: &Stage| {
            let texts = stage.values.iter().map(|value| match value {
                ParamValue::Text(text) => (text.as_str(), false),
                ParamValue::Layer(name) => (name.as_str(), true),
                _ => ("", false),
            });
            let place = (stage.owner, stage.chain as u8, stage.looped);
            digest((&stage.id, place, &stage.effect.file, stage.digest, texts.collect::<Vec<_>>()))
        };
        digest((self.stages.iter().map(shape).collect::<Vec<_>>(), self.sampling as u8))
    }
}

fn stage_addresses(stages: &[Stage]) -> Addresses {
    let mut addresses = Addresses::new();
    for (index, stage) in stages.iter().enumerate() {
        for (param, declared) in stage.effect.params.iter().enumerate() {
            let address = format!("{}/{}", stage.address(), declared.name);
            let target = ParamRef { stage: Some(index), ..ParamRef::stageless(param) };
            // A parameter that names a file has no address, so that no message from outside can open one.
            if !declared.kind.is_asset() {
                let part = |(part, name)| (format!("{address}/{name}"), ParamRef { part: Some(part), ..target });
                addresses.extend(declared.parts().iter().enumerate().map(part));
                addresses.insert(address, target);
            }
        }
    }
    addresses
}

/// Reads the setlist's own `post`.
pub(super) fn read_master_chain(top: &Fields, loader: &mut StageLoader) -> Result<Vec<Stage>> {
    let mut reader = ChainReader { stages: Vec::new(), loader };
    reader.read_chain(top, ChainOwner::Master, Chain::Post)?;
    Ok(reader.stages)
}

/// Collects the stages of a scene or of the master chain, and checks that their ids differ.
struct ChainReader<'a> {
    stages: Vec<Stage>,
    loader: &'a mut StageLoader,
}

impl ChainReader<'_> {
    fn add(&mut self, stage: Stage, node: &Node) -> Result<()> {
        let (id, key) = (&stage.id, if stage.is_layer() { "name" } else { "id" });
        if id == "inject" || self.stages.iter().any(|other| other.id == *id) {
            let subject = if stage.owner == ChainOwner::Master { "this `post`" } else { "this scene" };
            let remedy = format!("give this one its own, like `{key}: {id}2`");
            return Err(node.error(format!("{subject} already has a stage `{id}`; {remedy}")));
        } else if self.stages.iter().filter(|stage| stage.is_listed()).count() == MAX_STAGES {
            return Err(node.error(format!("a scene has at most {MAX_STAGES} stages; remove some")));
        }
        self.stages.push(stage);
        Ok(())
    }

    fn read_chain(&mut self, parent: &Fields, owner: ChainOwner, chain: Chain) -> Result<()> {
        let read = |node: &Node| {
            let stage = Stage { looped: chain == Chain::Loop, ..Stage::read(node, (owner, chain), self.loader)? };
            self.add(stage, node)
        };
        read_all(&parent.items(chain.name())?, read).map(drop)
    }

    /// Reads all that goes into one layer's history: `source`, `loop` and `inject`. `inject` is the id for that stage.
    fn read_feedback(&mut self, parent: &Fields, layer: usize, inject: String) -> Result<()> {
        self.read_chain(parent, ChainOwner::Layer(layer), Chain::Source)?;
        self.read_chain(parent, ChainOwner::Layer(layer), Chain::Loop)?;
        let inject = Stage::inject(inject, layer, parent.get("inject"), self.loader)?;
        self.stages.push(Stage { looped: parent.get("loop").is_some(), ..inject });
        Ok(())
    }

    fn read_layers(&mut self, list: &Node, scene: &Fields) -> Result<Vec<Option<String>>> {
        if let Some(chain) = ["source", "loop", "inject"].into_iter().find_map(|key| scene.get(key)) {
            return Err(chain.error(format!("`{}` cannot stand beside `layers`; move it into a layer", chain.key())));
        }
        let nodes = list.items()?;
        if !(1..=MAX_LAYERS).contains(&nodes.len()) {
            return Err(list.error(format!("a scene has from 1 to {MAX_LAYERS} `layers`, not {}", nodes.len())));
        }
        let effect = self.loader.effects.layer()?;
        let params = effect.params.iter().map(|param| param.name.as_str());
        let keys: Vec<_> = layer_keys().into_iter().map(|key| key.name).chain(params).collect();
        let all_fields = nodes.iter().map(|node| node.fields("a layer", &keys)).collect::<Result<Vec<_>>>()?;
        // A layer may read those above it, so all names come first.
        let name = |(number, fields): (usize, &Fields)| {
            Ok(fields.optional("name", read_address_part)?.unwrap_or_else(|| format!("layer{number}")))
        };
        let names = (1..).zip(&all_fields).map(name).collect::<Result<Vec<_>>>()?;
        self.loader.layers.clone_from(&names);
        for (layer, ((node, fields), name)) in nodes.iter().zip(all_fields).zip(&names).enumerate() {
            self.read_feedback(&fields, layer, format!("{name}/inject"))?;
            self.read_chain(&fields, ChainOwner::Layer(layer), Chain::Post)?;
            let stage = Stage::with_defaults(name.clone(), (ChainOwner::Layer(layer), Chain::Post), effect.clone());
            let stage = stage.with_settings(node, &fields, self.loader)?;
            self.add(stage, node)?;
        }
        Ok(names.into_iter().map(Some).collect())
    }
}
