//! The parameters that mean something to the program itself, and the editor that the page shows for an effect.
//!
//! This is the only place that knows a parameter or an effect by its name. Names are resolved once, at load.

use std::sync::Arc;

use anyhow::{Context, Result};
use serde::Serialize;

use crate::{
    param::{Param, ParamKind},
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
    pub clip: Option<ClipRoles>,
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

impl Roles {
    /// `params` are the header's own and those from shaders/lib/common.yaml.
    pub(super) fn read(effect_name: &str, header: &Fields, params: &[Arc<Param>], is_warp: bool) -> Result<Self> {
        let names: Vec<_> = params.iter().map(|param| param.name.as_str()).collect();
        let find = |name: &str| names.iter().position(|known| *known == name);
        let common = |name: &str| find(name).with_context(|| format!("shaders/lib/common.yaml lacks `{name}`"));
        let edge_wrap = |edge: usize| Some((edge, params[edge].choices()?.iter().position(|name| name == "wrap")?));

        let has_video = params.iter().any(|param| matches!(param.kind, ParamKind::Video));
        let clip = match header.get("clip") {
            Some(node) if has_video => Some(read_clip(node, params, &names)?),
            Some(node) => return Err(node.error("`clip` needs a parameter of type `video`; add one, or remove `clip`")),
            None => {
                has_video.then(|| ClipRoles { speed: find("speed"), beats: find("beats"), restart: find("restart") })
            }
        };
        // Users' copies of fir.wgsl from 0.1.0 have no `editor` key.
        let implied_editor = (effect_name == "fir" && find("single_step").is_some()).then_some(StageEditor::Fir);
        Ok(Self {
            enabled: common("enabled")?,
            mix: common("mix")?,
            mask: common("mask")?,
            file: find("file"),
            reset: header.get("steps").and(find("reset")),
            edge_wrap: find("edge").filter(|_| is_warp).and_then(edge_wrap),
            clip,
            editor: header.optional("editor", |node| read_editor(node, &names))?.or(implied_editor),
        })
    }
}

fn read_clip(node: &Node, params: &[Arc<Param>], names: &[&str]) -> Result<ClipRoles> {
    let fields = node.fields("`clip`", &["speed", "beats", "restart"])?;
    let param = |node: &Node| match node.choice(names)? {
        param if params[param].range(0).is_some() => Ok(param),
        _ => Err(node.expected("a parameter that holds a number")),
    };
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
