//! The textures of one text.

use afterimage_core::text::{Font, Text, rasterise};

use super::image::upload;
use crate::{Gpu, Texture};

/// The textures of `TextImages`. Clones share them.
#[derive(Clone)]
pub struct Typeset {
    pub text: Text,
    pub glyphs: Texture,
    pub masks: Option<Texture>,
}

impl Typeset {
    /// This is too slow for the performance thread.
    pub fn new(gpu: &Gpu, font: &Font, text: Text) -> Self {
        let images = rasterise(font, &text);
        let masks = images.masks.map(|masks| upload(gpu, &masks.into(), u32::MAX));
        Self { text, glyphs: upload(gpu, &images.glyphs.into(), u32::MAX), masks }
    }
}
