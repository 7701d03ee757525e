//! Turns a scene's stages into as few passes as they allow.
//!
//! Warps compose as coordinates and everything else acts pixel by pixel, so a whole chain is one
//! pass with one read of the picture. Only a stage that reads the picture somewhere else, through
//! `picture()`, needs what came before it stored first.

mod accessors;
mod build;
mod check;
mod codegen;
mod foreign;
mod lean;
mod routes;
#[cfg(test)]
mod tests;
mod uniforms;

pub use check::check;
pub use foreign::{IsfPass, isf_pass};
pub use lean::{Constant, Lean};
pub use routes::{Ending, Mixing, Route, fuse};

/// A scene as the renderer runs it.
#[derive(Default)]
pub struct Program {
    /// Those of every route.
    pub passes: Vec<Pass>,
    /// The first has every stage.
    pub routes: Vec<Route>,
    /// Where each stage's `params` start, in floats, and then where the last ends.
    pub offsets: Vec<usize>,
    /// How many canvas-sized textures the scene needs beside the histories.
    pub scratch: usize,
}

#[derive(Clone, Copy)]
pub enum Step {
    Canvas(usize),
    /// A stage's own passes, which start at `first` among the program's.
    Own {
        stage: usize,
        first: usize,
    },
}

#[derive(Clone, PartialEq)]
pub struct Pass {
    pub label: String,
    pub wgsl: String,
    /// What runs in place of `wgsl`.
    pub isf: Option<IsfPass>,
    pub bindings: Vec<Binding>,
    pub target: Target,
    /// For each sampler of `module::CHAIN_SAMPLERS`, the warps that read through it.
    pub warps: [Vec<usize>; 2],
    /// Each stage whose code is in `wgsl`, and the line before that code starts.
    code_lines: Vec<(usize, usize)>,
    numbers: Vec<uniforms::Number>,
    pub lean: Option<Lean>,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Binding {
    pub slot: u32,
    pub resource: Resource,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Resource {
    Transparent,
    /// That of a layer.
    History(usize),
    Scratch(usize),
    /// The weighted sum of the scenes in a fade, which the master chain reads.
    Mix,
    /// The same of their sources.
    MixedSource,
    Buffer {
        stage: usize,
        buffer: usize,
    },
    /// An image, text or video parameter.
    Image {
        stage: usize,
        param: usize,
    },
    /// One of the images that an ISF file names.
    Imported {
        stage: usize,
        image: usize,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Target {
    Texture(Resource),
    /// Added to what the texture holds.
    Sum(Resource),
    Threads,
    Output,
}

impl Step {
    pub fn canvas_pass(&self) -> Option<usize> {
        if let Self::Canvas(pass) = self { Some(*pass) } else { None }
    }
}

impl Pass {
    pub fn reads(&self, resource: Resource) -> bool {
        self.bindings.iter().any(|binding| binding.resource == resource)
    }
}
