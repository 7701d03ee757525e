//! A scene and its chains.

use anyhow::Result;

use super::{
    Addresses, Home, Modulation, Stage, Target,
    address::address_part,
    modulation::{self, MacroTarget},
    stage::Sources,
    timing::{self, Fade},
};
use crate::{
    command::fit_to_address,
    effect::Chain,
    files::digest,
    param::Value,
    time::Span,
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
/// What `Scene::chains` calls the setlist's own `post`.
pub const MASTER_CHAIN: &str = "master";
const MAX_STAGES: usize = 128;
const MAX_LAYERS: usize = 16;

pub struct Scene {
    pub name: String,
    /// In the order in which they act. Each layer has its `source`, its `loop` with `inject` last, and if it is named
    /// its `post` and its own stage. Then come the scene's `post` and the setlist's.
    pub stages: Vec<Stage>,
    /// Their names, bottom first. The only one of a scene without `layers` has none.
    pub layers: Vec<Option<String>>,
    pub sampling: Sampling,
    /// As `Effect::hears`, of any of its stages.
    pub hears: [bool; 3],
    pub fade: Fade,
    /// How long the autopilot stays.
    pub hold: Option<Span>,
    pub addresses: Addresses,
    /// The scene's own, and those of the setlist that reach something here.
    pub modulations: Vec<Modulation>,
    pub macros: Vec<MacroTarget>,
}

/// How the loop's warps read between the history's pixels.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sampling {
    Bilinear,
    CatmullRom,
}

pub fn keys() -> Vec<Key> {
    [&KEYS[..1], &CHAINS, &KEYS[1..]].concat()
}

/// Beside these stand the parameters of the layer's own stage.
pub fn layer_keys() -> Vec<Key> {
    [&[key("name", "The layer's name in addresses.", text)][..], &CHAINS].concat()
}

pub fn fields<'a>(node: &Node<'a>) -> Result<Fields<'a>> {
    node.fields("a scene", &keys())
}

pub fn either(these: [bool; 3], those: [bool; 3]) -> [bool; 3] {
    std::array::from_fn(|part| these[part] || those[part])
}

impl Scene {
    /// `top` is the setlist, whose `fade` and `hold` serve a scene that has none.
    pub(super) fn read(node: &Node, top: &Fields, master: &[Stage], sources: &mut Sources) -> Result<Self> {
        let fields = fields(node)?;
        let name = fields.required("name")?.text()?;
        let mut reader = Reader { stages: Vec::new(), sources };
        let layers = match fields.get("layers") {
            Some(layers) => reader.layers(layers, &fields)?,
            None => reader.feedback(&fields, 0, "inject".into()).map(|()| vec![None])?,
        };
        reader.chain(&fields, Home::Scene, Chain::Post)?;
        let stages = [&reader.stages, master].concat();
        Ok(Self {
            name,
            layers,
            sampling: fields.optional("sampling", |node| node.one_of(&SAMPLINGS))?.unwrap_or(Sampling::Bilinear),
            fade: fields.get("fade").or(top.get("fade")).map_or(Ok(Fade::CUT), Fade::read)?,
            hold: fields.get("hold").or(top.get("hold")).map(|hold| timing::span(hold, 0.01)).transpose()?,
            hears: stages.iter().map(|stage| stage.effect.hears()).fold([false; 3], either),
            addresses: of_stages(&stages),
            stages,
            modulations: Vec::new(),
            macros: Vec::new(),
        })
    }

    /// How many stages come before those of the setlist's `post`.
    pub fn own_stages(&self) -> usize {
        self.stages.partition_point(|stage| stage.home != Home::Master)
    }

    /// Its chains in the order in which they act, with names like `loop`, `<layer>/loop` and `master`.
    pub fn chains(&self) -> Vec<(String, Home, Chain)> {
        let mut chains = Vec::new();
        for (layer, name) in self.layers.iter().enumerate() {
            let prefix = name.as_ref().map_or(String::new(), |name| format!("{name}/"));
            let own = Chain::NAMED.into_iter().filter(|(_, chain)| name.is_some() || *chain != Chain::Post);
            chains.extend(own.map(|(key, chain)| (format!("{prefix}{key}"), Home::Layer(layer), chain)));
        }
        chains.extend([("post".into(), Home::Scene, Chain::Post), (MASTER_CHAIN.into(), Home::Master, Chain::Post)]);
        chains
    }

    /// For each layer, the one of `before` whose history it takes: that of the same name, or else the lowest that is left.
    pub fn heirs(&self, before: &Self) -> Vec<Option<usize>> {
        let mut left = (0..before.layers.len()).filter(|layer| !self.layers.contains(&before.layers[*layer]));
        self.layers
            .iter()
            .map(|name| before.layers.iter().position(|other| other == name).or_else(|| left.next()))
            .collect()
    }

