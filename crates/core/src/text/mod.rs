//! Text: fonts, shaping, and drawing words into images.

mod font;
mod layout;
mod raster;

pub use font::Font;
pub(crate) use font::InstalledFonts;
pub use layout::{Align, Text, missing_glyphs};
pub use raster::{TextImages, rasterise};
