//! What an importer adds to an effect so that the renderer can run a shader of another format.

use std::path::PathBuf;

use crate::import::ForeignProgram;

/// The shader behind an effect's `Work::Foreign` passes.
#[derive(Clone)]
pub struct Foreign {
    /// Its code.
    pub program: ForeignProgram,
    /// What it samples, in the order of its bindings.
    pub images: Vec<ForeignImage>,
    /// The index of the first parameter that the file declares. Those before it are ours.
    pub(crate) first_input: usize,
    /// The buffers that hold the stage's picture and source in the shader's encoding, where it reads them.
    pub(crate) picture: Option<usize>,
    pub(crate) source: Option<usize>,
    /// The same for each input that takes a layer, in the order of the inputs.
    pub(crate) layers: Vec<usize>,
}

/// A texture that a foreign shader samples.
#[derive(Clone)]
pub enum ForeignImage {
    /// One of the effect's buffers.
    Buffer {
        /// Its index.
        buffer: usize,
        /// If false, it reads as transparent until a pass of this tick has filled it.
        persistent: bool,
    },
    /// The image parameter with this index.
    Input(usize),
    /// An image file, or the six faces of a cube.
    Imported(Vec<PathBuf>),
}

/// Whether a setlist gives a stage's `picture`, its `source` or layers to an image input of its foreign shader.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct PictureInputs {
    pub(crate) picture: bool,
    pub(crate) source: bool,
    /// How many inputs take a layer.
    pub(crate) layers: usize,
}

/// The name under which an importer's WGSL reads the layer of one of those inputs, counted from 0.
pub fn layer_input(input: usize) -> String {
    format!("layer{input}")
}
