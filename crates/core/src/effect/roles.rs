//! The parameters that mean something to the program itself, and the editor that the page shows for an effect.
//!
//! This is the only place that knows a parameter or an effect by its name. Names are resolved once, at load.

use std::sync::Arc;

use anyhow::{Error, Result};
use serde::Serialize;

use super::passes::{Buffer, BufferFormat, Storage};
use crate::{
    param::{Param, ParamKind},
    random::random_unit,
    yaml::{Fields, Node},
};

/// What an effect's parameters mean to the program. Each number is an index into `Effect::params`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Roles {
    /// The switch that turns the stage off.
    pub enabled: usize,
    /// How much the stage acts, from 0 to 1.
    pub mix: usize,
    /// The image that limits where the stage acts.
    pub mask: usize,
    /// The file without which an embedded effect has nothing to show.
    pub file: Option<usize>,
    /// The trigger that restarts a simulation.
    pub reset: Option<usize>,
    /// A warp's `edge` parameter, and the index of its choice `wrap`.
    pub edge_wrap: Option<(usize, usize)>,
    /// `None` unless the effect has a parameter of type `video`.
    pub(crate) clip: Option<ClipRoles>,
    /// `None` unless the header has `bank`.
    pub bank: Option<BankRoles>,
    /// `None` unless the effect has a bank of videos.
    pub(crate) transport: Option<TransportRoles>,
    /// `None` unless the effect has a bank of presets.
    pub visualiser: Option<VisualiserRoles>,
    /// `None` unless the header has `lettering`.
    pub lettering: Option<LetteringRoles>,
    /// `None` unless the header has `bank` or `lettering`.
    pub(crate) fade: Option<FadeRoles>,
    /// `None` unless the header has `placed`.
    pub(crate) placement: Option<PlacementRoles>,
    /// `None` unless the header has `pointer` or `handle`.
    pub position: Option<PositionRoles>,
    /// `None` unless the header has `takes_paint`.
    pub(crate) paint: Option<PaintRoles>,
    /// The angle that turns the hue.
    pub(crate) hue: Option<usize>,
    /// The editor that the page shows above the stage's faders.
    pub editor: Option<StageEditor>,
}

/// The parameters that move a clip's playhead. The header's `clip` names them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ClipRoles {
    /// Multiplies the playback speed. Without it the speed is 1.
    pub speed: Option<usize>,
    /// The beats that one loop of the clip takes. At 0, or without it, the clip keeps its own length.
    pub beats: Option<usize>,
    /// Goes back to the first frame in each tick where it is not 0.
    pub restart: Option<usize>,
}

/// The parameters of a bank of clips or presets.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BankRoles {
    /// Names the files.
    pub file: usize,
    /// Chooses among them.
    pub clip: usize,
    steps: [(usize, BankStep); 3],
}

/// What one of a bank's triggers chooses.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum BankStep {
    Next,
    Previous,
    /// Any clip but the chosen one.
    Random,
}

impl BankStep {
    /// The index that it chooses after `index`, among `count` that is above 0. `seed` decides a random step.
    pub fn from(self, index: usize, count: usize, seed: u64) -> usize {
        let steps = match self {
            Self::Next => 1,
            Self::Previous => count - 1,
            Self::Random => 1 + (random_unit(seed) * (count - 1) as f64) as usize,
        };
        (index + steps) % count
    }
}

impl BankRoles {
    /// What the parameter chooses, if it is one of the bank's triggers.
    pub(crate) fn step(&self, param: usize) -> Option<BankStep> {
        self.steps.iter().find(|(trigger, _)| *trigger == param).map(|(_, step)| *step)
    }
}

/// The parameters of the common part `transport`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TransportRoles {
    pub play: usize,
    /// `in` and `out`.
    pub span: [usize; 2],
    pub position: usize,
    pub then: usize,
    pub carry_on: usize,
    pub premultiplied: usize,
    pub fps: usize,
}

/// The parameters of the common part `visualiser`, and the two buffers that go with it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct VisualiserRoles {
    /// The buffer, not the parameter, into which the preset draws its picture.
    pub shown: usize,
    /// The buffer that holds `Image::Input`.
    pub fed: usize,
    pub(crate) speed: usize,
    pub(crate) rate: usize,
    pub(crate) seed: usize,
    pub(crate) fade: usize,
    /// In the order of the members of `Knobs`.
    pub(crate) knobs: [usize; 6],
}

/// The parameters that decide the shapes of a text's letters.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LetteringRoles {
    /// Holds the words.
    pub text: usize,
    pub(crate) align: usize,
    pub(crate) tracking: usize,
    pub(crate) outline: usize,
}

/// The fade from one clip or text to the next.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FadeRoles {
    /// The parameter that gives its length.
    pub seconds: usize,
    /// The variable, not the parameter, that tells the shader how far it has come.
    pub arrival: usize,
}

