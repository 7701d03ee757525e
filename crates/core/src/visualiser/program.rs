//! The shaders and textures of a visualiser.

use serde::{Deserialize, Serialize};

/// The most floats in `DrawList::numbers`.
pub const MAX_NUMBERS: usize = 512;

/// What the GPU needs for one preset, in the form that comes back from the compiler's process.
#[derive(Clone, Serialize, Deserialize)]
pub struct Program {
    /// Draws name them by their indices.
    pub shaders: Vec<Shader>,
    /// For each `Target::Reduced`, how many times narrower and lower than the loop it is.
    pub reductions: Vec<u32>,
}

/// A valid WGSL module with the vertex shader `place` and the fragment shader `main`.
#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Shader {
    /// Its name in `bench`.
    pub label: String,
    /// It may read `DrawList::numbers` as a uniform at binding 0 of group 0.
    pub wgsl: String,
    /// In group 1, the texture with the index `n` has the binding `2n + 1`, and its sampler the next.
    pub images: Vec<Sampled>,
    /// Whether it draws lines, and not triangles.
    pub draws_lines: bool,
    /// Whether its colours are premultiplied and go over the target. Otherwise they replace it.
    pub blends: bool,
}

/// A texture with its sampler.
#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Sampled {
    /// The texture.
    pub image: Image,
    /// Whether it has three dimensions. Only a named one can.
    pub is_volume: bool,
    /// Whether it is filtered. Otherwise the nearest texel is read.
    pub filters: bool,
    /// Whether it repeats beyond its edges. Otherwise they are clamped.
    pub wraps: bool,
}

impl Sampled {
    /// For an `Image::Named`, its name and whether it is a volume.
    pub fn named(&self) -> Option<(String, bool)> {
        if let Image::Named(name) = &self.image { Some((name.clone(), self.is_volume)) } else { None }
    }
}

/// A texture that a visualiser samples.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Image {
    /// `Target::Previous`.
    Previous,
    /// `Target::Current`.
    Current,
    /// `Target::Reduced`.
    Reduced(usize),
    /// The picture that reaches the stage, in sRGB values that are premultiplied by their alpha.
    Input,
    /// One that the importer makes or reads.
    Named(String),
}

/// The texels of an `Image::Named`.
#[derive(Clone)]
pub struct Pixels {
    /// Its width, height and depth.
    pub size: [u32; 3],
    /// The RGBA bytes of each mip level, top row first.
    pub levels: Vec<Vec<u8>>,
}
