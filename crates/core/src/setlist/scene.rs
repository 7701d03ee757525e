//! A scene: its layers and chains of stages, and how they are read.

use anyhow::Result;

use super::{
    Addresses, ChainOwner, Modulation, ParamRef, Stage,
    address::read_address_part,
    modulation::{self, MacroTarget},
    stage::StageLoader,
    timing::{self, Fade},
};
use crate::{
    analysis::ShapeParts,
    command::fit_to_address,
    effect::Chain,
    files::digest,
    param::ParamValue,
    time::TimeSpan,
    yaml::{
        Fields, Node, read_all,
        schema::{Key, defined, key, list, names_of, text},
    },
};

const CHAINS: [Key; 4] = [
    key("source", "Stages that draw afresh in every tick.", || defined("chain")),
    key("loop", "Stages that act on all that was drawn before.", || defined("chain")),
    key("inject", "How the source is laid into the history.", || defined("inject")),
    key("post", "Stages that act on what is shown, and are not fed back.", || defined("chain")),
];
const KEYS: [Key; 7] = [
    key("name", "What `/scene/go` calls it.", text),
    modulation::KEY,
    key("macros", "What each shared knob turns in this scene.", modulation::macros_schema),
    key("sampling", "How the loop's warps read between pixels.", || names_of(&SAMPLINGS)),
    timing::FADE,
    timing::HOLD,
    key("layers", "Several histories in place of one, bottom first.", || list(defined("layer"))),
];
const SAMPLINGS: [(&str, Sampling); 2] = [("bilinear", Sampling::Bilinear), ("catmull_rom", Sampling::CatmullRom)];
/// What `Scene::chains` calls the master chain.
pub const MASTER_CHAIN: &str = "master";
const MAX_STAGES: usize = 128;
const MAX_LAYERS: usize = 16;

/// A loaded scene. It includes a copy of the setlist's master chain.
pub struct Scene {
    /// Unique in its setlist.
    pub name: String,
    /// The name as it is written in `/scenes/<scene>/…`.
    pub(super) address_part: String,
    /// In the order in which they act. Each layer has its `source`, its `loop` with `inject` last and, if it is named,
    /// its `post` and its layer stage. Then come the scene's `post` and the master chain.
    pub stages: Vec<Stage>,
    /// The layers' names, bottom first. A scene without `layers` has one layer, with no name.
    pub layers: Vec<Option<String>>,
    /// How the loop's warps interpolate the history.
    pub sampling: Sampling,
    /// Whether any stage reads the sound's spectrum, its waveform and its raw bins.
    pub sound_parts: ShapeParts,
    /// The transition into it: its own `fade`, or else the setlist's.
    pub fade: Fade,
    /// How long the autopilot stays: its own `hold`, or else the setlist's.
    pub hold: Option<TimeSpan>,
    /// The addresses of its stages' parameters, and of its own modulations' depths.
    pub addresses: Addresses,
    /// Its own, and those of the setlist that reach something while it plays.
    pub modulations: Vec<Modulation>,
    /// What the macros move in this scene.
    pub macros: Vec<MacroTarget>,
}

/// How the loop's warps interpolate between the history's pixels.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sampling {
    /// Softens the picture a little in every tick.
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
    /// `top` is the setlist's top level, which has the default `fade` and `hold`.
    pub(super) fn read(node: &Node, top: &Fields, master: &[Stage], loader: &mut StageLoader) -> Result<Self> {
        let fields = fields(node)?;
        let name = fields.required("name")?.text()?;
        loader.layers.clear();
        let mut reader = ChainReader { stages: Vec::new(), loader };
        let layers = match fields.get("layers") {
            Some(layers) => reader.read_layers(layers, &fields)?,
            None => reader.read_feedback(&fields, 0, "inject".into()).map(|()| vec![None])?,
        };
        reader.read_chain(&fields, ChainOwner::Scene, Chain::Post)?;
        let stages = [&reader.stages, master].concat();
        Ok(Self {
            address_part: fit_to_address(&name),
            name,
            layers,
            sampling: fields.optional("sampling", |node| node.one_of(&SAMPLINGS))?.unwrap_or(Sampling::Bilinear),
            fade: fields.get("fade").or(top.get("fade")).map_or(Ok(Fade::CUT), Fade::read)?,
            hold: fields.get("hold").or(top.get("hold")).map(|hold| timing::read_span(hold, 0.01)).transpose()?,
            sound_parts: stages.iter().fold(ShapeParts::default(), |all, stage| all.union(stage.effect.sound_parts())),
            addresses: stage_addresses(&stages),
            stages,
            modulations: Vec::new(),
            macros: Vec::new(),
        })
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
