//! Effects. Each is one WGSL file whose header declares its parameters, buffers and passes. docs/writing-effects.md
//! describes the format.

mod code;
mod declare;
mod foreign;
mod formula;
pub(crate) mod header;
mod layout;
mod library;
mod passes;
mod raster;
mod roles;
#[cfg(test)]
mod tests;
mod variable;

use std::{ops::Range, sync::Arc};

use anyhow::{Error, Result};
pub(crate) use code::WgslCode;
pub(crate) use declare::PALETTES;
pub(crate) use foreign::layer_input;
pub use foreign::{Foreign, ForeignImage, PictureInputs};
pub use formula::Formula;
pub(crate) use formula::{Value, ValueUpdater};
pub(crate) use layout::{UniformField, UniformSource};
pub(crate) use library::LAYER_STAGE;
pub use library::{EffectLibrary, SHADERS};
pub(crate) use passes::ScheduleEntry;
pub use passes::{Buffer, BufferFormat, EffectPass, Storage, Work};
pub use raster::{Raster, RasterBlend, RasterState, Topology};
pub(crate) use roles::{BankRoles, BankStep, PROGRESS, RECOLOR_PALETTE};
pub use roles::{Roles, StageEditor, VisualiserRoles};
pub(crate) use variable::Variable;

use crate::{
    analysis::ShapeParts,
    param::{Param, ParamKind, ParamValue},
};

/// A loaded effect. It never changes, and stages share it, except for those with a bank. Its WGSL has not been
/// validated.
#[derive(Clone)]
pub struct Effect {
    /// The file's name without its extension, made fit for an address. It is a stage's default id.
    pub name: String,
    /// The path that errors show.
    pub file: String,
    /// From the header. It may be empty.
    pub description: String,
    /// The heading under which the effect is listed. It may be empty.
    pub group: String,
    /// The chain that the effect is meant for. A setlist may use it in any.
    pub chain: Chain,
    /// Which function the effect defines.
    pub kind: EffectKind,
    /// Whether it acts per second in `loop` and once elsewhere, rather than once per tick.
    pub per_second: bool,
    /// Whether its result for the mean of a few pixels is about the mean of its results for each.
    pub(crate) is_linear: bool,
    /// Whether its passes read `picture` only to average it, at no more than a quarter as many places as it has pixels.
    pub(crate) reads_coarsely: bool,
    /// The header's own parameters, then those from shaders/lib/common.yaml, then an imported shader's inputs.
    pub params: Vec<Arc<Param>>,
    /// Which of `params` mean something to the program itself.
    pub roles: Roles,
    /// What the CPU computes for a stage in each tick.
    pub rules: Rules,
    /// The textures and arrays that each stage keeps between ticks.
    pub buffers: Vec<Buffer>,
    /// Each pass once. `schedule` says when they run.
    pub passes: Vec<EffectPass>,
    /// The order in which `passes` run, with their repeats.
    pub(crate) schedule: Vec<ScheduleEntry>,
    /// The members of the shader's `params`, in memory order.
    pub(crate) fields: Vec<UniformField>,
    /// The WGSL after the header.
    pub(crate) code: WgslCode,
    /// The foreign code and its images, if an importer made the effect.
    pub foreign: Option<Foreign>,
    /// Why the file could not be loaded. If set, this effect is an empty placeholder for it.
    pub load_error: Option<String>,
}

/// One of a scene's three lists of stages.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Chain {
    /// Draws each tick's new picture.
    Source,
    /// Transforms the history in each tick.
    Loop,
    /// Transforms the picture for display, without feeding back.
    Post,
}

/// What an effect does to the picture. The function that it defines decides that.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum EffectKind {
    /// Returns a colour to blend over the picture.
    Draw,
    /// Returns the position that a pixel reads from.
    Warp,
    /// Returns a pixel's new colour.
    Color,
    /// Composites the source into the history. Only the built-in `inject` stage is of this kind.
    Inject,
}

