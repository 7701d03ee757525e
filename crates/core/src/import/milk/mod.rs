//! The importer for MilkDrop presets. docs/milkdrop.md says what is supported.
//!
//! The `lactea` crates parse the file, run its equations and translate its HLSL. The rest is here.

mod blur;
mod composite;
mod constants;
mod custom_shape;
mod custom_wave;
mod equations;
mod file;
mod frame;
mod hlsl;
mod mesh;
mod noise;
mod overlays;
mod pen;
mod player;
mod rewrite;
mod shaders;
#[cfg(test)]
mod tests;
mod textures;
mod variables;
mod waveform;

pub use player::start;
pub use shaders::translate;
pub use textures::image;