    /// Scenes of one shape compile to the same. They may differ in their numbers.
    pub fn shape(&self) -> u64 {
        let shape = |stage: &Stage| {
            let named = stage.values.iter().map(|value| if let Value::Text(text) = value { text.as_str() } else { "" });
            let place = (stage.home, stage.chain as u8, stage.looped);
            digest((&stage.id, place, &stage.effect.file, stage.digest, named.collect::<Vec<_>>()))
        };
        digest((self.stages.iter().map(shape).collect::<Vec<_>>(), self.sampling as u8))
    }

    /// The name as it stands in `/scenes/<scene>/…`.
    pub fn address_part(&self) -> String {
        fit_to_address(&self.name)
    }
}

fn of_stages(stages: &[Stage]) -> Addresses {
    let mut addresses = Addresses::new();
    for (index, stage) in stages.iter().enumerate() {
        for (param, declared) in stage.effect.params.iter().enumerate() {
            let address = format!("{}/{}", stage.address(), declared.name);
            let target = Target { stage: Some(index), ..Target::outside(param) };
            // Nothing from outside may name a file.
            if !declared.kind.is_asset() {
                let part = |(part, name)| (format!("{address}/{name}"), Target { part: Some(part), ..target });
                addresses.extend(declared.parts().iter().enumerate().map(part));
                addresses.insert(address, target);
            }
        }
    }
    addresses
}

/// The setlist's own `post`.
pub(super) fn master(top: &Fields, sources: &mut Sources) -> Result<Vec<Stage>> {
    let mut reader = Reader { stages: Vec::new(), sources };
    reader.chain(top, Home::Master, Chain::Post)?;
    Ok(reader.stages)
}

/// Gathers stages whose ids differ.
struct Reader<'a> {
    stages: Vec<Stage>,
    sources: &'a mut Sources,
}

impl Reader<'_> {
    fn add(&mut self, stage: Stage, node: &Node) -> Result<()> {
        let (id, key) = (&stage.id, if stage.is_layer() { "name" } else { "id" });
        if id == "inject" || self.stages.iter().any(|other| other.id == *id) {
            let holder = if stage.home == Home::Master { "this `post`" } else { "this scene" };
            return Err(
                node.error(format!("{holder} already has a stage `{id}`; give this one its own, like `{key}: {id}2`"))
            );
        } else if self.stages.iter().filter(|stage| stage.is_listed()).count() == MAX_STAGES {
            return Err(node.error(format!("a scene has at most {MAX_STAGES} stages; remove some")));
        }
        self.stages.push(stage);
        Ok(())
    }

    fn chain(&mut self, holder: &Fields, home: Home, chain: Chain) -> Result<()> {
        let read = |node: &Node| {
            let stage = Stage { looped: chain == Chain::Loop, ..Stage::read(node, (home, chain), self.sources)? };
            self.add(stage, node)
        };
        read_all(&holder.items(chain.name())?, read).map(drop)
    }

    /// All that ends in one history.
    fn feedback(&mut self, holder: &Fields, layer: usize, inject: String) -> Result<()> {
        self.chain(holder, Home::Layer(layer), Chain::Source)?;
        self.chain(holder, Home::Layer(layer), Chain::Loop)?;
        let inject = Stage::inject(inject, layer, holder.get("inject"), self.sources)?;
        self.stages.push(Stage { looped: holder.get("loop").is_some(), ..inject });
        Ok(())
    }

    fn layers(&mut self, list: &Node, scene: &Fields) -> Result<Vec<Option<String>>> {
        if let Some(beside) = ["source", "loop", "inject"].into_iter().find_map(|key| scene.get(key)) {
            return Err(beside.error(format!("`{}` cannot stand beside `layers`; move it into a layer", beside.key())));
        }
        let (nodes, mut names) = (list.items()?, Vec::new());
        if !(1..=MAX_LAYERS).contains(&nodes.len()) {
            return Err(list.error(format!("a scene has from 1 to {MAX_LAYERS} `layers`, not {}", nodes.len())));
        }
        let own = self.sources.effects.layer()?;
        let params = own.params.iter().map(|param| param.name.as_str());
        let keys: Vec<_> = layer_keys().into_iter().map(|key| key.name).chain(params).collect();
        for (layer, node) in nodes.iter().enumerate() {
            let fields = node.fields("a layer", &keys)?;
            let name = fields.optional("name", |name| address_part(&name.text()?, name))?;
            let name = name.unwrap_or_else(|| format!("layer{}", layer + 1));
            self.feedback(&fields, layer, format!("{name}/inject"))?;
            self.chain(&fields, Home::Layer(layer), Chain::Post)?;
            let stage = Stage::layer(name.clone(), layer, node, &fields, self.sources)?;
            self.add(stage, node)?;
            names.push(Some(name));
        }
        Ok(names)
    }
}
