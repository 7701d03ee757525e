//! Uploads images, text and video frames as textures.

pub mod image;
pub mod text;
pub mod typeset;
pub mod video;
