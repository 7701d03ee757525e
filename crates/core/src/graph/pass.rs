//! One GPU pass, as the renderer needs it to make a pipeline and its bind groups.

use super::resource::{PassTarget, Resource};
use crate::{effect::RasterState, plan::Constant};

/// One draw or dispatch.
#[derive(Clone)]
pub struct Pass {
    /// The name in `bench` and in GPU errors.
    pub label: String,
    /// The code that it runs.
    pub shader: Shader,
    /// What it reads, beside the uniforms and samplers that every pass has.
    pub bindings: Vec<Binding>,
    /// What it writes.
    pub target: PassTarget,
    /// `None` unless it draws an effect's own shapes, with the vertex shader `place`.
    pub raster: Option<RasterState>,
    /// For each of its two chain samplers, the warp stages that read through it. The sampler repeats while any of
    /// them has `edge: wrap`.
    pub warps: [Vec<usize>; 2],
}

/// The code of a pass.
#[derive(Clone, PartialEq)]
pub enum Shader {
    /// A generated module. Its entry points are `main` and, unless it is a compute pass, the vertex shader `cover`.
    Wgsl {
        /// Right for all parameter values.
        full: String,
        /// A faster form, if the pass reads any number that is likely to stay constant.
        specialised: Option<Specialised>,
    },
    /// A shader from an importer, which the renderer compiles separately.
    Foreign {
        /// The stage whose effect holds the shader.
        stage: usize,
        /// Which of the shader's own passes this is.
        index: usize,
    },
}

/// A module with constant parameters written in, so that the driver removes the code that they switch off. The full
/// form takes over in the very tick in which one of them changes.
#[derive(Clone, PartialEq)]
pub struct Specialised {
    /// The module.
    pub wgsl: String,
    /// The module is right only while all of these hold.
    pub constants: Vec<Constant>,
}

/// A resource in bind group 0.
#[derive(Clone, Copy)]
pub struct Binding {
    /// Its `@binding` number.
    pub slot: u32,
    /// What is bound there.
    pub resource: Resource,
}

impl Pass {
    /// Whether it binds `resource`.
    pub fn reads(&self, resource: Resource) -> bool {
        self.bindings.iter().any(|binding| binding.resource == resource)
    }

    /// Its specialised form, if it has one.
    pub fn specialised(&self) -> Option<&Specialised> {
        if let Shader::Wgsl { specialised, .. } = &self.shader { specialised.as_ref() } else { None }
    }
}