/// What the CPU computes for a stage in each tick. A stage's variables are indexed in this order: each `Variable`, each
/// parameter, and then whatever the header adds.
#[derive(Clone, Default)]
pub struct Rules {
    /// How many variables a stage has.
    pub(crate) variables: usize,
    /// A simulation's steps per second. `None` for any other effect.
    pub steps: Option<Formula>,
    /// Whether its ticks never lengthen. That would resize a buffer that holds one frame for each tick, and so empty it.
    pub(crate) has_fixed_step: bool,
    pub(crate) phases: Vec<Phase>,
    /// In the order of evaluation.
    pub(crate) values: Vec<Value>,
    /// Pairs of variables. The first holds the value that the second had in the previous tick.
    pub(crate) previous: Vec<(usize, usize)>,
    pub(crate) triggers: Vec<Trigger>,
    /// For a decay, the variable that holds the fraction of light kept.
    pub(crate) keeps: Option<usize>,
    /// The variable that keeps the stage on for as long as it is above 0, after `enabled` is switched off.
    pub(crate) sustain: Option<usize>,
    /// Each parameter that is declared with `sets`, and a preset for each of its choices.
    pub(crate) presets: Vec<(usize, Vec<Preset>)>,
    /// The parameters that follow the mouse: x, y and the left button.
    pub pointer: Option<[usize; 3]>,
}

/// Parameter indices, each with the value that the preset gives it.
pub(crate) type Preset = Vec<(usize, ParamValue)>;

/// An accumulator that advances by `speed` per second and wraps around at `wrap`.
#[derive(Clone)]
pub(crate) struct Phase {
    pub variable: usize,
    pub speed: Formula,
    pub wrap: f64,
}

#[derive(Clone)]
pub(crate) struct Trigger {
    pub param: usize,
    /// The variable that counts the seconds since it fired.
    pub age: usize,
    /// It fires in each tick where this is above 0.
    pub fire: Option<Formula>,
}

impl Effect {
    /// The index of the parameter with exactly this name.
    pub fn param(&self, name: &str) -> Option<usize> {
        self.params.iter().position(|param| param.name == name)
    }

    /// Whether painting sets this parameter, which is then a performance and no edit.
    pub fn follows_pointer(&self, param: usize) -> bool {
        let roles = self.rules.pointer.zip(self.roles.position);
        roles.is_some_and(|(pointer, position)| pointer.contains(&param) || position.on_screen == param)
    }

    /// The x and y that the page shows as a ring to drag.
    pub fn handle(&self) -> Option<[usize; 2]> {
        self.roles.position.filter(|_| self.rules.pointer.is_none()).map(|roles| roles.xy)
    }

    /// The members of `params` that hold the position's x and y, and then their `previous` values, each with its index
    /// in `StagePlan::uniforms`.
    pub(crate) fn position_fields(&self) -> [Option<(&str, usize)>; 4] {
        let Some(roles) = self.roles.position else { return [None; 4] };
        let [x, y] = roles.xy.map(Variable::of_param);
        let previous = |of| self.rules.previous.iter().find(|(_, current)| *current == of).map(|(held, _)| *held);
        [Some(x), Some(y), previous(x), previous(y)].map(|variable| layout::find(&self.fields, variable?))
    }

    /// What a member of `params` holds, and its indices in `StagePlan::uniforms`.
    pub(crate) fn field(&self, name: &str) -> Option<(UniformSource, Range<usize>)> {
        let index = self.fields.iter().position(|field| field.name == name)?;
        let (source, start) =
            (self.fields[index].source, self.fields[..index].iter().map(|field| field.source.floats()).sum());
        Some((source, start..start + source.floats()))
    }

    /// A copy for one stage, in which the bank's `clip` parameter chooses among these names.
    pub(crate) fn with_clip_names(&self, names: Vec<String>) -> Self {
        let mut effect = self.clone();
        if let Some(bank) = self.roles.bank {
            Arc::make_mut(&mut effect.params[bank.clip]).kind = ParamKind::Clip(names);
        }
        effect
    }