/// The parameters that decide how large a `placed` picture is drawn.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PlacementRoles {
    pub fit: usize,
    pub scale: usize,
}

/// The position that a finger or the mouse moves.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PositionRoles {
    /// The header's `handle`, or the first two of its `pointer`.
    pub xy: [usize; 2],
    /// The switch that makes them a place on the screen, from which the renderer traces them to the stage's picture.
    pub on_screen: usize,
}

/// The variables, not the parameters, that tell a stage what the brushes before it are doing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PaintRoles {
    pub painting: usize,
    pub touched: usize,
}

/// The keys of the parts of shaders/lib/common.yaml that are added to a header.
pub(super) struct CommonParts(pub Vec<&'static str>);

impl CommonParts {
    pub fn read(header: &Fields) -> Result<Self> {
        let is_on = |key| Ok::<_, Error>(header.optional(key, Node::switch)?.unwrap_or(false));
        let (bank, lettering) = (is_on("bank")?, is_on("lettering")?);
        let file_type = header.get("params").and_then(|params| params.find("file")?.find("type")?.text().ok());
        let is_bank_of = |kind: &str| bank && file_type.as_ref().is_some_and(|name| name.eq_ignore_ascii_case(kind));
        let (visualiser, bank) = (is_bank_of("presets"), bank && !is_bank_of("presets"));
        let parts = [
            ("every", true),
            ("placed", is_on("placed")?),
            ("perspective", is_on("perspective")?),
            ("bank", bank),
            ("transport", is_bank_of("video")),
            ("visualiser", visualiser),
            ("lettering", lettering),
            ("fade", bank || lettering),
            ("position", header.get("pointer").or(header.get("handle")).is_some()),
            ("takes_paint", is_on("takes_paint")?),
            ("simulation", header.get("steps").is_some()),
        ];
        Ok(Self(parts.into_iter().filter(|(_, is_added)| *is_added).map(|(key, _)| key).collect()))
    }

    pub fn has(&self, key: &str) -> bool {
        self.0.contains(&key)
    }
}

/// A special editor in the page. It serializes as the header spells it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum StageEditor {
    /// The kernel editor, web/src/fir.js.
    Fir,
}

/// The parameters that web/src/fir.js reads and sets.
#[rustfmt::skip]
const FIR_EDITOR_PARAMS: [&str; 12] = [
    "kernel", "spacing", "persistence", "contrast", "drift", "paused", "single_step", "feed", "start", "stripes_x",
    "stripes_y", "reset",
];

/// The parameter that a transition must have. The engine moves it from its lowest to its highest value.
pub const PROGRESS: &str = "progress";
/// The parameter of the built-in `recolor` stage that the engine fills with `/master/palette`.
pub const RECOLOR_PALETTE: &str = "palette";

impl Roles {
    /// Whether the parameter is a bank's `clip` or `position`, which moves the playhead each time that it is set.
    pub(crate) fn restarts_clip(&self, param: usize) -> bool {
        self.bank.is_some_and(|bank| bank.clip == param) || self.transport.is_some_and(|roles| roles.position == param)
    }

