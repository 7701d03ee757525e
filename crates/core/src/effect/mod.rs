//! An effect: one WGSL file whose header declares its parameters, buffers and passes.
//! docs/writing-effects.md describes the format.

mod code;
mod declare;
mod formula;
pub(crate) mod header;
mod layout;
mod library;
mod passes;
mod roles;
#[cfg(test)]
mod tests;
mod variable;

use std::sync::Arc;

use anyhow::{Error, Result};
pub use code::Code;
pub use formula::Formula;
pub use layout::{Field, Holds};
pub use library::{EffectLibrary, PRELUDE, SHADERS};
pub use passes::{Buffer, Format, Pass, Run, Storage, Work};
pub use roles::{ClipRoles, Roles, StageEditor};
pub(crate) use variable::Variable;

use crate::{
    analysis::ShapeParts,
    param::{Param, Value},
};

pub struct Effect {
    pub name: String,
    /// What errors call the file.
    pub file: String,
    pub description: String,
    /// The heading that the effect is listed under.
    pub group: String,
    /// The chain that the effect is meant for.
    pub chain: Chain,
    pub role: Role,
    /// Whether it acts per second in `loop` and once elsewhere, rather than once per tick.
    pub per_second: bool,
    pub params: Vec<Arc<Param>>,
    /// Which of `params` mean something to the program itself.
    pub roles: Roles,
    pub rules: Rules,
    pub buffers: Vec<Buffer>,
    pub passes: Vec<Pass>,
    pub schedule: Vec<Run>,
    /// The members of the shader's `params`.
    pub fields: Vec<Field>,
    pub code: Code,
    pub isf: Option<crate::import::isf::Isf>,
    /// What is wrong with the file, if this only stands in for it.
    pub fault: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Chain {
    Source,
    Loop,
    Post,
}

/// What an effect does to the picture, told by which of these functions it defines.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    Draw,
    Warp,
    Color,
    /// Only the built-in stage that lays the source into the history.
    Inject,
}

/// What the engine works out for a stage each tick. Numbers are indices into its variables: first
/// each `Variable`, then each parameter, then whatever the header adds.
#[derive(Default)]
pub struct Rules {
    pub variables: usize,
    /// Steps a second of a simulation.
    pub steps: Option<Formula>,
    pub phases: Vec<Phase>,
    pub values: Vec<(usize, Formula)>,
    /// Each variable that holds another's value from the tick before, and that other.
    pub previous: Vec<(usize, usize)>,
    pub triggers: Vec<Trigger>,
    /// The share of light that a decay keeps.
    pub keeps: Option<usize>,
    /// For each parameter that is a preset, the values that each of its choices sets.
    pub presets: Vec<(usize, Vec<Preset>)>,
    /// The parameters that follow the mouse: x, y and the button.
    pub pointer: Option<[usize; 3]>,
}

/// Parameters and the values that they take.
pub type Preset = Vec<(usize, Value)>;

pub struct Phase {
    pub variable: usize,
    pub speed: Formula,
    pub wrap: f64,
}

pub struct Trigger {
    pub param: usize,
    /// The variable that counts seconds since it fired.
    pub age: usize,
    /// Fires it in each tick where this is above zero.
    pub fire: Option<Formula>,
}

impl Effect {
    pub fn param(&self, name: &str) -> Option<usize> {
        self.params.iter().position(|param| param.name == name)
    }

    pub fn buffer(&self, name: &str) -> Option<usize> {
        self.buffers.iter().position(|buffer| buffer.name == name)
    }

    /// Whether what an earlier version's buffers hold still means the same.
    pub fn has_the_buffers_of(&self, before: &Self) -> bool {
        let kind = |buffer: &Buffer| match buffer.storage {
            Storage::Texture { format, ref layers, .. } => (buffer.name.clone(), Some((format, layers.is_some())), ""),
            Storage::Array { element, .. } => (buffer.name.clone(), None, element),
        };
        self.buffers.iter().map(kind).eq(before.buffers.iter().map(kind))
    }

    /// Whether `mix` scales its step, and so must not blend its result too. That keeps a half-mixed rotation a
    /// rotation, and a half-mixed decay the same at any tick rate.
    pub fn step_carries_mix(&self, looped: bool) -> bool {
        self.per_second && (looped || self.role == Role::Warp)
    }

    /// The parameters that the WGSL knows, which leaves out an ISF file's inputs.
    pub fn own_params(&self) -> &[Arc<Param>] {
        &self.params[..self.isf.as_ref().map_or(self.params.len(), |isf| isf.first_input)]
    }

    /// The length of the shader's `params`, in whole vectors of four.
    pub fn floats(&self) -> usize {
        self.fields.iter().map(|field| field.holds.floats()).sum::<usize>().next_multiple_of(4)
    }

    /// The parts of the sound that the effect's code reads.
    pub(crate) fn sound_parts(&self) -> ShapeParts {
        let functions = self.passes.iter().map(|pass| pass.function.as_str()).chain([self.role.function()]);
        let reach: Vec<_> = functions.flat_map(|function| self.code.reach(function)).collect();
        // Code that names the uniform `sound` may read any part of it.
        let reads = |name: &str| reach.contains(&name) || reach.contains(&"sound");
        ShapeParts { spectrum: reads("spectrum"), waveform: reads("waveform"), bins: reads("sound") }
    }

    /// [`Self::sound_parts`] as an array.
    pub(crate) fn hears(&self) -> [bool; 3] {
        self.sound_parts().into()
    }

    pub fn check(&self) -> Result<()> {
        self.fault.clone().map_or(Ok(()), |fault| Err(Error::msg(fault)))
    }

    /// The values that a choice sets, if `param` is a preset.
    pub fn preset(&self, param: usize, choice: usize) -> &[(usize, Value)] {
        let choices = self.rules.presets.iter().find(|(preset, _)| *preset == param);
        choices.and_then(|(_, choices)| choices.get(choice)).map_or(&[], Vec::as_slice)
    }
}

impl Chain {
    pub const NAMED: [(&str, Self); 3] = [("source", Self::Source), ("loop", Self::Loop), ("post", Self::Post)];

    pub fn name(self) -> &'static str {
        Self::NAMED[self as usize].0
    }
}

impl Role {
    pub fn function(self) -> &'static str {
        match self {
            Self::Draw => "draw",
            Self::Warp => "warp",
            Self::Color => "color",
            Self::Inject => "inject",
        }
    }

    pub fn signature(self) -> &'static str {
        match self {
            Self::Draw => "fn draw(at: vec2f) -> vec4f",
            Self::Warp => "fn warp(at: vec2f) -> vec2f",
            Self::Color => "fn color(light: vec4f, at: vec2f) -> vec4f",
            Self::Inject => "fn inject(history: vec4f, fresh: vec4f) -> vec4f",
        }
    }
}