    /// The index of the buffer with exactly this name.
    pub fn buffer(&self, name: &str) -> Option<usize> {
        self.buffers.iter().position(|buffer| buffer.name == name)
    }

    /// Whether the buffers have the names, order and formats of those in an earlier version of the effect, so that
    /// their contents can be kept.
    pub fn has_same_buffers(&self, before: &Self) -> bool {
        let kind = |buffer: &Buffer| match buffer.storage {
            Storage::Texture { format, ref layers, .. } => (buffer.name.clone(), Some((format, layers.is_some())), ""),
            Storage::Array { element, .. } => (buffer.name.clone(), None, element),
        };
        self.buffers.iter().map(kind).eq(before.buffers.iter().map(kind))
    }

    /// Whether `mix` scales the effect's `step`, and so must not also blend its result. That keeps a half-mixed
    /// rotation a rotation, and a half-mixed decay the same at any tick rate.
    pub(crate) fn step_carries_mix(&self, looped: bool) -> bool {
        self.per_second && (looped || self.kind == EffectKind::Warp)
    }

    /// `params` without an imported shader's inputs, which the WGSL does not read.
    pub fn own_params(&self) -> &[Arc<Param>] {
        &self.params[..self.foreign.as_ref().map_or(self.params.len(), |foreign| foreign.first_input)]
    }

    /// The length of the shader's `params` in floats, rounded up to whole `vec4f`s.
    pub(crate) fn uniform_floats(&self) -> usize {
        self.fields.iter().map(|field| field.source.floats()).sum::<usize>().next_multiple_of(4)
    }

    /// The parts of the sound that the effect's code reads.
    pub(crate) fn sound_parts(&self) -> ShapeParts {
        let functions = self.passes.iter().flat_map(EffectPass::functions).chain([self.kind.function()]);
        let reach: Vec<_> = functions.flat_map(|function| self.code.names_used_by(function)).collect();
        // Code that names the uniform `sound` may read any part of it.
        let reads = |name: &str| reach.contains(&name) || reach.contains(&"sound");
        let listens = self.roles.visualiser.is_some();
        ShapeParts {
            spectrum: reads("spectrum"),
            waveform: reads("waveform"),
            bins: listens || reads("sound"),
            visualiser: listens,
        }
    }

    /// Returns the error of a file that could not be loaded, if this effect is a placeholder for one.
    pub fn check(&self) -> Result<()> {
        self.load_error.clone().map_or(Ok(()), |error| Err(Error::msg(error)))
    }

    /// The values that a choice sets. Empty unless `param` is declared with `sets`.
    pub(crate) fn preset(&self, param: usize, choice: usize) -> &[(usize, ParamValue)] {
        let choices = self.rules.presets.iter().find(|(preset, _)| *preset == param);
        choices.and_then(|(_, choices)| choices.get(choice)).map_or(&[], Vec::as_slice)
    }
}

impl Chain {
    /// Each chain with its key in a setlist, in the order of the variants.
    pub const NAMED: [(&str, Self); 3] = [("source", Self::Source), ("loop", Self::Loop), ("post", Self::Post)];

    /// The chain's key in a setlist.
    pub fn name(self) -> &'static str {
        Self::NAMED[self as usize].0
    }
}

impl EffectKind {
    /// The name of the WGSL function that an effect of this kind defines.
    pub fn function(self) -> &'static str {
        ["draw", "warp", "color", "inject"][self as usize]
    }

    pub(crate) fn signature(self) -> &'static str {
        match self {
            Self::Draw => "fn draw(at: vec2f) -> vec4f",
            Self::Warp => "fn warp(at: vec2f) -> vec2f",
            Self::Color => "fn color(light: vec4f, at: vec2f) -> vec4f",
            Self::Inject => "fn inject(history: vec4f, fresh: vec4f) -> vec4f",
        }
    }
}
