//! A scene and its chains.

use anyhow::Result;

use super::{
    Addresses, Modulation, Sources, Stage, address,
    modulation::MacroTarget,
    read_all,
    timing::{self, Fade},
};
use crate::{
    command::fits_address,
    effect::Chain,
    time::Span,
    yaml::{Fields, Node},
};

const KEYS: [&str; 11] =
    ["name", "source", "loop", "inject", "post", "modulate", "macros", "sampling", "fade", "hold", "layers"];
const MOST_STAGES: usize = 128;

pub struct Scene {
    pub name: String,
    /// In the order in which they act: `source`, `loop`, `inject` as the last of the loop, `post`.
    pub stages: Vec<Stage>,
    /// Whether the scene has a `loop`, and so a memory.
    pub looped: bool,
    pub sampling: Sampling,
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

pub fn fields<'a>(node: &Node<'a>) -> Result<Fields<'a>> {
    node.fields("a scene", &KEYS)
}

impl Scene {
    /// `top` is the setlist, whose `fade` and `hold` serve a scene that has none.
    pub(super) fn read(node: &Node, top: &Fields, sources: &mut Sources) -> Result<Self> {
        let fields = fields(node)?;
        fields.refuse_unbuilt(&["layers"])?;
        let name = fields.required("name")?.text()?;

        let mut stages: Vec<Stage> = Vec::new();
        for (key, chain) in Chain::NAMED {
            read_all(&fields.items(key)?, |node| {
                let stage = Stage::read(node, chain, sources)?;
                if stage.id == "inject" || stages.iter().any(|other| other.id == stage.id) {
                    let id = &stage.id;
                    return Err(node.error(format!(
                        "this scene already has a stage `{id}`; give this one its own, like `id: {id}2`"
                    )));
                }
                if stages.len() == MOST_STAGES {
                    return Err(node.error(format!("a scene has at most {MOST_STAGES} stages; remove some")));
                }
                stages.push(stage);
                Ok(())
            })?;
            if chain == Chain::Loop {
                stages.push(Stage::inject(fields.get("inject"), sources)?);
            }
        }
        let samplings = [("bilinear", Sampling::Bilinear), ("catmull_rom", Sampling::CatmullRom)];
        Ok(Self {
            name,
            looped: fields.get("loop").is_some(),
            sampling: fields.optional("sampling", |node| node.one_of(&samplings))?.unwrap_or(Sampling::Bilinear),
            fade: fields.get("fade").or(top.get("fade")).map_or(Ok(Fade::CUT), Fade::read)?,
            hold: fields.get("hold").or(top.get("hold")).map(|hold| timing::span(hold, 0.01)).transpose()?,
            addresses: address::of_stages(&stages),
            stages,
            modulations: Vec::new(),
            macros: Vec::new(),
        })
    }

    /// The stage that goes on as `stage` in another version of this scene.
    pub fn same_stage(&self, stage: &Stage) -> Option<usize> {
        let shape = |stage: &Stage| {
            (stage.effect.file.clone(), stage.effect.params.len(), stage.effect.floats(), stage.effect.buffers.len())
        };
        self.stages.iter().position(|own| own.id == stage.id && shape(own) == shape(stage))
    }

    /// The name as it stands in `/scenes/<scene>/…`.
    pub fn address_part(&self) -> String {
        self.name.replace(|character| !fits_address(character), "_")
    }
}
