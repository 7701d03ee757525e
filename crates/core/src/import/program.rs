//! A foreign shader's code, in the form that is sent to the compiler's process.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::{
    glsl::{GlslCompiler, Spirv},
    isf::glsl::{self as isf, IsfProgram},
};
use crate::diagnostic::Diagnostic;

/// All that a translation depends on, so its hash can be a cache key.
#[derive(Clone, Hash, Serialize, Deserialize)]
pub enum ForeignProgram {
    /// An ISF file.
    Isf(IsfProgram),
}

impl ForeignProgram {
    /// The user's file.
    pub fn path(&self) -> &Path {
        let Self::Isf(program) = self;
        &program.fragment.path
    }

    /// Translates the code to SPIR-V. An error points into the user's file.
    pub fn translate(&self, compiler: &dyn GlslCompiler) -> Result<Spirv, Diagnostic> {
        let Self::Isf(program) = self;
        isf::translate(program, compiler)
    }
}
