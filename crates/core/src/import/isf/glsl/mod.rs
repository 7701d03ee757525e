//! Turns the GLSL of an ISF file into modules that wgpu takes: rewritten for Vulkan, through glslang, then naga.

pub mod interface;
pub mod rewrite;
pub mod tokens;

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

/// The bindings: of the numbers, the sampler, an image that is always transparent, and the first of the job's images.
pub const NUMBERS_SLOT: u32 = 2;
pub const SAMPLER_SLOT: u32 = 3;
pub const NOTHING_SLOT: u32 = 7;
pub const FIRST_IMAGE_SLOT: u32 = 8;
/// The id of the pipeline constant that says which pass this is.
pub const PASS_CONSTANT: &str = "0";

/// A program, and all that the host declares for it.
#[derive(Clone, Default, Hash, Serialize, Deserialize)]
pub struct Job {
    pub fragment: Source,
    pub vertex: Option<Source>,
    /// The length of `isf_numbers`, an array of `vec4`.
    pub vectors: usize,
    /// The passes whose colours may leave the range from 0 to 1.
    pub float_passes: Vec<usize>,
    pub globals: Vec<Global>,
    /// In the order of their bindings. An image's size is the global `isf_size_<name>`, if there is one.
    pub images: Vec<String>,
}

#[derive(Clone, Default, Hash, Serialize, Deserialize)]
pub struct Source {
    pub path: PathBuf,
    pub text: String,
}

/// A variable that the program may use without declaring it.
#[derive(Clone, Hash, Serialize, Deserialize)]
pub struct Global {
    pub glsl_type: String,
    pub name: String,
    /// An expression of `isf_numbers` and `isf_pass`.
    pub value: String,
}

/// Our own share of a translation, without the compilers that a child process has to run.
#[cfg(test)]
pub fn mend_only(job: &Job) {
    let code = job.fragment.text.split_once("*/").map_or("", |(_, code)| code);
    rewrite::mend(tokens::Tokens::of(code), job);
}