    /// `params` are the header's own and those of its common `parts`. `variables` are the names of all its variables.
    pub(super) fn read(
        effect_name: &str,
        header: &Fields,
        params: &[Arc<Param>],
        (variables, buffers): (&[String], &[Buffer]),
        parts: &CommonParts,
        pointer: Option<[usize; 3]>,
    ) -> Result<Self> {
        let names: Vec<_> = params.iter().map(|param| param.name.as_str()).collect();
        let find = |name: &str| names.iter().position(|known| *known == name);
        let common = |name: &str| find(name).expect("shaders/lib/common.yaml declares it");
        // The parameter that the header's `key` acts on.
        let subject = |key: &str, name: &str, types: &[&str]| {
            let Some(node) = header.get(key).filter(|_| parts.has(key)) else { return Ok(None) };
            let error = || node.error(format!("`{key}` needs a parameter `{name}` of type `{}`", types.join("` or `")));
            find(name).filter(|param| types.contains(&params[*param].kind.name())).ok_or_else(error).map(Some)
        };
        let edge_wrap = |edge: usize| Some((edge, params[edge].choices()?.iter().position(|name| name == "wrap")?));

        let has_video = params.iter().any(|param| matches!(param.kind, ParamKind::Video));
        let clip = match header.get("clip") {
            Some(node) if has_video => Some(read_clip(node, params, &names)?),
            Some(node) => return Err(node.error("`clip` needs a parameter of type `video`; add one, or remove `clip`")),
            None => {
                has_video.then(|| ClipRoles { speed: find("speed"), beats: find("beats"), restart: find("restart") })
            }
        };
        let handle =
            header.optional("handle", |node| match node.list(|name| number_param(name, params, &names))?[..] {
                _ if pointer.is_some() => Err(node.error("an effect has either `pointer` or `handle`; remove one")),
                [x, y] => Ok([x, y]),
                _ => Err(node.error("`handle` names two parameters: x and y")),
            })?;
        let position = handle.or(pointer.map(|[x, y, _]| [x, y]));
        let variable = |name: &str| variables.iter().position(|known| known == name);
        let paint = variable("painting").zip(variable("touched")).filter(|_| parts.has("takes_paint"));
        let implied_hue = find("hue").filter(|hue| params[*hue].unit == "degrees");
        // Users' copies of fir.wgsl from 0.1.0 have no `editor` key.
        let implied_editor = (effect_name == "fir" && find("single_step").is_some()).then_some(StageEditor::Fir);
        let is_visualiser = parts.has("visualiser");
        let bank = if is_visualiser { find("file") } else { subject("bank", "file", &["video", "image", "presets"])? };
        let picture = |name: &str| {
            let is_plain = |storage: &Storage| {
                matches!(storage, Storage::Texture { format: BufferFormat::Unorm8, layers: None, .. })
            };
            let found = buffers.iter().position(|buffer| buffer.name == name && is_plain(&buffer.storage));
            let error = |bank: &Node| bank.error(format!("a bank of presets needs a buffer `{name}` in `rgba8`"));
            found.ok_or_else(|| header.required("bank").map_or_else(|error| error, error))
        };
        let visualiser = is_visualiser.then(|| {
            Ok::<_, Error>(VisualiserRoles {
                shown: picture("shown")?,
                fed: picture("fed")?,
                speed: common("speed"),
                rate: common("rate"),
                seed: common("seed"),
                fade: common("fade"),
                knobs: ["reactivity", "zoom", "rotation", "warp", "decay", "feed"].map(common),
            })
        });
        Ok(Self {
            enabled: common("enabled"),
            mix: common("mix"),
            mask: common("mask"),
            file: find("file"),
            reset: header.get("steps").and(find("reset")),
            edge_wrap: find("edge").filter(|_| parts.has("warp")).and_then(edge_wrap),
            clip,
            bank: bank.map(|file| BankRoles {
                file,
                clip: common(if is_visualiser { "preset" } else { "clip" }),
                steps: [("next", BankStep::Next), ("previous", BankStep::Previous), ("random", BankStep::Random)]
                    .map(|(name, step)| (common(name), step)),
            }),
            transport: parts.has("transport").then(|| TransportRoles {
                play: common("play"),
                span: [common("in"), common("out")],
                position: common("position"),
                then: common("then"),
                carry_on: common("carry_on"),
                premultiplied: common("premultiplied"),
                fps: common("fps"),
            }),
            visualiser: visualiser.transpose()?,
            lettering: subject("lettering", "text", &["text"])?.map(|text| LetteringRoles {
                text,
                align: common("align"),
                tracking: common("tracking"),
                outline: common("outline"),
            }),
            fade: (variable("arrival").filter(|_| parts.has("fade")))
                .map(|arrival| FadeRoles { seconds: common("fade"), arrival }),
            placement: parts.has("placed").then(|| PlacementRoles { fit: common("fit"), scale: common("scale") }),
            position: position.map(|xy| PositionRoles { xy, on_screen: common("on_screen") }),
            paint: paint.map(|(painting, touched)| PaintRoles { painting, touched }),
            hue: header.optional("hue", |node| number_param(node, params, &names))?.or(implied_hue),
            editor: header.optional("editor", |node| read_editor(node, &names))?.or(implied_editor),
        })
    }
}

/// The parameter that `node` names, which must hold a number.
fn number_param(node: &Node, params: &[Arc<Param>], names: &[&str]) -> Result<usize> {
    match node.choice(names)? {
        param if params[param].range(0).is_some() => Ok(param),
        _ => Err(node.expected("a parameter that holds a number")),
    }
}

fn read_clip(node: &Node, params: &[Arc<Param>], names: &[&str]) -> Result<ClipRoles> {
    let fields = node.fields("`clip`", &["speed", "beats", "restart"])?;
    let param = |node: &Node| number_param(node, params, names);
    Ok(ClipRoles {
        speed: fields.optional("speed", param)?,
        beats: fields.optional("beats", param)?,
        restart: fields.optional("restart", param)?,
    })
}

fn read_editor(node: &Node, names: &[&str]) -> Result<StageEditor> {
    let editor = node.one_of(&[("fir", StageEditor::Fir)])?;
    match FIR_EDITOR_PARAMS.iter().find(|needed| !names.contains(needed)) {
        Some(name) => Err(node.error(format!("this editor needs the parameter `{name}`; add it, or remove `editor`"))),
        None => Ok(editor),
    }
}
