//! What importers and the renderer agree on: a foreign shader's bindings, and the GLSL compiler that the renderer lends.

use crate::diagnostic::Diagnostic;

/// The binding of the stage's `params`, as an array of `vec4`.
pub const NUMBERS_SLOT: u32 = 2;
/// A bilinear sampler that clamps.
pub(crate) const SAMPLER_SLOT: u32 = 3;
/// A texture that is always transparent.
pub(crate) const TRANSPARENT_SLOT: u32 = 7;
/// The first of `Foreign::images`. They hold sRGB values with straight alpha, bottom row first, as in OpenGL.
pub(crate) const FIRST_IMAGE_SLOT: u32 = 8;
/// The id of the specialisation constant that holds the index of the pass.
pub const PASS_CONSTANT: &str = "0";

/// The SPIR-V of a vertex shader, which draws a strip of four vertices, and of a fragment shader.
pub type Spirv = [Vec<u32>; 2];

/// Compiles GLSL 4.50 for Vulkan. An error has a line and a cause, and no file.
pub trait GlslCompiler {
    /// Expands macros and removes comments and directives. Every token stays on its line.
    fn preprocess(&self, code: &str) -> Result<String, Diagnostic>;

    /// Compiles a fragment shader, or else a vertex shader, to SPIR-V that wgpu accepts.
    fn compile(&self, glsl: &str, is_fragment: bool) -> Result<Vec<u32>, Diagnostic>;
}
